"""Two camps of workers, each with its own view of every task.

A worker belongs to one camp, and either reports a view or guesses with a bias of their own. A table
says how often each pair of views occurs. Nothing here says which view is the truth. The fit is
belief propagation, so every answer is predicted from the others alone.

A name that ends in 0 or 1 belongs to that camp or view. The loops multiply where the formulas add
logarithms, and take the logarithm of a product only when it nears the end of a float's range.
"""

import math
from copy import copy
from typing import Literal, Self

import numpy as np

from .....core.arrays import Floats, Ints, Places, sums
from .....core.compiled import compiled
from ..votes import Votes

Leaning = Literal["fixed", "free", "tied"]

_IMAGINED = 4.0
"""Answers like the camp's average that each worker is credited with."""

_SETTLED = 2e-4
"""Nats an answer. A step that changes the score by less is the last."""

_HUGE, _TINY, _MOST_NATS = 1e100, 1e-100, 500.0


class Camps:
    views: Floats
    """[camp, class, task]: the probabilities of each view."""
    disputed: Floats
    """For each task, the probability that the views differ."""

    def __init__(self, votes: Votes, membership: Floats) -> None:
        self.votes, n = votes, votes.n_classes
        self.membership = membership
        """For each worker, the probability of being in camp 1."""
        self.leaning = np.array([0.02, 0.98])
        """For each camp, the share of its reports that are of view 1."""
        self._pairs = (np.eye(n) + 1 / n) / (2 * n)
        habit, cell = votes.worker * n + votes.label, votes.label * votes.n_tasks + votes.task
        self._worker, self._habit, self._cell = np.array([votes.worker, habit, cell], np.uint32)
        self._scale = float(votes.workload @ np.log(votes.workload - 1 + _IMAGINED))
        self._in_1 = membership[votes.worker]
        self._guessed = np.full((2, len(habit)), 0.4)
        """[camp, answer]: the probability that it is a guess, if its worker is in that camp."""
        self._guesses: Floats = np.outer(sums(habit, self._guessed[0], n * votes.n_workers), [1, 1])

    def run(self, steps: int, leaning: Leaning = "fixed") -> Self:
        """The camps' leanings stay as they are, are learned, or are learned as one."""
        score = None if leaning == "fixed" else self.score
        for _ in range(steps):
            self._step(leaning)
            if score is not None:
                before, score = score, self.score
                if abs(score - before) < _SETTLED * len(self.votes.task):
                    break
        return self

    def without_loyalty(self, steps: int) -> Self:
        """The innocent account: some tasks are ambiguous, and anyone may take either view."""
        rival = copy(self)
        rival._in_1, rival._guessed = self._in_1.copy(), self._guessed.copy()
        share = self._in_1.mean()
        rival.leaning = np.full(2, self.leaning @ [1 - share, share])
        return rival.run(steps, "tied")

    @property
    def score(self) -> float:
        """The log probability of each answer given all the others, summed."""
        return _log_product(self._predicted) - self._scale

    def _step(self, leaning: Leaning) -> None:
        votes = self.votes
        reports, guesses = _habits(self._guesses, votes.workload, self.membership)
        support, chances = _support(
            self._worker, self._habit, self._cell, self._in_1, self._guessed, reports, guesses,
            self.leaning, votes.n_tasks,
        )  # fmt: skip
        tables, self.views, self.disputed, self._pairs = _views(support, self._pairs)
        self._predicted, odds, took = _explain(
            self._cell, self._in_1, self._guessed, chances, tables, self.leaning
        )
        self._guesses, self.membership = _members(
            self._worker, self._habit, self._in_1, self._guessed, odds, self.membership,
            len(guesses),
        )  # fmt: skip
        if leaning != "fixed":
            took = took * np.array([1 - self.leaning, self.leaning]).T + 0.5
            if leaning == "tied":
                took[:] = took.sum(axis=0)
            self.leaning = took[:, 1] / took.sum(axis=1)


@compiled
def _habits(guessed: Floats, workload: Ints, membership: Floats) -> tuple[Floats, Floats]:
    """How often each worker has reported a view, less one, and [worker and label] how often it has
    guessed each label. Both have a column for each camp, and include the imagined answers."""
    n_workers = len(workload)
    n = len(guessed) // n_workers
    reports, guesses, usual = np.empty((n_workers, 2)), guessed.copy(), np.empty(n)
    for camp in range(2):
        usual[:], usual_reports = 0.1 / n, 0.1
        for worker in range(n_workers):
            inside = membership[worker] if camp else 1 - membership[worker]
            weight, reported = inside / (workload[worker] + _IMAGINED), float(workload[worker])
            for label in range(n):
                reported -= guessed[worker * n + label, camp]
                usual[label] += weight * guessed[worker * n + label, camp]
            reports[worker, camp] = reported - 1
            usual_reports += weight * reported
        scale = _IMAGINED / (usual_reports + usual.sum())
        for worker in range(n_workers):
            reports[worker, camp] += scale * usual_reports
            for label in range(n):
                guesses[worker * n + label, camp] += scale * usual[label]
    return reports, guesses


@compiled
def _support(
    worker: Places, habit: Places, cell: Places, in_1: Floats, guessed: Floats,
    reports: Floats, guesses: Floats, leaning: Floats, n_tasks: int,
) -> tuple[Floats, Floats]:  # fmt: skip
    """[view 0, view 1 or both, class, task]: how much likelier a task's answers are if that class
    is the view, than if all of them are guesses. Then, for each answer, its worker's chances of
    reporting a view in either camp, and of guessing its label in either."""
    n, chances = len(guesses) // len(reports), np.empty((4, len(cell)))
    support, logs = np.ones((3, n * n_tasks)), np.zeros((3, n * n_tasks))
    is_crowded, leaning_0, leaning_1 = np.zeros(n_tasks, np.bool_), leaning[0], leaning[1]
    for row in range(len(cell)):
        at, inside_0, inside_1 = cell[row], 1 - in_1[row], in_1[row]
        chances[0, row] = report_0 = reports[worker[row], 0] + guessed[0, row]
        chances[1, row] = report_1 = reports[worker[row], 1] + guessed[1, row]
        chances[2, row] = guess_0 = guesses[habit[row], 0] - guessed[0, row]
        chances[3, row] = guess_1 = guesses[habit[row], 1] - guessed[1, row]
        from_0, from_1 = inside_0 * report_0, inside_1 * report_1
        guess = inside_0 * guess_0 + inside_1 * guess_1
        odds, odds_1 = (from_0 + from_1) / guess, (leaning_0 * from_0 + leaning_1 * from_1) / guess
        support[0, at] *= 1 + odds - odds_1
        support[1, at] *= 1 + odds_1
        support[2, at] *= 1 + odds
        if support[2, at] > _HUGE:
            is_crowded[at % n_tasks] = True
            for view in range(3):
                logs[view, at] += math.log(support[view, at])
                support[view, at] = 1.0
    for task in range(n_tasks):
        if is_crowded[task]:
            top_0 = top_1 = 0.0
            for at in range(task, n * n_tasks, n_tasks):
                for view in range(3):
                    logs[view, at] += math.log(support[view, at])
                top_0, top_1 = max(top_0, logs[0, at]), max(top_1, logs[1, at])
            # Hundreds of answers to one task would underflow, and are as decisive when scaled down.
            scale = min(_MOST_NATS / (top_0 + top_1), 1.0)
            for at in range(task, n * n_tasks, n_tasks):
                for view, top in enumerate((top_0, top_1, top_0 + top_1)):
                    support[view, at] = math.exp(scale * (logs[view, at] - top))
    return support.reshape(3, n, n_tasks), chances


@compiled
def _views(support: Floats, pairs: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """[class and task]: the probabilities that the class is both views, view 0 alone or view 1
    alone. Then `views`, `disputed`, and how often each pair of views occurs."""
    _, n, n_tasks = support.shape
    tables, views = np.zeros((3, n, n_tasks)), np.empty((2, n, n_tasks))
    scale, disputed, counts = np.zeros(n_tasks), np.zeros(n_tasks), np.zeros((n, n))
    for one in range(n):
        for other in range(n):
            if one != other:
                prior = pairs[one, other]
                for task in range(n_tasks):
                    joint = prior * support[0, one, task] * support[1, other, task]
                    tables[1, one, task] += joint
                    tables[2, other, task] += joint
        for task in range(n_tasks):
            tables[0, one, task] = pairs[one, one] * support[2, one, task]
            scale[task] += tables[0, one, task] + tables[1, one, task]
    for task in range(n_tasks):
        scale[task] = 1 / scale[task]
    for one in range(n):
        for kind in range(3):
            for task in range(n_tasks):
                tables[kind, one, task] *= scale[task]
        for camp in range(2):
            for task in range(n_tasks):
                views[camp, one, task] = tables[0, one, task] + tables[1 + camp, one, task]
        for task in range(n_tasks):
            disputed[task] += tables[1, one, task]
        for other in range(n):
            total = 0.0
            if one == other:
                for task in range(n_tasks):
                    total += support[2, one, task] * scale[task]
            else:
                for task in range(n_tasks):
                    total += support[0, one, task] * support[1, other, task] * scale[task]
            counts[one, other] = (pairs[one, other] * total + 1 / n**2) / (n_tasks + 1)
    return tables.reshape(3, n * n_tasks), views, disputed, counts


@compiled
def _explain(
    cell: Places, in_1: Floats, guessed: Floats, chances: Floats, tables: Floats, leaning: Floats
) -> tuple[Floats, Floats, Floats]:
    """Predicts each answer from the others to its task, and updates `guessed`.

    Returns each answer's probability, how much likelier it is in camp 1 than in camp 0, and
    [camp, view] the reports of a disputed view, apart from their leaning."""
    seen, leaning_0, leaning_1 = np.empty((3, len(cell))), leaning[0], leaning[1]
    both, only_0, only_1 = seen[0], seen[1], seen[2]
    for row in range(len(cell)):  # Apart, so that the next loop can take several rows at once.
        at = cell[row]
        both[row], only_0[row], only_1[row] = tables[0, at], tables[1, at], tables[2, at]
    took_00 = took_01 = took_10 = took_11 = 0.0
    for row in range(len(cell)):
        report_0, report_1 = chances[0, row], chances[1, row]
        guess_0, guess_1 = chances[2, row], chances[3, row]
        inside_0, inside_1 = 1 - in_1[row], in_1[row]
        from_0, from_1 = inside_0 * report_0, inside_1 * report_1
        guess = inside_0 * guess_0 + inside_1 * guess_1
        of_view_1 = leaning_0 * from_0 + leaning_1 * from_1

        # The answer's own support is divided out, by multiplying the other cases with it.
        lift_both = guess + from_0 + from_1
        lift_0, lift_1 = lift_both - of_view_1, guess + of_view_1
        is_both = both[row] * guess * lift_0 * lift_1
        is_0 = only_0[row] * guess * lift_both * lift_1
        is_1 = only_1[row] * guess * lift_both * lift_0
        neither = max(1 - both[row] - only_0[row] - only_1[row], 0.0)
        total = neither * lift_both * lift_0 * lift_1 + is_both + is_0 + is_1

        if_0 = report_0 * (is_both + is_0 + leaning_0 * (is_1 - is_0)) + guess_0 * total
        if_1 = report_1 * (is_both + is_0 + leaning_1 * (is_1 - is_0)) + guess_1 * total
        either = inside_0 * if_0 + inside_1 * if_1
        guessed[0, row], guessed[1, row] = guess_0 * total / if_0, guess_1 * total / if_1
        only_0[row], only_1[row] = either / total, if_1 / if_0
        is_0, is_1 = is_0 / either, is_1 / either
        took_00, took_01 = took_00 + from_0 * is_0, took_01 + from_0 * is_1
        took_10, took_11 = took_10 + from_1 * is_0, took_11 + from_1 * is_1
    took = np.empty((2, 2))
    took[0, 0], took[0, 1], took[1, 0], took[1, 1] = took_00, took_01, took_10, took_11
    return only_0, only_1, took


@compiled
def _members(
    worker: Places, habit: Places, in_1: Floats, guessed: Floats, evidence: Floats,
    membership: Floats, n_habits: int,
) -> tuple[Floats, Floats]:  # fmt: skip
    """The sums of `guessed`, and the new membership. Updates `in_1`, which leaves out what the
    answer itself says of its worker."""
    n_workers = len(membership)
    odds, logs, sums = np.ones(n_workers), np.zeros(n_workers), np.zeros((n_habits, 2))
    for row in range(len(worker)):
        who = worker[row]
        sums[habit[row], 0] += guessed[0, row]
        sums[habit[row], 1] += guessed[1, row]
        odds[who] *= evidence[row]
        if not _TINY < odds[who] < _HUGE:
            logs[who], odds[who] = logs[who] + math.log(odds[who]), 1.0
    members, updated = membership.sum(), np.empty(n_workers)
    prior = math.log((members + 1) / (n_workers - members + 1))
    for who in range(n_workers):
        odds[who] = math.exp(min(max(logs[who] + math.log(odds[who]) + prior, -60.0), 60.0))
        updated[who] = odds[who] / (1 + odds[who])
    for row in range(len(worker)):
        in_1[row] = odds[worker[row]] / (odds[worker[row]] + evidence[row])
    return sums, updated


@compiled
def _log_product(values: Floats) -> float:
    total, product = 0.0, 1.0
    for value in values:
        product *= value
        if not _TINY < product < _HUGE:
            total, product = total + math.log(product), 1.0
    return total + math.log(product)
