"""Gives more seeds to the behaviours that could be the worst, since the best on a few seeds is
often only the luckiest."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev

from .space import Behaviour

_SHARED_SEEDS, _LEADERS_SEEDS = 3, 12
"""Those of every trial, and of the leading ones. The seeds come in one order for all."""
_LEADERS, _FINALISTS = 3, 5
_ROUND, _ROUNDS = 10, 5
"""The finalists get so many more seeds at a time, and so many times at most."""
_TRIFLE = 0.02
"""A lead is not worth more runs below this share of the range of all trials' harms."""


@dataclass(eq=False)
class Entry:
    behaviour: Behaviour
    harms: list[float] = field(default_factory=list)
    """By seed. NaN for a run that could not be measured."""
    is_repeat: bool = False
    """Whether it differs from an earlier one only in something that has no effect."""

    def mean(self, seeds: int | None = None) -> float:
        return -math.inf if math.isnan(mean := fmean(self.harms[:seeds])) else mean


class Race:
    def __init__(self, measure: Callable[[Sequence[Behaviour], range], list[list[float]]]) -> None:
        """`measure` gives each behaviour's harms on the seeds in these places of the order."""
        self._measure = measure
        self._entries: list[Entry] = []

    @staticmethod
    def usual_runs(trials: int) -> int:
        return trials * (_SHARED_SEEDS + _LEADERS_SEEDS // 6) + _FINALISTS * _ROUND

    def enter(self, behaviours: Sequence[Behaviour]) -> list[Entry]:
        entries = [Entry(one) for one in behaviours]
        self._extend(entries, _SHARED_SEEDS)
        for entry in entries:
            # Harms that do not vary with the seed can agree by chance, as at a metric's bound.
            entry.is_repeat = len(set(entry.harms)) == _SHARED_SEEDS and any(
                one.harms[:_SHARED_SEEDS] == entry.harms for one in self._entries
            )
            if not entry.is_repeat:
                self._entries.append(entry)
        return entries

    def best(self) -> Behaviour | None:
        return next((one.behaviour for one in self._ranked()), None)

    def check_leaders(self) -> list[Entry]:
        """Returns those that got more seeds."""
        checked: list[Entry] = []
        while new := [one for one in self._leaders() if len(one.harms) < _LEADERS_SEEDS]:
            self._extend(new, _LEADERS_SEEDS)
            checked += new
        return checked

    def winner(self) -> Behaviour | None:
        """Finalists drop out once they cannot plausibly beat the best by more than a trifle."""
        self.check_leaders()
        left = self._ranked()[:_FINALISTS]
        if not left:
            return None
        trifle = _TRIFLE * (left[0].mean() - self._ranked()[-1].mean())
        for seeds in range(_LEADERS_SEEDS, _LEADERS_SEEDS + _ROUND * _ROUNDS + 1, _ROUND):
            self._extend(left, seeds)
            best = max(left, key=Entry.mean)
            if best.mean() == -math.inf:
                return None
            left = [best, *(one for one in left if _greatest_lead(one, best) > trifle)]
            if len(left) == 1:
                break
        return left[0].behaviour

    def _ranked(self, seeds: int | None = None) -> list[Entry]:
        measurable = (one for one in self._entries if one.mean() > -math.inf)
        return sorted(measurable, key=lambda one: -one.mean(seeds))

    def _leaders(self) -> list[Entry]:
        # Where the shared seeds happen to be hard, no newcomer would pass a mean over more.
        return [*dict.fromkeys([*self._ranked()[:_LEADERS], *self._ranked(_SHARED_SEEDS)[:1]])]

    def _extend(self, entries: Sequence[Entry], seeds: int) -> None:
        for had in sorted({len(one.harms) for one in entries if len(one.harms) < seeds}):
            some = [one for one in entries if len(one.harms) == had]
            found = self._measure([one.behaviour for one in some], range(had, seeds))
            for entry, harms in zip(some, found, strict=True):
                entry.harms += harms


def _greatest_lead(entry: Entry, other: Entry) -> float:
    """The mean lead on the same seeds, and two standard errors."""
    if entry.mean() == -math.inf:
        return -math.inf
    leads = [mine - theirs for mine, theirs in zip(entry.harms, other.harms, strict=True)]
    return fmean(leads) + 2 * stdev(leads) / math.sqrt(len(leads))
