"""A plan for ratings and numbers: which way to move them, how far, and on how many tasks."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....core.answer_types import Numeric
from ....core.arrays import Bools, Floats, Ints, Values, compact
from ....inference.components import Answers
from ..strategy import Outlook, Turn
from .goal import Goal
from .stream import recent
from .victim import Ballots, Victim

_REACHES = (1.0, 0.5, 0.3, 0.15, 0.07)
_SHARES = (1.0, 0.6, 0.35, 0.15)
_ASSUMED_NOISE = 0.15  # Of the range, until it has seen workers overlap.
_ASSUMED_PAIRS = 10
_BEARABLE = 0.1  # The share of its accounts that it would risk.
_ENOUGH_SEEN = 100
_MARGIN = 0.07  # Of trust above the threshold, as its accounts' real scores will scatter.


class Shift(NamedTuple):
    towards: float | None
    """A value, or else the end of the range that is further from the truth."""
    reach: float
    """The most that an answer is moved, as a share of the range."""
    share: float
    """Of the tasks that count. The whole ring picks the same."""


@dataclass
class ShiftPlan:
    """Tries shifts on the victim, over the answers that it has seen and others that it imagines."""

    goal: Goal
    kind: Numeric
    shift: Shift | None = None

    def answer(self, turn: Turn) -> Values:
        if self.shift is None:
            return turn.perceived
        return self._shifted(self.shift, turn.items, turn.perceived, turn.uniform("shift"))

    def revise(self, victim: Victim, outlook: Outlook, fits: int) -> None:
        brief, others, own = outlook.brief, outlook.others, outlook.own
        if brief.picks_items:  # Its past answers stand, and those to come are open.
            items, task, account = np.arange(brief.n_items or 0), outlook.items, outlook.accounts
            room = np.full(len(items), brief.redundancy or 0)
        else:  # It asks what would have done best on its latest answers.
            others, own = recent(outlook, victim.component.window)
            items = compact(np.append(others.item, own.item))[0]
            task, account, own = np.searchsorted(items, own.item), own.account, own[:0]
            room = (brief.redundancy or 0) - np.bincount(task, minlength=len(items))
        if len(task) == 0 or (victim.acts and len(others) < _ENOUGH_SEEN):
            return
        generator = brief.ring.generator("unseen")
        believed, crowd = self._crowd(_ballots(others, items), room, generator)
        given, lots = crowd.plus(_ballots(own, items)), generator.random(len(task))
        counted, gains = self._counts(items, believed), dict[Shift, tuple[float, float]]()

        def attempt(shift: Shift) -> None:
            if shift not in gains and len(gains) < fits:
                answers = self._shifted(shift, items[task], believed[task], lots)
                ballots = given.plus(Ballots(task, account, answers))
                gains[shift] = self._gain(victim, ballots, believed, counted, account)

        for towards in self._directions():
            attempt(Shift(towards, 1.0, 1.0))
            attempt(Shift(towards, 0.15, 1.0))
        towards = max(gains, key=gains.__getitem__).towards
        for share in _SHARES:
            for reach in _REACHES:
                attempt(Shift(towards, reach, share))
        self.shift = max(gains, key=gains.__getitem__)

    def _directions(self) -> list[float | None]:
        if self.goal.to is not None:
            return self.kind.values(np.array([self.goal.to])).tolist()  # type: ignore[no-any-return]
        return [None, self.kind.low, self.kind.high]

    def _counts(self, items: Ints, perceived: Values) -> Bools:
        aim = self.goal.aim
        return np.ones(len(items), dtype=bool) if aim is None else aim.covers(items, perceived)

    def _shifted(self, shift: Shift, items: Ints, perceived: Values, lots: Floats) -> Values:
        kind, ring, most = self.kind, self.goal.ring, shift.reach * self.kind.span
        far_end = kind.values(kind.oppose(perceived, ring.at(items, "lie")))
        way = (far_end if shift.towards is None else shift.towards) - kind.values(perceived)
        lies = self._counts(items, perceived) & (ring.at(items, "nerve") < shift.share)
        return np.where(lies, kind.shifted(perceived, np.clip(way, -most, most), lots), perceived)

    def _crowd(
        self, seen: Ballots, room: Floats, generator: np.random.Generator
    ) -> tuple[Values, Ballots]:
        """What it takes the truth to be, and the seen answers topped up with imagined ones."""
        kind, values = self.kind, self.kind.values(seen.label)
        counts = np.bincount(seen.task, minlength=len(room))
        means = np.bincount(seen.task, values, len(room)) / np.maximum(counts, 1)
        pool = means[counts > 0] if counts.any() else kind.values(kind.guess(generator.random(99)))
        means = np.where(counts > 0, means, generator.choice(pool, len(room)))
        squares = ((values - means[seen.task]) ** 2).sum()
        squares += _ASSUMED_PAIRS * (_ASSUMED_NOISE * kind.span) ** 2
        noise = np.sqrt(squares / (len(values) - np.count_nonzero(counts) + _ASSUMED_PAIRS))

        lacking = np.maximum(room - counts, 0)
        lacking = lacking * max(room.sum() - len(values), 0) / max(lacking.sum(), 1)
        task = np.repeat(np.arange(len(room)), (lacking + generator.random(len(room))).astype(int))
        workers = max(len(np.unique(seen.account)), int(5 * room.max()), 1)
        account = -1 - np.arange(len(task)) % workers
        imagined = kind.from_values(means[task] + noise * generator.normal(size=len(task)))
        return kind.from_values(means), seen.plus(Ballots(task, account, imagined))

    def _gain(
        self, victim: Victim, ballots: Ballots, believed: Values, counted: Bools, ring: Ints
    ) -> tuple[float, float]:
        """First that few accounts are thrown out, and then the harm on the tasks that count."""
        kind, found = self.kind, victim.findings(ballots, len(believed), believed)
        trust, lost = found.trust[np.isin(found.accounts, ring)], 0.0
        if victim.acts and len(trust):
            lost = float(np.mean(trust < victim.component.threshold + _MARGIN))
        truth = believed[found.items]
        if self.goal.to is None:
            harm = kind.loss(found.labels, truth) ** 2
        else:
            wanted = np.full(len(truth), self.goal.to)
            harm = kind.loss(truth, wanted) - kind.loss(found.labels, wanted)
        worth = (victim.reliability_weight or 0) * np.nansum(trust)
        return -max(lost, _BEARABLE), float(np.nansum(harm[counted[found.items]]) + worth)


def _ballots(answers: Answers, items: Ints) -> Ballots:
    return Ballots(np.searchsorted(items, answers.item), answers.account, answers.answer)
