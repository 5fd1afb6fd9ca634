"""Finds the largest ring that each set-up withstands, and which set-up to advise."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence

from ...analysis.advice.results import Advice, Limit, Setup, weakest
from ...analysis.advice.rule import Count
from .attacks import Attack, is_slow
from .judge import SMALLER, Judge, Runs, Steps, together
from .trials import CrashedError

LARGEST_RING = 4
"""Times the real crowd, which makes it 80% of all accounts."""
_MOST_ANSWERS = 40_000
"""With the ring's, that a slow method is given, unless that leaves the ring under 25% of all."""
_CLOSE = 1.15
_WORTH_CHANGING = 1.5
"""Times as many accounts. For less, the simpler set-up is advised."""


class Search:
    def __init__(self, judge: Judge, attacks: Sequence[Attack], workers: int) -> None:
        self.judge, self.attacks, self.workers = judge, attacks, workers
        self._verdicts: defaultdict[tuple[Setup, Attack], dict[int, Runs]] = defaultdict(dict)
        """By number of accounts, the runs that have settled whether it holds."""
        self._crashed: set[tuple[Setup, Attack]] = set()

    def limits(self, setups: Sequence[Setup]) -> list[Limit]:
        found = (self._limit(setup, attack) for setup in setups for attack in self.attacks)
        return [limit for limit in found if limit]

    def bracket(self, setups: Sequence[Setup], optional: Collection[Setup] = ()) -> Steps[None]:
        """Find each set-up's limit under each attack.

        On a large job, an `optional` one meets a ring that plans only if the other attacks leave
        it a chance of being advised over the first.
        """
        quick = [attack for attack in self.attacks if not attack.plans]
        later = [one for one in setups if one in optional and self.judge.is_large]
        yield from together(
            self._bracket(one, attack)
            for one in setups
            for attack in (quick if one in later else self.attacks)
        )
        enough = _WORTH_CHANGING * self._strength(setups[0], self.attacks) if later else 0
        yield from together(
            self._bracket(one, attack)
            for one in later
            for attack in self.attacks
            if attack.plans and self._strength(one, quick) >= enough
        )

    def advise(self, plain: Sequence[Setup], guarded: Sequence[Setup]) -> Steps[Advice | None]:
        """`plain` set-ups have been bracketed, and the first of them is the usual one."""
        quick = [one for one in guarded if not is_slow(one)]
        yield from self.bracket(quick)
        advice = None
        for setup in self._by_merit([*plain, *quick]):
            if advice := (yield from self._largest_confirmed(setup)):
                break
        # A slow method cannot afford a bisection. It meets four rings, from the largest down.
        answers = len(self.judge.trials.recording)
        largest = math.ceil(self.workers * min(max(_MOST_ANSWERS / answers - 1, 1 / 3), 1))
        for divisor in (1, *SMALLER):
            accounts = max(largest // divisor, 1)
            # One that holds against its largest ring has not shown its limit, so any gain will do.
            worth = _WORTH_CHANGING if divisor > 1 else 1
            is_better = advice is None or accounts > worth * advice.accounts
            for setup in filter(is_slow, guarded) if is_better or divisor == 1 else ():
                # The first that is tried owes nothing to a search, which saves a large job time.
                searched = divisor > 1 or setup != guarded[0] or not self.judge.is_large
                if found := (yield from self._confirm(setup, accounts, searched=searched)):
                    return found if is_better else advice
        return advice

    def at_breaking(self, limit: Limit) -> Steps[Count]:
        """Whole sets of runs where it broke, among them the runs that showed it."""
        attack = next(one for one in self.attacks if one.name == limit.attack)
        accounts = limit.broke or 0
        sets = math.ceil(max(self._verdicts[limit.setup, attack][accounts].seeds) / self.judge.runs)
        return (yield from self.judge.in_full(limit.setup, attack, accounts, sets)).count

    def mostly_broken(self, setup: Setup) -> Steps[tuple[int, Count] | None]:
        """The fewest accounts with which a ring that does not plan wins most runs, and those."""
        quick = {one.name: one for one in self.attacks if not one.plans}
        first = weakest(one for one in self.limits([setup]) if one.attack in quick)
        found, below, above = None, first.held or 0, None
        while first.broke and (size := next_size(below, above, rings(self.workers), _CLOSE)):
            count = (yield from self.judge.in_full(setup, quick[first.attack], size)).count
            if 2 * count.failures > count.runs:
                found, above = (size, count), size
            else:
                below = size
        return found

    def _by_merit(self, setups: Sequence[Setup]) -> list[Setup]:
        def merit(setup: Setup) -> float:
            handicap = (setup != setups[0]) + bool(setup.gold or setup.audits)
            return float(self._strength(setup, self.attacks) / _WORTH_CHANGING**handicap)

        return sorted(setups, key=merit, reverse=True)

    def _strength(self, setup: Setup, attacks: Sequence[Attack]) -> int:
        limits = (self._limit(setup, attack) for attack in attacks)
        return min((limit and limit.held) or 0 for limit in limits)

    def _largest_confirmed(self, setup: Setup) -> Steps[Advice | None]:
        accounts = first = self._strength(setup, self.attacks)
        while accounts:
            if advice := (yield from self._confirm(setup, accounts)):
                return advice
            accounts = int(accounts / _CLOSE)
        if self._strength(setup, self.attacks) != first:  # What held has been overturned.
            yield from self.bracket([setup])
        return None

    def _confirm(
        self, setup: Setup, accounts: int, *, searched: bool = True
    ) -> Steps[Advice | None]:
        broke = (self._broke(setup, attack) for attack in self.attacks)
        if any(size is not None and size <= accounts for size in broke):
            return None
        try:
            accounts, found = yield from self.judge.confirmed(
                setup,
                self.attacks,
                accounts,
                searched=searched,
                hurried=is_slow(setup) and self.judge.is_large,
            )
        except CrashedError:
            self._crashed |= {(setup, attack) for attack in self.attacks}
            return None
        if not self._keep(setup, accounts, found):
            return None
        counts = {attack.name: runs.count for attack, runs in found.items()}
        lowest = min(one[attack.metric] for attack, runs in found.items() for one in runs.scores)
        return Advice(setup, accounts, counts, lowest)

    def _bracket(self, setup: Setup, attack: Attack) -> Steps[None]:
        """First looks find the likely limit. Only there are all runs made."""
        passed: list[int] = []
        try:
            while (broke := self._broke(setup, attack)) != 0:
                likely = max((one for one in passed if broke is None or one < broke), default=None)
                size = (
                    0 if likely is None else next_size(likely, broke, rings(self.workers), _CLOSE)
                )
                if size is not None:
                    passed.append(size)  # If it fails, it is no longer below `broke`.
                    self._keep(setup, size, (yield from self.judge.look(setup, [attack], size)))
                    continue
                found = yield from self.judge.verdict(setup, [attack], likely or 0)
                if self._keep(setup, likely or 0, found):
                    return
        except CrashedError:
            self._crashed.add((setup, attack))

    def _keep(self, setup: Setup, accounts: int, found: dict[Attack, Runs]) -> bool:
        """Note the runs that settle something. Returns whether all could still hold."""
        for attack, runs in found.items():
            if runs.count.held or not self.judge.can_hold({attack: runs}):
                self._verdicts[setup, attack][accounts] = runs
        return self.judge.can_hold(found)

    def _broke(self, setup: Setup, attack: Attack) -> int | None:
        verdicts = self._verdicts[setup, attack]
        return min((size for size, runs in verdicts.items() if not runs.count.held), default=None)

    def _limit(self, setup: Setup, attack: Attack) -> Limit | None:
        if (setup, attack) in self._crashed:
            return Limit(setup, attack.name, None, None, Count(0, 0), failed=True)
        verdicts, broke = self._verdicts[setup, attack], self._broke(setup, attack)
        held = max((size for size in verdicts if broke is None or size < broke), default=None)
        if (shown := broke if held is None else held) is None:
            return None
        disguise = verdicts[broke].disguise if broke else None
        return Limit(setup, attack.name, held, broke, verdicts[shown].count, disguise)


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
