"""Two camps of workers, each with its own view of every task.

A worker belongs to one camp, and either reports a view or guesses with a bias of their own. A table
says how often each pair of views occurs. Nothing here says which view is the truth. The fit is
belief propagation, so every answer is predicted from the others alone.
"""

from copy import copy
from typing import Literal, Self

import numpy as np
from scipy import special

from .....core.arrays import Floats, sums
from ..votes import Votes
from .precision import NEGLIGIBLE, Reals, look_up

Leaning = Literal["fixed", "free", "tied"]

_IMAGINED = 4.0
"""Answers like the camp's average that each worker is credited with."""

_SETTLED = 2e-4
"""Nats an answer. A step that changes the score by less is the last."""

_MOST_NATS = 500.0
_SURE = float(-np.log(NEGLIGIBLE))


class Camps:
    """A name that ends in 0 or 1 belongs to that camp or view."""

    views: tuple[Floats, Floats]
    """[class, task]: the probabilities of each view."""
    disputed: Floats
    """For each task, the probability that the views differ."""

    def __init__(self, votes: Votes, membership: Floats) -> None:
        self.votes, n = votes, votes.n_classes
        self.membership = membership
        """For each worker, the probability of being in camp 1."""
        self.leaning = np.array([0.02, 0.98])
        """For each camp, the share of its reports that are of view 1."""
        self._pairs = (np.eye(n) + 1 / n) / (2 * n)
        self._differ = 1 - np.eye(n)
        self._cell = votes.label * votes.n_tasks + votes.task
        habit = votes.label * votes.n_workers + votes.worker
        self._habit = np.array([habit, habit + n * votes.n_workers])
        self._per_answer = look_up(1 / (votes.workload - 1 + _IMAGINED), votes.worker)
        self._in_1 = look_up(membership, votes.worker)
        self._guessed: Reals = np.full((2, len(votes.task)), 0.4, np.float32)
        self._score: float | None = None

    def run(self, steps: int, leaning: Leaning = "fixed") -> Self:
        """The camps' leanings stay as they are, are learned, or are learned as one."""
        may_stop = leaning != "fixed"
        for _ in range(steps):
            before = self.score if may_stop else 0.0
            self._step(leaning)
            if may_stop and abs(self.score - before) < _SETTLED * len(self.votes.task):
                break
        return self

    def without_loyalty(self, steps: int) -> Self:
        """The innocent account: some tasks are ambiguous, and anyone may take either view."""
        rival = copy(self)
        share = self._in_1.mean()
        rival.leaning = np.full(2, self.leaning @ [1 - share, share])
        return rival.run(steps, "tied")

    @property
    def score(self) -> float:
        """The log probability of each answer given all the others, summed."""
        if self._score is None:
            self._score = float(np.log(self._predicted).sum(dtype=np.float64))
        return self._score

    def _step(self, leaning: Leaning) -> None:
        in_0, in_1 = 1 - self._in_1, self._in_1
        leaning_0, leaning_1 = self.leaning.tolist()
        reporting, guessing = self._habits()
        report_0, report_1, guess_0, guess_1 = reporting[0], reporting[1], guessing[0], guessing[1]
        guess = in_0 * guess_0 + in_1 * guess_1
        from_0, from_1 = in_0 * report_0, in_1 * report_1
        of_view_1 = leaning_0 * from_0 + leaning_1 * from_1
        of_view_0 = from_0 + from_1 - of_view_1
        is_both, is_0, is_1 = self._update_views(of_view_0 / guess, of_view_1 / guess)

        is_view_0, shift = is_both + is_0, is_1 - is_0
        if_in_0 = report_0 * (is_view_0 + leaning_0 * shift) + guess_0
        if_in_1 = report_1 * (is_view_0 + leaning_1 * shift) + guess_1
        guess_0 /= if_in_0
        guess_1 /= if_in_1
        self._guessed = guessing
        self._predicted, self._score = in_0 * if_in_0 + in_1 * if_in_1, None
        if leaning != "fixed":
            reports = from_0 / self._predicted, from_1 / self._predicted
            took = np.array([[report @ is_0, report @ is_1] for report in reports])
            took = took * np.array([1 - self.leaning, self.leaning]).T + 0.5
            if leaning == "tied":
                took[:] = took.sum(axis=0)
            self.leaning = took[:, 1] / took.sum(axis=1)
        self._update_membership(np.log(if_in_1 / if_in_0))

    def _habits(self) -> tuple[Reals, Reals]:
        """[camp, answer]: its worker's chances of reporting a view and of guessing this label."""
        votes, guessed, n = self.votes, self._guessed, self.votes.n_classes
        guesses = sums(self._habit.ravel(), guessed.ravel(), 2 * n * votes.n_workers)
        guesses = guesses.reshape(2, n, -1)
        reports = votes.workload - guesses.sum(axis=1, keepdims=True)
        weight = np.array([1 - self.membership, self.membership]) / (votes.workload + _IMAGINED)
        weight = weight[..., np.newaxis]
        usual_reports, usual_guesses = reports @ weight + 0.1, guesses @ weight + 0.1 / n
        scale = _IMAGINED / (usual_reports + usual_guesses.sum(axis=1, keepdims=True))
        reports += scale * usual_reports - 1
        # The margin keeps the difference below above 0 in single precision.
        guesses += np.maximum(scale * usual_guesses, 1e-6)
        return (
            (look_up(reports[:, 0], votes.worker, axis=1) + guessed) * self._per_answer,
            (look_up(guesses, self._habit) - guessed) * self._per_answer,
        )

    def _update_views(self, odds_0: Reals, odds_1: Reals) -> tuple[Reals, Reals, Reals]:
        """Takes each answer's odds of being a report of either view against being a guess. Returns
        the probabilities, from the other answers, that it equals both views, view 0 or view 1."""
        n, n_tasks = self.votes.n_classes, self.votes.n_tasks
        lift_0, lift_1 = 1 + odds_0, 1 + odds_1
        lift_both = lift_0 + odds_1
        lifts = lift_0, lift_1, lift_both
        logs = np.array([np.bincount(self._cell, np.log(lift), n * n_tasks) for lift in lifts])
        logs = logs.reshape(3, n, n_tasks)
        tops = logs[:2].max(axis=1, keepdims=True)
        logs[:2] -= tops
        logs[2] -= (top := tops[0] + tops[1])
        # Hundreds of answers to one task would underflow, and are as decisive when scaled down.
        logs *= _MOST_NATS / np.maximum(top, _MOST_NATS)
        supports = np.exp(logs, out=logs)
        support_0, support_1 = supports[0], supports[1]
        disputes = self._pairs * self._differ
        both = supports[2] * self._pairs.diagonal()[:, np.newaxis]
        only_0, only_1 = support_0 * (disputes @ support_1), support_1 * (disputes.T @ support_0)
        scale = 1 / (both + only_0).sum(axis=0)
        both, only_0, only_1 = both * scale, only_0 * scale, only_1 * scale
        counts = disputes * ((support_0 * scale) @ support_1.T)
        counts.flat[:: n + 1] = both.sum(axis=1)
        self._pairs = (counts + 1 / n**2) / (n_tasks + 1)
        self.views = both + only_0, both + only_1
        self.disputed = only_0.sum(axis=0)

        tables = np.array([1 - self.views[0] - only_1, both, only_0, only_1], np.float32)
        np.maximum(tables, NEGLIGIBLE, out=tables)
        is_neither, is_both, is_0, is_1 = (look_up(tables[one], self._cell) for one in range(4))
        is_both /= lift_both
        is_0 /= lift_0
        is_1 /= lift_1
        scale = 1 / (is_neither + is_both + is_0 + is_1)
        return is_both * scale, is_0 * scale, is_1 * scale

    def _update_membership(self, evidence: Reals) -> None:
        votes = self.votes
        share = (self.membership.sum() + 1) / (votes.n_workers + 2)
        logs = np.bincount(votes.worker, evidence, votes.n_workers) + special.logit(share)
        self.membership = special.expit(logs)
        against = evidence - look_up(logs, votes.worker)
        self._in_1 = 1 / (1 + np.exp(against.clip(-_SURE, _SURE, out=against)))
