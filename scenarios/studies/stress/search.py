"""Finds the smallest ring that breaks each defence.

A search is a generator that yields the runs it needs next. All searches advance together, which
keeps every core busy, and each stops as soon as it knows enough.
"""

import math
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from statistics import fmean
from typing import TypeVar

from ...recording import Progress
from ..points import Point, Variations
from ..study import Cell, Study
from .attacks import (
    ATTACKS,
    COMPONENT,
    TARGETED,
    UNTARGETED,
    WHITE_BOX,
    Attack,
    Setup,
    changes,
)

T = TypeVar("T")
Steps = Generator[list[Cell], None, T]

VOTE = Setup("majority_vote")
LARGEST_RING = 4
"""Times the real crowd, which makes it 80% of all accounts."""
_CLOSE = 1.15
_CLOSE_WITH_GOLD = 1.35


@dataclass(frozen=True)
class Limit:
    """What one defence withstood of one attack."""

    defence: Setup
    attack: Attack
    held: int | None
    """The most accounts that it withstood. `None` if it is below the bar without any."""
    broke: int | None
    """The fewest accounts that broke it, if any did."""
    disguise: float | None
    """The one that then did the most harm."""
    curve: dict[int, float]
    """The lowest mean of the attack's metric at each number of accounts that was tried."""
    failed: bool = False


class _RunFailedError(Exception):
    pass


class Trials:
    """The points of a stress test, made as they are asked for."""

    def __init__(self, variations: Variations, duration: float) -> None:
        self._variations = variations
        self._duration = duration
        self.point = cache(self._point)

    def calm(self, defence: Setup) -> Point:
        """An empty targeted ring gives a baseline on its targets too."""
        return self.point(defence, TARGETED, 0, 0.0)

    def _point(self, defence: Setup, attack: Attack, accounts: int, disguise: float) -> Point:
        return self._variations.point(
            {
                "method": defence.method,
                "gold": defence.gold,
                "attack": attack.name if accounts else "none",
                "disguise": disguise or 0,
                "accounts": accounts,
            },
            changes(defence, attack, accounts, disguise, self._duration),
            {"components": "--method"},
        )


class Searches:
    def __init__(
        self, study: Study, trials: Trials, seeds: Sequence[int], workers: int, drop: float
    ) -> None:
        self.study, self.trials, self.seeds = study, trials, seeds
        self.workers, self.drop = workers, drop
        self._metrics = cache(self._read)

    def run(
        self, methods: Sequence[Setup], golden: Sequence[Setup], progress: Progress | None
    ) -> list[Limit]:
        steps, rounds = self._all(methods, golden), 0
        while True:
            try:
                cells = next(steps)
            except StopIteration as stop:
                return list(stop.value)
            self.study.run(cells, progress and partial(_advance, progress, rounds))
            rounds += 1

    def _all(self, methods: Sequence[Setup], golden: Sequence[Setup]) -> Steps[list[Limit]]:
        yield [Cell(self.trials.calm(one), seed) for one in (VOTE, *methods) for seed in self.seeds]
        plain = _together(self._limit(one, attack) for one in methods for attack in ATTACKS)
        # The slowest runs go first, so that no core is left waiting for them.
        with_gold, without = yield from _together([self._least_gold(golden), plain])
        return [*without, *with_gold]

    def _bar(self, attack: Attack, seed: int) -> float:
        return self._value(self.trials.calm(VOTE), seed, attack.metric) - self.drop

    def _least_gold(self, defences: Sequence[Setup]) -> Steps[list[Limit]]:
        """More gold until the black-box attacks fail. Only then the costly white-box one."""
        limits: list[Limit] = []
        for defence in defences:
            limits += yield from _together(self._limit(defence, a) for a in (UNTARGETED, TARGETED))
            if all(limit.broke is None for limit in limits[-2:]):
                break
        return [*limits, (yield from self._limit(limits[-1].defence, WHITE_BOX))]

    def _limit(self, defence: Setup, attack: Attack) -> Steps[Limit]:
        held, broke, best = 0, None, None
        curve: dict[int, float] = {}
        disguises = list(attack.disguises)
        # Runs with gold are the slow ones, and seldom fall to the smallest ring.
        ladder = rings(self.workers)[1:] if defence.gold else rings(self.workers)
        close = _CLOSE_WITH_GOLD if defence.gold else _CLOSE
        try:
            curve[0], is_broken = yield from self._probe(self.trials.calm(defence), attack)
            if is_broken:
                return Limit(defence, attack, None, 0, None, curve)
            while accounts := next_size(held, broke, ladder, close):
                points = [self.trials.point(defence, attack, accounts, one) for one in disguises]
                probes = yield from _together(self._probe(point, attack) for point in points)
                curve[accounts] = min(mean for mean, _ in probes)
                harm = {
                    d: mean for d, (mean, broken) in zip(disguises, probes, strict=True) if broken
                }
                if harm:
                    # A disguise that fails with these accounts is not tried with fewer.
                    broke, disguises, best = accounts, list(harm), min(harm, key=harm.__getitem__)
                else:
                    held = accounts
        except _RunFailedError:
            return Limit(defence, attack, held, broke, best, {}, failed=True)
        return Limit(defence, attack, held, broke, best, dict(sorted(curve.items())))

    def _probe(self, point: Point, attack: Attack) -> Steps[tuple[float, bool]]:
        """The metric's mean, and whether half the seeds or more fall below the bar.

        Seeds are run only until that is settled.
        """
        values: list[float] = []
        broken = 0
        needed, spare = math.ceil(len(self.seeds) / 2), len(self.seeds) // 2
        while more := min(needed - broken, spare + 1 - (len(values) - broken)):
            seeds = self.seeds[len(values) : len(values) + more]
            yield [Cell(point, seed) for seed in seeds]
            for seed in seeds:
                values.append(self._value(point, seed, attack.metric))
                broken += values[-1] < self._bar(attack, seed)
        return fmean(values), broken >= needed

    def _value(self, point: Point, seed: int, metric: str) -> float:
        """NaN where a tiny job has no target that is answered and not gold."""
        return self._metrics(Cell(point, seed)).get(metric, math.nan)

    def _read(self, cell: Cell) -> dict[str, float]:
        metrics = self.study.metrics(cell)
        if metrics is None:
            raise _RunFailedError
        own = metrics[metrics["component"] == COMPONENT]
        return dict(zip(own["metric"], own["value"], strict=True))


def rings(workers: int) -> list[int]:
    """25%, 50% and 80% of all accounts."""
    return [math.ceil(workers / 3), workers, LARGEST_RING * workers]


def next_size(held: int, broke: int | None, ladder: Sequence[int], close: float) -> int | None:
    """Up the ladder until a ring wins, then bisection by ratio."""
    if broke is None:
        return next((size for size in ladder if size > held), None)
    if broke <= max(held + 1, held * close):
        return None
    middle = round(math.sqrt(held * broke)) if held else broke // 3
    return min(max(middle, held + 1), broke - 1)


def _advance(progress: Progress, rounds: int, share: float) -> None:
    """How many rounds there will be is not known, so the bar slows down as it fills."""
    progress(1 - 0.85 ** (rounds + share))


def _together(searches: Iterable[Steps[T]]) -> Steps[list[T]]:
    active = dict(enumerate(searches))
    results = {}
    while active:
        wanted: list[Cell] = []
        for place, search in list(active.items()):
            try:
                wanted += next(search)
            except StopIteration as stop:
                results[place] = stop.value
                del active[place]
        if wanted:
            yield wanted
    return [results[place] for place in sorted(results)]
