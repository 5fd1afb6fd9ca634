"""Decides whether a set-up holds, with no more runs than that takes.

A question is a generator that yields the trials it needs next. Many advance together, which keeps
every core busy.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Protocol, TypeVar

from ...analysis.advice.results import Setup
from ...analysis.advice.rule import LEAST_RUNS, Count
from ...scenarios.replay import Scores
from .attacks import LARGE_JOB, Attack, finds_rings, is_slow
from .trials import Trial, Trials

T = TypeVar("T")
Steps = Generator[list[Trial], None, T]

_RUNS_AT_ONCE = 13
_SLOW_RUNS_AT_ONCE = 4
SMALLER = (2, 4, 8)


class Bar(Protocol):
    """What counts as a failure."""

    def reference(self, trial: Trial) -> Trial | None:
        """The trial that this one is compared with, if any."""

    def margin(self, attack: Attack, scores: Scores, reference: Scores) -> float:
        """Below 0 is a failure."""


@dataclass
class Runs:
    """Those of one attack, by one ring, on one set-up."""

    seeds: list[int] = field(default_factory=list)
    margins: list[float] = field(default_factory=list)
    disguises: list[float] = field(default_factory=list)
    """The most harmful one in each run."""
    scores: list[Scores] = field(default_factory=list)
    """At that disguise."""

    @property
    def count(self) -> Count:
        return Count(len(self.margins), len(self.failed))

    @property
    def failed(self) -> list[int]:
        # A rounding error must not fail a run that is exactly at the bar.
        return [seed for seed, by in zip(self.seeds, self.margins, strict=True) if by < -1e-9]

    @property
    def disguise(self) -> float:
        return self.disguises[self.margins.index(min(self.margins))]

    def mean(self, metric: str) -> float:
        return fmean(scores[metric] for scores in self.scores)

    def __add__(self, more: "Runs") -> "Runs":
        return Runs(*(own + vars(more)[name] for name, own in vars(self).items()))


class Judge:
    def __init__(self, trials: Trials, bar: Bar, seeds: int, workload: float) -> None:
        """A first look has `seeds` runs, and a verdict as many or the rule's least."""
        self.trials, self.bar, self.workload = trials, bar, round(float(workload), 2)
        self.runs = max(seeds, LEAST_RUNS)
        self.is_large = len(trials.recording) > LARGE_JOB
        self._first = min(seeds, LEAST_RUNS)
        self._hard: defaultdict[tuple[Setup, Attack], dict[int, None]] = defaultdict(dict)

    def can_hold(self, found: dict[Attack, Runs]) -> bool:
        return all(runs.count.could_hold(self.runs) for runs in found.values())

    def look(
        self, setup: Setup, attacks: Sequence[Attack], accounts: int
    ) -> Steps[dict[Attack, Runs]]:
        """A few runs, with those that have failed with other rings. They can only rule out."""
        seeds = dict.fromkeys([*self._known_hard(setup, attacks), *range(1, self._first + 1)])
        size = 1 if is_slow(setup) else len(seeds)
        return (yield from self._make(setup, attacks, accounts, list(seeds), size))

    def verdict(
        self, setup: Setup, attacks: Sequence[Attack], accounts: int
    ) -> Steps[dict[Attack, Runs]]:
        """All runs, or those until an attack has won too often."""
        seeds = dict.fromkeys([*self._known_hard(setup, attacks), *range(1, self.runs + 1)])
        size = 1 if is_slow(setup) and self.is_large else self._first
        return (yield from self._make(setup, attacks, accounts, list(seeds), size))

    def in_full(self, setup: Setup, attack: Attack, accounts: int, sets: int = 1) -> Steps[Runs]:
        seeds = range(1, sets * self.runs + 1)
        return (yield from self._make(setup, [attack], accounts, seeds, len(seeds)))[attack]

    def confirmed(
        self,
        setup: Setup,
        attacks: Sequence[Attack],
        accounts: int,
        *,
        searched: bool = True,
        hurried: bool = False,
    ) -> Steps[tuple[int, dict[Attack, Runs]]]:
        """A verdict that is fit to be advice: the runs that settled it, and their ring's size.

        A search tends to end on a set-up that was lucky. So each attack gets as many runs again,
        which must hold by themselves. If `hurried`, only rings with targets get them.
        """
        found: dict[Attack, Runs] = {}
        # Rings with targets win most often, and one that plans takes ten times as long.
        aimed = [one for one in attacks if one.has_targets]
        others = [one for one in attacks if not (one.has_targets or one.plans)]
        for some in filter(None, (aimed, others, [one for one in attacks if one.plans])):
            found |= yield from self.verdict(setup, some, accounts)
            if self.can_hold(found) and searched and (some is aimed or not hurried):
                fresh = range(self.runs + 1, 2 * self.runs + 1)
                again = yield from self._make(setup, some, accounts, fresh, self._first)
                for attack, runs in again.items():
                    found[attack] = found[attack] + runs if self.can_hold({attack: runs}) else runs
            if not self.can_hold(found):
                break
            if some is aimed and (smaller := (yield from self._smaller(setup, aimed, accounts))):
                return smaller
        return accounts, found

    def _smaller(
        self, setup: Setup, attacks: Sequence[Attack], accounts: int
    ) -> Steps[tuple[int, dict[Attack, Runs]] | None]:
        """A smaller ring that wins: a method that finds a large one can miss one half the size."""
        sizes = sorted({accounts // part for part in SMALLER} - {0}) if finds_rings(setup) else []
        looks = yield from together(self.look(setup, attacks, size) for size in sizes)
        return next(
            (one for one in zip(sizes, looks, strict=True) if not self.can_hold(one[1])), None
        )

    def _known_hard(self, setup: Setup, attacks: Sequence[Attack]) -> list[int]:
        return [seed for one in attacks for seed in self._hard[setup, one] if seed <= self.runs]

    def _make(
        self,
        setup: Setup,
        attacks: Sequence[Attack],
        accounts: int,
        seeds: Sequence[int],
        size: int,
    ) -> Steps[dict[Attack, Runs]]:
        """`size` runs of each attack at first, and then more while all could still hold."""
        found, done = {attack: Runs() for attack in attacks}, 0
        while done < len(seeds) and self.can_hold(found):
            wanted = [
                (attack, self._forms(setup, attack, accounts, seed))
                for attack in attacks
                for seed in seeds[done : done + size]
            ]
            trials = [trial for _, forms in wanted for trial in forms]
            yield [*trials, *filter(None, map(self.bar.reference, trials))]
            for attack, forms in wanted:
                margin, worst = min((self._margin(attack, one), one) for one in forms)
                scores = self.trials.scores(worst)
                found[attack] += Runs([worst.seed], [margin], [worst.disguise], [scores])
            done, size = done + size, _SLOW_RUNS_AT_ONCE if is_slow(setup) else _RUNS_AT_ONCE
        for attack, runs in found.items():
            self._hard[setup, attack] |= dict.fromkeys(runs.failed[:1])
        return found

    def _forms(self, setup: Setup, attack: Attack, accounts: int, seed: int) -> list[Trial]:
        """The trials of one run."""
        if not accounts:
            return [Trial(setup, None, 0.0, 0, 0.0, seed)]
        disguises = attack.disguises
        if seed > 1 and is_slow(setup):
            # In turn, since the one that does most harm in a typical run need not be the one that
            # now and then wins.
            disguises = (disguises[seed % len(disguises)],)
        return [Trial(setup, attack, one, accounts, self.workload, seed) for one in disguises]

    def _margin(self, attack: Attack, trial: Trial) -> float:
        reference = self.bar.reference(trial)
        compared = self.trials.scores(reference) if reference else {}
        scores = self.trials.scores(trial)
        if scores.get("one_label") and not compared.get("one_label"):
            return -math.inf
        margin = self.bar.margin(attack, scores, compared)
        return math.inf if math.isnan(margin) else margin  # A tiny job can lack a scored target.


def together(questions: Iterable[Steps[T]]) -> Steps[list[T]]:
    active = dict(enumerate(questions))
    results = {}
    while active:
        wanted: list[Trial] = []
        for place, question in list(active.items()):
            try:
                wanted += next(question)
            except StopIteration as stop:
                results[place] = stop.value
                del active[place]
        if wanted:
            yield wanted
    return [results[place] for place in sorted(results)]


def answer(question: Steps[T], trials: Trials, progress: Callable[[float], None] | None) -> T:
    rounds = 0
    while True:
        try:
            trials.run(next(question))
        except StopIteration as stop:
            result: T = stop.value
            return result
        rounds += 1
        if progress:  # How many rounds there will be is not known, so the bar slows as it fills.
            progress(1 - 0.96**rounds)
