"""Tries set-ups from the cheapest up, until one holds."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

import numpy as np

from ...analysis.advice.results import Option, Setup
from ...analysis.advice.rule import Count
from ..stress_test.attacks import AUDITS, gold_counts
from ..stress_test.job import LabelJob
from ..stress_test.judge import Found, Judge, Steps
from ..stress_test.trials import CrashedError

_REDUNDANCIES = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 70, 100)
_WORTH_ADDING = 1.02
"""Times as many answers. A higher redundancy that few recorded tasks reach is not tried."""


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


def cheapest(
    judge: Judge, setups: Sequence[Setup], accounts: int, on_failure: Callable[[Setup], None]
) -> Steps[dict[Setup, Found]]:
    """The runs that settled each set-up, up to the first that holds."""
    found = {}
    for setup in setups:
        with suppress(CrashedError):
            found[setup] = yield from judge.confirm(setup, accounts)
            if judge.can_hold(found[setup]):
                break
            on_failure(setup)
    return found


def option_of(setup: Setup, found: Found, cost: float) -> Option:
    worst = max(found, key=lambda attack: _badness(found[attack].count))
    accuracy, aimed = (
        min(runs.mean(metric) for runs in found.values())
        for metric in ("accuracy", "accuracy_targeted")
    )
    return Option(setup, cost, accuracy, aimed, worst.name, found[worst].count)


def _badness(count: Count) -> tuple[bool, float]:
    """An attack that won comes before one that was only cut short."""
    return count.failures > 0 and not count.held, count.failure_at_most
