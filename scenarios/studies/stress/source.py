"""A user's files and how to read them."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from ....core.errors import InputError, suggest
from ....formats.answers.reader import AnswerFile, check_truth_fits, read_answers, read_truth

_TYPES = ("classes", "scale", "number")
_ANY_NUMBER = (-float("inf"), float("inf"))


@dataclass(frozen=True)
class Source:
    answers: Path
    truth: Path | None = None
    answer: Sequence[str] = ()
    task: str | None = None
    worker: str | None = None
    wide: bool = False
    missing: Sequence[str] = ()
    type: str = "classes"

    @classmethod
    def of(
        cls,
        answers: str | Path,
        truth: str | Path | None = None,
        answer: str | Sequence[str] = (),
        missing: str | Sequence[str] = (),
        **options: Any,
    ) -> Self:
        if (kind := options.get("type", "classes")) not in _TYPES:
            raise InputError(f"--type: there is no type {kind!r}. {suggest(kind, _TYPES)}")
        answer, missing = (
            (one,) if isinstance(one, str) else tuple(one) for one in (answer, missing)
        )
        known = None if truth is None else Path(truth)
        return cls(Path(answers), known, answer, missing=missing, **options)

    def read(self) -> "tuple[AnswerFile, pd.Series[Any] | None]":
        """The answers, and the truth if there is a file of it."""
        shared: dict[str, Any] = {
            "answer": self.answer,
            "task": self.task,
            "missing": self.missing,
            "numbers": None if self.type == "classes" else _ANY_NUMBER,
        }
        file = read_answers(self.answers, times=True, worker=self.worker, wide=self.wide, **shared)
        if self.truth is None:
            return file, None
        truth = read_truth(self.truth, **shared)
        check_truth_fits(self.truth, truth, file.answers)
        return file, truth

    def command(self, name: str, *more: object) -> str:
        """A command line that reads the answers in the same way."""
        named = [
            *(("--answer", one) for one in self.answer),
            ("--task", self.task),
            ("--worker", self.worker),
            *(("--missing", one) for one in self.missing),
            ("--type", None if self.type == "classes" else self.type),
        ]
        flags = [word for pair in named if pair[1] is not None for word in pair]
        words = ["crowdproof", name, self.answers, *flags, *["--wide"] * self.wide, *more]
        return shlex.join(map(str, words))
