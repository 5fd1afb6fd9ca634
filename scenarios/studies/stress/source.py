"""A user's files and how to read them."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd

from ....core.errors import InputError, suggest
from ....inference.aggregation import check_takes_range
from ....inference.inspection.inspection import TYPES
from ..inspection import Reading, read_gold, read_job


class Contents(NamedTuple):
    answers: pd.DataFrame
    truth: "pd.Series[Any] | None"
    type: str
    """As it was asked for, or as the file shows."""
    notes: list[str]


@dataclass(frozen=True)
class Source:
    answers: Path
    truth: Path | None = None
    reading: Reading = field(default_factory=lambda: Reading(None))

    @classmethod
    def of(
        cls,
        answers: str | Path,
        truth: str | Path | None = None,
        *,
        type: str | None = None,
        answer: str | Sequence[str] = (),
        missing: str | Sequence[str] = (),
        range: tuple[float, float] | None = None,
        **columns: Any,
    ) -> Self:
        if type is not None and type not in TYPES:
            raise InputError(f"--type: there is no type {type!r}. {suggest(type, TYPES)}")
        check_takes_range(type, range)
        if range and not -float("inf") < range[0] < range[1] < float("inf"):
            raise InputError(
                f"--range must rise between two numbers, not {range[0]:g}..{range[1]:g}"
            )
        answer, missing = (
            [one] if isinstance(one, str) else list(one) for one in (answer, missing)
        )
        reading = Reading(type, answer, missing=missing, range=range, **columns)
        return cls(Path(answers), None if truth is None else Path(truth), reading)

    @cached_property
    def contents(self) -> Contents:
        """The files as `inspect` reads them, so that the two commands see the same job."""
        notes: list[str] = []
        answers, reading = read_job(self.answers, self.reading, notes, times=True)
        assert reading.type is not None
        if self.truth and reading.type == "pair":
            raise InputError(
                f"--truth has no effect on a leaderboard, and {self.answers} holds votes between "
                "pairs. For a label a task, add --type classes."
            )
        truth = read_gold(self.truth, reading, answers, notes) if self.truth else None
        return Contents(answers, truth, reading.type, notes)

    def command(self, name: str, *more: object) -> str:
        """A command line that reads the answers in the same way."""
        flags = self.reading.flags() + ["--type", "classes"] * (self.reading.type == "classes")
        return shlex.join(map(str, ["crowdproof", name, self.answers, *flags, *more]))
