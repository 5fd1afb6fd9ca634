"""Finds the largest ring that a set-up withstands, and which set-up to advise."""

import math
from collections import defaultdict
from collections.abc import Sequence

from ...analysis.advice.results import SEARCHED, Advice, Breaking, Limit, Setup
from ...analysis.advice.rule import Count
from .attacks import Attack
from .judge import Found, Judge, Runs, Steps, together
from .trials import CrashedError

LARGEST_RING = 4
"""Times the real crowd, which makes it 80% of all accounts."""
_CLOSE = 1.15
_WORTH_CHANGING = 1.5
"""Times as many accounts. For less, the simpler set-up is advised."""


class Limits:
    def __init__(self, judge: Judge, workers: int) -> None:
        self.judge, self._workers, self._sizes = judge, workers, ring_sizes(workers)
        self._names = [*(one.name for one in judge.repertoire.attacks), SEARCHED]
        self._verdicts: defaultdict[tuple[Setup, str], dict[int, Runs]] = defaultdict(dict)
        """By number of accounts, the runs that have settled whether it holds."""
        self._crashed: set[Setup] = set()
        self.safe: dict[Setup, Advice] = {}
        """The set-ups that have held against every attack and against the search."""

    def limits(self, setups: Sequence[Setup]) -> list[Limit]:
        found = (self._limit(setup, name) for setup in setups for name in self._names)
        return [limit for limit in found if limit]

    def by_attack(self, setups: Sequence[Setup], attacks: Sequence[Attack]) -> Steps[None]:
        yield from together(self.settle(one, attack) for one in setups for attack in attacks)

    def settle(self, setup: Setup, only: Attack | None = None) -> Steps[None]:
        """Find its limit under one attack, or under all of them and the search."""
        while (size := (yield from self._likely(setup, only))) is not None:
            if (yield from self._confirm(setup, size, only)):
                return

    def advise(self, setups: Sequence[Setup]) -> Steps[Advice | None]:
        """The first is the usual one, and is settled. Only a set-up that could still be the best
        gets more than first looks."""
        sizes: dict[Setup, int | None] = {one: self.safe[one].accounts for one in self.safe}

        def merit(setup: Setup) -> float:
            steps = (setup != setups[0]) + bool(setup.gold or setup.audits)
            return float((sizes.get(setup) or 0) / _WORTH_CHANGING**steps)

        others = [one for one in setups[1:] if one not in sizes]
        sizes |= zip(others, (yield from together(map(self._likely, others))), strict=True)
        while size := sizes.get(best := max(setups, key=merit)):
            if best in self.safe or (yield from self._confirm(best, size)):
                return self.safe[best]
            sizes[best] = yield from self._likely(best)
        return None

    def breaking(self, setup: Setup) -> Steps[Breaking | None]:
        """Where a settled set-up gives way, and where the same ring wins most runs."""
        if setup in self._crashed:
            return None
        safe = self.safe[setup].accounts if setup in self.safe else 0
        if (broke := self._broke(setup, None)) is None:
            return Breaking(setup, safe)
        there = (self._verdicts[setup, name].get(broke) for name in self._names)
        runs = next(one for one in there if one and not one.count.held)
        attack = runs.hardest[0].trial.attack or self.judge.likeliest
        larger, above = [size for size in self._sizes if size >= broke], None
        while larger:
            size = larger[middle := len(larger) // 2]
            tried = yield from self.judge.make(setup, attack, size, self.judge.first_set)
            if 2 * tried.count.failures > len(tried):
                larger, above, runs = larger[middle + 1 :], size, tried
            else:
                larger = larger[:middle]
        overall = runs.mean("accuracy") if attack.metric == "accuracy_targeted" else None
        return Breaking(setup, safe, broke, attack.name, attack.behaviour, above, overall)

    def _likely(self, setup: Setup, only: Attack | None = None) -> Steps[int | None]:
        """The largest ring that passes a first look. `None` if it fails even without one.

        It comes down in small steps, since a ring that wins takes one run to show it, and one
        that loses takes many. Two long steps up come first, as the largest rings are the slowest.
        """
        sizes, steps_up = self._sizes, [self._workers // 3 + 1, self._workers]
        if setup.gold or setup.audits:  # Its trials cost the most, and grow with the ring.
            sizes, steps_up = [self._workers, *(one for one in sizes if one < self._workers)], []
        try:
            for place, size in enumerate([*steps_up, *sizes]):
                broke, is_down = self._broke(setup, only), place >= len(steps_up)
                if setup not in self._crashed and (broke is None or (is_down and size < broke)):
                    found = yield from self.judge.look(setup, size, only)
                    if self._keep(setup, size, found) and is_down:
                        return size
        except CrashedError:
            self._crashed.add(setup)
        return None

    def _confirm(self, setup: Setup, accounts: int, only: Attack | None = None) -> Steps[bool]:
        judge = self.judge
        try:
            found = yield from (
                judge.verdict(setup, accounts, [only]) if only else judge.confirm(setup, accounts)
            )
        except CrashedError:
            self._crashed.add(setup)
            return False
        if not self._keep(setup, accounts, found):
            return False
        for attack, runs in sorted(found.items(), key=lambda one: one[1].count.failures):
            self._verdicts[setup, attack.name][accounts] = runs
        if only is None:
            counts = [runs.count for runs in found.values()]
            lowest = min(run.scores[one.metric] for one, runs in found.items() for run in runs)
            self.safe[setup] = Advice(setup, accounts, counts, lowest)
        return True

    def _keep(self, setup: Setup, accounts: int, found: Found) -> bool:
        """Note the runs that rule it out. Returns whether there are none."""
        for attack, runs in found.items():
            if not self.judge.can_hold({attack: runs}):
                self._verdicts[setup, attack.name][accounts] = runs
        return self.judge.can_hold(found)

    def _broke(self, setup: Setup, only: Attack | str | None) -> int | None:
        names = self._names if only is None else [getattr(only, "name", str(only))]
        verdicts = (one for name in names for one in self._verdicts[setup, name].items())
        return min((size for size, runs in verdicts if not runs.count.held), default=None)

    def _limit(self, setup: Setup, attack: str) -> Limit | None:
        if setup in self._crashed:
            return Limit(setup, attack, None, None, Count(0, 0), failed=True)
        verdicts, broke = self._verdicts[setup, attack], self._broke(setup, attack)
        held = max((size for size in verdicts if broke is None or size < broke), default=None)
        if (shown := broke if held is None else held) is None:
            return None
        disguise = verdicts[broke].hardest[0].trial.disguise if broke else None
        return Limit(setup, attack, held, broke, verdicts[shown].count, disguise)


def ring_sizes(workers: int) -> list[int]:
    """From the largest ring down to none."""
    sizes = [LARGEST_RING * workers]
    while sizes[-1]:
        sizes.append(min(sizes[-1] - 1, math.ceil(sizes[-1] / _CLOSE)))
    return sizes
