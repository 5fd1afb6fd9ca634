"""The public record of who answered what and when, with nothing about truth or intent."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Literal

import numpy as np

from ...core.arrays import Bools, Floats, Ints, Values, among, compact

WindowUnit = Literal["item", "assignment", "answer"]


@dataclass(frozen=True)
class Answers:
    """Columns of equal length, in order of time. They are shared, and so read-only."""

    time: Floats
    """When each answer was handed in, in seconds from the start."""
    account: Ints
    """The id of the account that gave it."""
    item: Ints
    """The id of its item."""
    answer: Values
    """A position among the classes or points, or else a number."""
    seconds: Floats
    """How long it took, or NaN where the environment has no work times."""
    assignment: Ints
    """The turn that the answer came in: a HIT, a questionnaire or a visit."""

    def __post_init__(self) -> None:
        for column in self.columns():
            column.flags.writeable = False

    def columns(self) -> list[np.ndarray]:
        return [getattr(self, field.name) for field in fields(self)]

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: Bools | Ints | slice) -> "Answers":
        return Answers(*(column[rows] for column in self.columns()))

    @classmethod
    def at_once(cls, account: Ints, item: Ints, answer: Values) -> "Answers":
        """Answers that were all given at time 0, each account's in one turn."""
        never = np.zeros(len(item))
        return cls(never, account, item, answer, never, account)

    @classmethod
    def join(cls, parts: Sequence["Answers"]) -> "Answers":
        if len(parts) == 1:
            return parts[0]
        if not parts:
            ids = np.empty(0, dtype=np.int64)
            return cls(np.empty(0), ids, ids, ids, np.empty(0), ids)
        return cls(*map(np.concatenate, zip(*(part.columns() for part in parts), strict=True)))


class AnswerLog:
    """The answers that somebody may still look at."""

    def __init__(self, unit: WindowUnit) -> None:
        self.unit = unit
        self.wanted = False
        """Whether anything reads the log. If not, nothing is kept."""
        self.keep_all = False
        """Whether something other than the components reads it, without a window."""
        self.count = 0
        """How many answers have been kept, at any time."""
        self._parts: list[Answers] = []
        self._windows: dict[float, Answers] = {}
        """The last one asked for, by its start. Components that are due together share one copy."""

    def append(self, answers: Answers) -> None:
        if self.wanted or self.keep_all:
            self._parts.append(answers)
            self._windows = {}
            self.count += len(answers)

    def all(self) -> Answers:
        self._parts = [Answers.join(self._parts)]
        return self._parts[0]

    def after(self, count: int) -> list[Answers]:
        """Those that came after the first so many, in parts. None may have been dropped since."""
        parts, left = [], self.count - count
        for part in reversed(self._parts):
            if left <= 0:
                break
            parts.append(part[max(len(part) - left, 0) :])
            left -= len(part)
        return parts[::-1]

    def since(self, time: float) -> Answers:
        """All answers of the units whose latest answer came at or after `time`."""
        answers = self.all()
        if self.unit != "item":  # An assignment's answers share one time.
            return answers[int(np.searchsorted(answers.time, time)) :]
        if time not in self._windows:
            self._windows = {time: answers[self._recent(answers, time)]}
        return self._windows[time]

    def forget(self, before: float, still_open: Callable[[Ints], Bools]) -> None:
        """Drop the units that were last answered before a time and can get no more answers."""
        self._windows = {}
        if not self.keep_all:
            answers = self.all()
            keep = self._recent(answers, before)
            if self.unit != "answer":
                keep |= still_open(getattr(answers, self.unit))
            self._parts = [answers[keep]]

    def discard(self, assignments: Ints) -> None:
        answers = self.all()
        self._parts, self._windows = [answers[~among(answers.assignment, assignments)]], {}

    def _recent(self, answers: Answers, time: float) -> Bools:
        if self.unit != "item":
            return answers.time >= time
        units, unit = compact(answers.item)
        recent = np.zeros(len(units), dtype=bool)
        recent[unit[np.searchsorted(answers.time, time) :]] = True
        return recent[unit]
