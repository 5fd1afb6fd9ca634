"""Tries set-ups from the cheapest up, until one holds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from ...analysis.advice.results import Option, Setup
from ...analysis.advice.rule import Count
from ..stress_test.attacks import AUDITS, Attack, gold_counts, is_slow
from ..stress_test.job import LabelJob
from ..stress_test.judge import Judge, Runs, Steps, together
from ..stress_test.trials import CrashedError

_REDUNDANCIES = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 70, 100)
_WORTH_ADDING = 1.02
"""Times as many answers. A higher redundancy that few recorded tasks reach is not tried."""
_AT_ONCE = 8


@dataclass(frozen=True)
class Prices:
    answer: float
    check: float
    tasks: int

    def of(self, setup: Setup) -> float:
        answers, checks = self.tasks * setup.redundancy, setup.gold + setup.audits
        return round(answers * self.answer + checks * self.check, 6)


def candidates(job: LabelJob, methods: Sequence[str], prices: Prices) -> list[Setup]:
    """From the cheapest up. At one price, fewer answers and checks come first."""
    golds = dict.fromkeys([0, *gold_counts(len(job.recording.scorable))])
    audits = dict.fromkeys(
        min(times * AUDITS, len(job.recording.scorable) // 4) for times in (0, 1, 3)
    )
    setups = [
        Setup(method, gold, audit, redundancy)
        for redundancy, gold, audit, method in product(_redundancies(job), golds, audits, methods)
        if method == job.repertoire.guard or not (gold or audit)
    ]
    return sorted(setups, key=prices.of)


def _redundancies(job: LabelJob) -> Iterator[int]:
    counts, answers = np.bincount(job.job.task), 0
    most = int(counts.max())
    for redundancy in [*(one for one in _REDUNDANCIES if one < most), most]:
        if (kept := int(np.minimum(counts, redundancy).sum())) >= _WORTH_ADDING * answers:
            answers = kept
            yield redundancy


@dataclass
class Search:
    judge: Judge
    attacks: Sequence[Attack]
    accounts: int
    prices: Prices
    found: dict[Setup, dict[Attack, Runs]] = field(default_factory=dict)
    """For each set-up with a verdict, the runs that settled it."""

    def run(self, setups: Sequence[Setup]) -> Steps[None]:
        for first in range(0, len(setups), _AT_ONCE):
            batch = setups[first : first + _AT_ONCE]
            hopeful = yield from together(map(self._look, batch))
            for setup, could_hold in zip(batch, hopeful, strict=True):
                # Dearer set-ups make the chart more telling, but are not worth slow runs.
                if could_hold and not (is_slow(setup) and self._has_held()):
                    yield from self._confirm(setup)
            if self._has_held():
                return

    def options(self) -> list[Option]:
        options = []
        for setup, found in self.found.items():
            counts = {attack.name: runs.count for attack, runs in found.items()}
            worst = max(counts, key=lambda name: _badness(counts[name]))
            accuracy = min(runs.mean("accuracy") for runs in found.values())
            aimed = min(runs.mean(one.metric) for one, runs in found.items() if one.has_targets)
            cost = self.prices.of(setup)
            options.append(Option(setup, cost, accuracy, aimed, worst, counts[worst]))
        return sorted(options, key=lambda option: (not option.count.held, option.cost))

    def _has_held(self) -> bool:
        return any(option.count.held for option in self.options())

    def _look(self, setup: Setup) -> Steps[bool]:
        """One attack at a time, the likeliest to win first."""
        found: dict[Attack, Runs] = {}
        try:
            for attack in sorted(self.attacks, key=lambda one: (not one.has_targets, one.plans)):
                found |= yield from self.judge.look(setup, [attack], self.accounts)
                if not self.judge.can_hold(found):
                    if not (is_slow(setup) or attack.plans):  # Quick, and it sharpens the chart.
                        found[attack] = yield from self.judge.in_full(setup, attack, self.accounts)
                    self.found[setup] = found
                    return False
        except CrashedError:
            return False
        return True

    def _confirm(self, setup: Setup) -> Steps[None]:
        try:
            _, self.found[setup] = yield from self.judge.confirmed(
                setup, self.attacks, self.accounts
            )
        except CrashedError:
            return


def _badness(count: Count) -> tuple[bool, float]:
    """An attack that won comes before one that was only cut short."""
    return count.failures > 0 and not count.held, count.failure_at_most
