"""From a file or a library name, through `extends` and overrides, to a checked scenario."""

import logging
from collections.abc import Mapping
from copy import deepcopy
from datetime import date
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from ..core import limits
from ..core.distributions import DISTRIBUTIONS
from ..core.document import Document, parse, written
from ..core.errors import InputError, KeyPath, SettingError, suggest
from ..core.files import read_text
from ..core.mistakes import first_mistake
from ..core.settings import Settings
from .inputs import moved
from .migration import migrate
from .paths import assign, check_deletion
from .portable import manifest_beside, whereabouts
from .schema import Scenario

Source = str | Path | Mapping[str, Any] | Scenario

_LIBRARY = Path(__file__).parent / "library"
_FORMS = {*DISTRIBUTIONS, "per_class", "confusion"}


def library() -> dict[str, Path]:
    """The scenarios that come with the package, by name."""
    return {path.stem: path for path in sorted(_LIBRARY.glob("*.yaml"))}


def load_scenario(
    source: Source, overrides: Mapping[str, Any] | None = None, *, seed: int | None = None
) -> Scenario:
    """Read a file, a library scenario or a mapping of the same shape.

    `overrides` maps dotted paths to values, as `--set` does. A mistake raises an `InputError`
    that names the file, the line and the key.
    """
    return validate(
        read_document(source), {**(overrides or {}), **({} if seed is None else {"seed": seed})}
    )


def read_document(source: Source) -> Document:
    """The plain values of a scenario, merged with those that it extends."""
    if isinstance(source, Mapping | Scenario):
        return _extended(Document(_plain(source)), Path(), ())
    return _read(find(source, Path()), ())


def validate(document: Document, overrides: Mapping[str, Any] | None = None) -> Scenario:
    document = Document(deepcopy(document.values), dict(document.places))
    for path, value in (overrides or {}).items():
        try:
            keys = assign(document.values, path, _plain(value))
        except SettingError as error:
            raise InputError(f"--set {path}: {error}") from None
        document.forget(keys)
        for depth in range(1, len(keys) + 1):
            document.places.setdefault(keys[:depth], f"--set {path}")
    try:
        scenario = Scenario.model_validate(_without_nulls(document.values))
    except ValidationError as error:
        raise document.locate(first_mistake(error)) from None
    return scenario.written_in(document)


def with_entry(document: Document, name: str, at: str, changes: Mapping[str, Any]) -> Document:
    """The scenario with one more timeline entry, which sets these dotted paths for good."""
    timeline = document.values.get("timeline", [])
    taken = [entry.get("name") for entry in timeline]
    free = next(one for one in chain([name], (f"{name}-{n}" for n in count(2))) if one not in taken)
    entry = {"name": free, "at": at, "set": _plain(changes)}
    keys = ("timeline", len(timeline))
    places: dict[KeyPath, str] = {keys: "--set", (*keys, "at"): "--at"}
    return Document(document.values | {"timeline": [*timeline, entry]}, document.places | places)


def parse_setting(text: str) -> tuple[str, Any]:
    """`PATH=VALUE`, with the value in YAML."""
    path, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"expected PATH=VALUE, as in populations.ring.share=0.3, not {text!r}")
    return path.strip(), parse(value, f"--set {path}", Path(), numbered=False).values


def find(name: str | Path, folder: Path) -> Path:
    """A file, or failing that a library scenario."""
    path = folder / Path(name).expanduser()
    if path.exists() and not path.is_dir():
        return path
    if str(name) in library():
        return library()[str(name)]
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a scenario file.")
    beside = [str(Path(name).with_name(other.name)) for other in path.parent.glob("*.y*ml")]
    raise InputError(
        f"there is no file or library scenario '{name}'. {suggest(name, [*beside, *library()])}"
    )


def _read(path: Path, children: tuple[Path, ...]) -> Document:
    is_ours = path.parent == _LIBRARY  # Its encoding is known.
    text = path.read_text("utf-8") if is_ours else read_text(path, limits.SCENARIO_BYTES)
    document = parse(text, str(path), path.parent)
    if not isinstance(document.values, dict):
        raise InputError(f"{path}, line 1: a scenario has keys such as duration and environment")
    migrate(path, document.values)
    if manifest := manifest_beside(path):
        document.values = _with_inputs_found(document.values, path.parent, manifest)
    return _extended(document, path.parent, (*children, path.resolve()))


def _with_inputs_found(values: Any, folder: Path, manifest: Mapping[str, Any]) -> Any:
    """A stored scenario names its files by content too, so it follows them when they move."""
    found = whereabouts(folder, manifest)
    for name, place in found.items():
        if not place and (folder / name).exists():
            warning = "Note: %s has changed since %s was written, so the results may differ."
            logging.getLogger("crowdproof").warning(warning, (folder / name).resolve(), folder)
    return moved(values, {name: place for name, place in found.items() if place})


def _extended(document: Document, folder: Path, children: tuple[Path, ...]) -> Document:
    name = document.values.pop("extends", None)
    if name is None:
        return document
    try:
        if not isinstance(name, str):
            raise InputError("expected the name of a file or of a library scenario")
        path = find(name, folder)
        if path.resolve() in children:
            raise InputError(f"{path} ends up extending itself")
        if len(children) >= limits.EXTENDS_DEPTH:
            raise InputError(f"past the limit of {limits.EXTENDS_DEPTH} files in a chain")
    except InputError as error:
        raise document.locate(SettingError(("extends",), str(error))) from None
    base = _read(path, children)
    try:
        return Document(_merged(base.values, document.values, ()), base.places | document.places)
    except SettingError as error:
        raise document.locate(error) from None


def _merged(base: Any, own: Any, path: KeyPath) -> Any:
    if isinstance(base, str) and isinstance(own, dict) and _names_a_kind(path):
        base = {"kind": base}
    if not (isinstance(base, dict) and isinstance(own, dict)):
        return own
    for key, value in own.items():
        if value is None and key not in base:
            check_deletion((*path, key), base)
    merged = base | {key: _merged(base.get(key), value, (*path, key)) for key, value in own.items()}
    # Two distributions cannot be merged into one: the newer replaces the older.
    return (
        own
        if len(base) == len(own) == 1 and {*base, *own} <= _FORMS and base.keys() != own.keys()
        else merged
    )


def _names_a_kind(path: KeyPath) -> bool:
    return path[-1] in ("environment", "strategy") or path[:-1] == ("components",)


def _without_nulls(values: Any, path: KeyPath = ()) -> Any:
    """`null` deletes, except where it is itself a change that a timeline or a sweep will make."""
    if isinstance(values, list):
        return [_without_nulls(value, (*path, index)) for index, value in enumerate(values)]
    is_change = (path[:1] == ("timeline",) and path[2:] == ("set",)) or (
        path[:2] == ("sweep", "cases") and len(path) == 3
    )
    if not isinstance(values, dict) or is_change:
        return values
    return {
        key: _without_nulls(value, (*path, key))
        for key, value in values.items()
        if value is not None
    }


def _plain(value: Any) -> Any:
    """A value from Python, as if a file in the working folder held it."""
    if isinstance(value, Settings):
        value = value.plain()
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, date):
        value = str(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    return (
        written(str(value), Path.cwd()) if type(value) is str or isinstance(value, Path) else value
    )
