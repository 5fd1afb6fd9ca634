"""The settings that a study tries, each checked before any is run."""

import hashlib
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ...analysis.sweep import Label
from ...core.errors import InputError
from ...core.files import sha256
from ...core.kinds import without_folders
from ...core.units import parse_number
from ..inputs import identity
from ..loader import Source, read_document, validate
from ..schema import Scenario
from ..simulation import prepare
from .local_kinds import LocalKinds


@dataclass(frozen=True, eq=False)
class Point:
    """One setting of the parameters, to be run with any seed."""

    labels: dict[str, Label]
    """Its value in each parameter's column."""
    scenario: Scenario
    inputs: dict[str, str]
    """The SHA-256 of each file that it reads."""
    kinds: LocalKinds
    fingerprint: str
    """Changes with anything that could change its results."""

    @cached_property
    def name(self) -> str:
        """Fit to be a file's name."""
        text = json.dumps(sorted(self.labels.items()))
        readable = "_".join(str(label) for _, label in sorted(self.labels.items()))
        return f"{re.sub(r'[^A-Za-z0-9._]+', '-', readable)[:60]}-{_digest(text)[:8]}".lstrip("-.")


class Variations:
    """A scenario, read once, and the points that are made from it."""

    def __init__(self, source: Source, overrides: Mapping[str, Any] | None) -> None:
        self.document = read_document(source)
        self._overrides = dict(overrides or {})
        self._hashes: dict[Path, str] = {}

    def scenario(self, changes: Mapping[str, Any], places: Mapping[str, str]) -> Scenario:
        """`places` says where each change was written, for messages."""
        kept = {path: value for path, value in self._overrides.items() if path not in changes}
        try:
            return validate(self.document, kept | dict(changes))
        except InputError as error:
            raise _placed(error, places) from None

    def point(
        self,
        labels: dict[str, Label],
        changes: Mapping[str, Any],
        places: Mapping[str, str],
        *,
        rehearse: bool = True,
    ) -> Point:
        """Without `rehearse`, a mistake that needs the data to show waits for the run."""
        try:
            scenario = self.scenario(changes, places).replace(sweep=None)
            if rehearse:
                prepare(scenario)
        except InputError as error:
            setting = f" (with {describe(labels)})" if labels else ""
            raise InputError(f"{_placed(error, places)}{setting}") from None
        for path in set(scenario.input_files()) - self._hashes.keys():
            self._hashes[path] = sha256(path)
        inputs = {str(path): self._hashes[path] for path in scenario.input_files()}
        values = scenario.replace(description="", seed=0).plain()
        kinds = LocalKinds.named_in(values)
        return Point(
            labels, scenario, inputs, kinds, _digest(identity(values, inputs) + kinds.source)
        )


def label_of(value: Any) -> Label:
    """A value as a cell of `results.csv`: a number if it is one, and otherwise text."""
    if isinstance(value, str):
        if value.endswith("%"):
            with suppress(InputError):
                return label_of(parse_number(value))
        return str(without_folders(value))
    if isinstance(value, float) and value.is_integer():
        return int(value)
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return value if is_number else json.dumps(value, ensure_ascii=False)


def describe(labels: Mapping[str, Label]) -> str:
    return ", ".join(f"{name}={label}" for name, label in labels.items())


def _placed(error: InputError, places: Mapping[str, str]) -> InputError:
    """The loader puts every change down to `--set`."""
    flag, _, problem = str(error).partition(": ")
    place = places.get(flag.removeprefix("--set "))
    return InputError(f"{place}: {problem}") if place else error


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def check_variable(path: str, place: str, overrides: Mapping[str, Any] | None = None) -> None:
    if path in (overrides or {}):
        raise InputError(f"{path} is both set and varied")
    if path == "seed":
        raise InputError(f"{place}: every setting runs on the same seeds. Use --seeds N.")
    if path.partition(".")[0] == "sweep":
        raise InputError(f"{place}: a sweep cannot vary {path}")
