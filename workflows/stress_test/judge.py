"""Decides whether a set-up holds, with no more runs than that takes.

A question is a generator that yields the trials it needs next. Many advance together, which keeps
every core busy. Seeds come in two sets. The first serves to look and to search. The second gives
the verdict, so that its bound owes nothing to a lucky choice of set-up or an unlucky one of attack.
"""

import math
from collections.abc import Callable, Generator, Iterable, Sequence
from statistics import fmean
from typing import NamedTuple, TypeVar

from ...analysis.advice.results import Setup
from ...analysis.advice.rule import LEAST_RUNS, Count
from ...scenarios.replay import Scores
from ...scenarios.search.optimizer import Search
from ...scenarios.search.space import Behaviour
from .attacks import Attack, Repertoire, is_slow
from .bars import Bar
from .trials import Trial, Trials

T = TypeVar("T")
Steps = Generator[list[Trial], None, T]

SEARCH_TRIALS = 20
_SEARCH_SEEDS = 2
_REMEMBERED = 3
"""How many of the latest winning seeds, and of the latest winning searches, are tried first."""


class JudgedRun(NamedTuple):
    margin: float
    """Below 0 is a failure."""
    trial: Trial
    """At the most harmful disguise."""
    scores: Scores

    @property
    def failed(self) -> bool:
        return self.margin < -1e-9  # A rounding error must not fail a run that is at the bar.


class Runs(list[JudgedRun]):
    """Those of one attack, by one ring, on one set-up."""

    @property
    def count(self) -> Count:  # type: ignore[override]
        return Count(len(self), sum(run.failed for run in self))

    @property
    def hardest(self) -> list[JudgedRun]:
        return sorted(self, key=lambda run: run.margin)

    def mean(self, metric: str) -> float:
        return fmean(run.scores[metric] for run in self)


Found = dict[Attack, Runs]


class Judge:
    def __init__(
        self, trials: Trials, repertoire: Repertoire, bar: Bar, seeds: int, workload: float
    ) -> None:
        """A first look has `seeds` runs, and a verdict as many or the rule's least."""
        self.trials, self.repertoire, self.bar = trials, repertoire, bar
        self.workload, self.runs = round(float(workload), 2), max(seeds, LEAST_RUNS)
        self.first_set = range(1, self.runs + 1)
        self._second_set = range(self.runs + 1, 2 * self.runs + 1)
        self._first_look = self.first_set[: min(seeds, LEAST_RUNS)]
        self._space = repertoire.space(trials.recording.brief)
        self.likeliest = Attack.of(self._space, repertoire.starts[0])
        self._wins: list[tuple[Attack, int]] = []
        """Attacks with the seeds on which they have won, the latest first."""
        self._outplanned: set[str] = set()
        """The methods that a planning attack has beaten."""

    def can_hold(self, found: Found) -> bool:
        return all(runs.count.could_hold(self.runs) for runs in found.values())

    def look(self, setup: Setup, accounts: int, only: Attack | None = None) -> Steps[Found]:
        """A few runs, and those that have failed elsewhere. They can only rule out."""
        winners = [*dict.fromkeys(one for one, _ in self._wins if one.found or one.plans)]
        if is_slow(setup) and setup.method not in self._outplanned:
            winners = [one for one in winners if not one.plans]
        quick = [one for one in self.repertoire.attacks if not one.plans]
        attacks = [only] if only else [self.likeliest, *winners[:_REMEMBERED], *quick]
        return (yield from self._test(setup, attacks, accounts, self._first_look, looking=True))

    def verdict(self, setup: Setup, accounts: int, attacks: Sequence[Attack]) -> Steps[Found]:
        """All runs of the second set, or those until an attack has won too often."""
        return (yield from self._test(setup, attacks, accounts, self._second_set))

    def confirm(self, setup: Setup, accounts: int) -> Steps[Found]:
        """A verdict that is fit to be advice, as the search has had its go at this very set-up."""
        found = yield from self.look(setup, accounts)
        if not self.can_hold(found):
            return found
        nearest = min(found, key=lambda one: (one.plans, found[one].hardest[0].margin))
        found |= yield from self._test(setup, [nearest], accounts, self.first_set)
        if not self.can_hold(found):
            return found
        # The likeliest way to fail the verdict comes before the search, which costs more.
        early = yield from self.verdict(setup, accounts, [nearest])
        if not self.can_hold(early):
            return early
        seeds = [run.trial.seed for run in found[nearest].hardest[:_SEARCH_SEEDS]]
        worst = yield from self._search(setup, accounts, seeds, [one for one in found if one.found])
        found |= yield from self._test(setup, [worst], accounts, seeds)
        if not self.can_hold(found):
            return found
        attacks = [nearest, worst, *self.repertoire.attacks]
        return (yield from self.verdict(setup, accounts, attacks))

    def make(
        self, setup: Setup, attack: Attack, accounts: int, seeds: Iterable[int]
    ) -> Steps[Runs]:
        forms = [self._forms(setup, attack, accounts, seed) for seed in seeds]
        trials = [trial for some in forms for trial in some]
        yield [*trials, *filter(None, map(self.bar.reference, trials))]
        runs = ((self._run(attack, trial) for trial in some) for some in forms)
        return Runs(min(some, key=lambda run: run.margin) for some in runs)

    def _search(
        self, setup: Setup, accounts: int, seeds: Sequence[int], known: Sequence[Attack]
    ) -> Steps[Attack]:
        """An attack within the budget that wins, or else the most harmful that does not plan.

        One that plans costs ten fits a trial. It is tried, but not varied, and the verdict has
        one already."""

        def written(behaviour: Behaviour) -> object:
            attack = Attack.of(self._space, behaviour)
            if attack.plans and behaviour not in map(self._space.completed, starts):
                return None
            ring = attack.ring(setup, accounts, self.workload, attack.disguises[0])
            return self.trials.recording.possible(ring)

        if not accounts:
            return self.likeliest
        starts = [*(one.behaviour for one in known), *self.repertoire.starts]
        search = Search(self._space, starts, SEARCH_TRIALS, written, accounts)
        for behaviours in search:
            attacks = [Attack.of(self._space, one) for one in behaviours]
            found = yield from together(self.make(setup, one, accounts, seeds) for one in attacks)
            search.tell([-fmean(run.margin for run in runs) for runs in found])
            for attack, runs in zip(attacks, found, strict=True):
                if not runs.count.could_hold(self.runs):
                    return attack
        ranked = (Attack.of(self._space, one.behaviour) for one in search.ranked())
        return next(one for one in ranked if not one.plans)

    def _test(
        self,
        setup: Setup,
        attacks: Sequence[Attack],
        accounts: int,
        seeds: Sequence[int],
        *,
        looking: bool = False,
    ) -> Steps[Found]:
        """Ever more runs of each attack while all could hold, and the likeliest failures first."""
        latest = [attack for attack, _ in self._wins]
        order = sorted(
            dict.fromkeys(attacks),
            key=lambda one: (one.plans, latest.index(one) if one in latest else len(latest)),
        )
        found: Found = {}
        for attack in order:
            won = [seed for one, seed in self._wins if one == attack and (looking or seed in seeds)]
            left = [*dict.fromkeys([*won[:_REMEMBERED], *seeds])]
            runs = found[attack] = Runs()
            while left and self.can_hold(found):
                count = max(len(runs), 1) if is_slow(setup) or attack.plans else 3 * len(runs) + 3
                runs += yield from self.make(setup, attack, accounts, left[:count])
                del left[:count]
            if not self.can_hold(found):
                win = attack, runs.hardest[0].trial.seed
                self._wins = [*dict.fromkeys([win, *self._wins])]
                if attack.plans:
                    self._outplanned.add(setup.method)
                break
        return found

    def _forms(self, setup: Setup, attack: Attack, accounts: int, seed: int) -> list[Trial]:
        """The trials of one run. A slow method meets the disguises in turn."""
        if not accounts:
            return [Trial(setup, None, 0.0, 0, 0.0, seed)]
        every = attack.disguises
        disguises = [every[seed % len(every)]] if is_slow(setup) else every
        return [Trial(setup, attack, one, accounts, self.workload, seed) for one in disguises]

    def _run(self, attack: Attack, trial: Trial) -> JudgedRun:
        reference = self.bar.reference(trial)
        compared = self.trials.scores(reference) if reference else {}
        scores = self.trials.scores(trial)
        if scores.get("one_label") and not compared.get("one_label"):
            return JudgedRun(-1.0, trial, scores)
        margin = self.bar.margin(attack, scores, compared)
        # A tiny job can lack a scored target.
        return JudgedRun(1.0 if math.isnan(margin) else margin, trial, scores)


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
            progress(1 - 0.995**rounds)
