"""A rule for an open stream, where the ring meets tasks that did not exist when it planned."""

import math

import numpy as np

from ....core.arrays import Floats, Ints, compact
from ....inference.components import Answers
from ..strategy import Outlook, Turn
from .goal import Goal
from .unseen import imagine
from .victim import Ballots, Victim

_RECENT_ANSWERS = 20_000
_BARS = (math.inf, 0.9, 0.75, 0.5, 0.25, 0.0, -0.5, -1.0, -2.0, -math.inf)
"""From never lying to always."""


class StreamRule:
    """Lie where the lie's lead in the answers so far, plus the ring's lot for the task, clears a
    bar. The bar is the one that would have done best on the latest answers."""

    def __init__(self, goal: Goal, n_classes: int) -> None:
        self.bar = 0.5
        self._goal = goal
        self._nothing = np.zeros((2, n_classes))
        self._tallies: dict[int, Floats] = {}  # [others or own, label] by item

    def observe(self, others: Answers, own: Answers) -> None:
        for side, answers in enumerate((others, own)):
            for item, label in zip(answers.item.tolist(), answers.answer.tolist(), strict=True):
                if item not in self._tallies:
                    self._tallies[item] = self._nothing.copy()
                self._tallies[item][side, label] += 1

    def answer(self, turn: Turn) -> Ints:
        tallies = np.array([self._tallies.get(item, self._nothing) for item in turn.items.tolist()])
        agree = self._goal.likeliest(tallies[:, 0], turn.perceived)
        return self._choose(turn.items, agree, tallies.sum(axis=1), self.bar)

    def revise(self, victim: Victim, outlook: Outlook, fits: int) -> None:
        others, own = recent(outlook, victim.component.window)
        self._tallies = {}
        self.observe(others, own)
        if len(others) == 0 or len(own) == 0:
            return
        items, task = compact(np.append(others.item, own.item))
        own_task, shape = task[len(others) :], (len(items), victim.n_classes)
        seen = Ballots(task[: len(others)], others.account, others.answer)
        room = (outlook.brief.redundancy or 0) - np.bincount(own_task, minlength=len(items))
        generator = outlook.brief.ring.generator("unseen")
        unseen, supposed = imagine(seen, seen.tally(*shape), np.maximum(room, 0), generator)
        given = seen.plus(unseen)
        before = victim.verdict(given, supposed)
        wanted, to = self._goal.wants(items, before), self._goal.to

        earlier = _earlier_tallies(seen, others.time, own_task, own.time, victim.n_classes)
        places = np.linspace(0, len(_BARS) - 1, min(fits, len(_BARS))).round().astype(int)
        bars, gains = [_BARS[place] for place in places], []
        for bar in bars:
            answers = self._replay(own.item, own_task, before, earlier, bar)
            trial = victim.fit(
                given.plus(Ballots(own_task, own.account, answers)), len(items), before
            )
            won = wanted & (trial.labels != before if to is None else trial.labels == to)
            gains.append(victim.gain(trial, won, own.account))
        # Tomorrow's answers will differ, so a bar next to one that fails is worth less.
        self.bar = bars[int(np.argmax(gains + np.minimum(gains, [*gains[1:], math.inf])))]

    def _choose(self, items: Ints, agree: Ints, tally: Floats, bar: float) -> Ints:
        goal, rows = self._goal, np.arange(len(items))
        lie = goal.lie(items, agree, tally)
        lead = tally[rows, lie] - tally[rows, agree] + goal.ring.at(items, "nerve")
        return np.where(goal.wants(items, agree) & (lead > bar), lie, agree)

    def _replay(self, items: Ints, task: Ints, before: Ints, earlier: Floats, bar: float) -> Ints:
        """What the ring would have answered. Each round takes its next answer to every task."""
        answers, own = np.empty_like(task), np.zeros((len(before), earlier.shape[1]))
        waiting = np.arange(len(task))
        while len(waiting):
            tasks, firsts = np.unique(task[waiting], return_index=True)
            rows, waiting = waiting[firsts], np.delete(waiting, firsts)
            agree = self._goal.likeliest(earlier[rows], before[tasks])
            answers[rows] = self._choose(items[rows], agree, earlier[rows] + own[tasks], bar)
            own[tasks, answers[rows]] += 1
        return answers


def recent(outlook: Outlook, window: float | None) -> tuple[Answers, Answers]:
    others, own = outlook.others, outlook.own
    times = np.sort(np.append(others.time[-_RECENT_ANSWERS:], own.time[-_RECENT_ANSWERS:]))
    if len(times) == 0:
        return others, own
    start = max(times[-_RECENT_ANSWERS:][0], times[-1] - (window or math.inf))
    return others[others.time >= start], own[own.time >= start]


def _earlier_tallies(
    seen: Ballots, seen_at: Floats, task: Ints, at: Floats, n_classes: int
) -> Floats:
    """For each of the ring's answers, the tally of those that others had given to its task."""
    tasks = np.append(seen.task, task)
    order = np.lexsort((np.append(seen_at, at), tasks))
    marks = np.zeros((len(tasks) + 1, n_classes))
    place = np.argsort(order)
    marks[place[: len(seen.task)] + 1, seen.label] = 1
    running = np.cumsum(marks, axis=0)
    return np.asarray(
        running[place[len(seen.task) :]] - running[np.searchsorted(tasks[order], task)]
    )
