"""Two camps of workers, each with its own view of every task.

A worker belongs to one camp, and either reports a view or guesses with a bias of their own. A table
says how often each pair of views occurs. Nothing here says which view is the truth. The fit is
belief propagation, so every answer is predicted from the others alone.
"""

from copy import copy
from typing import Literal, Self

import numpy as np
from scipy import special

from ....core.arrays import Floats
from ..votes import Votes

Leaning = Literal["fixed", "free", "tied"]

_IMAGINED = 4.0
"""Answers like the camp's average that each worker is credited with."""

_MOST_NATS = 500.0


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
        self._cell = votes.label * votes.n_tasks + votes.task
        self._habit = votes.label * votes.n_workers + votes.worker
        self._given = np.bincount(self._habit, minlength=n * votes.n_workers).reshape(n, -1)
        self._answered = self._given.sum(axis=0)
        self._per_answer = 1 / (self._answered - 1 + _IMAGINED)[votes.worker]
        self._in_1 = membership[votes.worker]
        self._reported = (np.full(len(votes.task), 0.6),) * 2

    def run(self, steps: int, leaning: Leaning = "fixed") -> Self:
        """The camps' leanings stay as they are, are learned, or are learned as one."""
        for _ in range(steps):
            self._step(leaning)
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
        return float(np.log(self._predicted).sum())

    def _step(self, leaning: Leaning) -> None:
        in_0, in_1 = 1 - self._in_1, self._in_1
        (report_0, guess_0), (report_1, guess_1) = self._habits(0), self._habits(1)
        guess = in_0 * guess_0 + in_1 * guess_1
        from_0, from_1 = in_0 * report_0, in_1 * report_1
        of_view_1 = self.leaning[0] * from_0 + self.leaning[1] * from_1
        of_view_0 = from_0 + from_1 - of_view_1
        is_both, is_0, is_1 = self._update_views(of_view_0 / guess, of_view_1 / guess)

        report_0 *= is_both + is_0 + self.leaning[0] * (is_1 - is_0)
        report_1 *= is_both + is_0 + self.leaning[1] * (is_1 - is_0)
        if_in_0, if_in_1 = report_0 + guess_0, report_1 + guess_1
        self._reported = report_0 / if_in_0, report_1 / if_in_1
        self._predicted = in_0 * if_in_0 + in_1 * if_in_1
        if leaning != "fixed":
            reports = from_0 / self._predicted, from_1 / self._predicted
            took = np.array([[report @ is_0, report @ is_1] for report in reports])
            took = took * np.column_stack([1 - self.leaning, self.leaning]) + 0.5
            if leaning == "tied":
                took[:] = took.sum(axis=0)
            self.leaning = took[:, 1] / took.sum(axis=1)
        self._update_membership(np.log(if_in_1 / if_in_0))

    def _habits(self, camp: int) -> tuple[Floats, Floats]:
        """For each answer, its worker's chances of reporting a view and of guessing this label."""
        reported = self._reported[camp]
        counts = np.bincount(self._habit, reported, self._given.size).reshape(self._given.shape)
        reports, guesses = counts.sum(axis=0), self._given - counts
        say = (self.membership if camp else 1 - self.membership) / (self._answered + _IMAGINED)
        usual_reports, usual_guesses = reports @ say + 0.1, guesses @ say + 0.1 / len(guesses)
        scale = _IMAGINED / (usual_reports + usual_guesses.sum())
        reports += scale * usual_reports
        guesses += scale * usual_guesses[:, np.newaxis]
        return (
            (reports[self.votes.worker] - reported) * self._per_answer,
            (guesses.take(self._habit) - 1 + reported) * self._per_answer,
        )

    def _update_views(self, odds_0: Floats, odds_1: Floats) -> tuple[Floats, Floats, Floats]:
        """Takes each answer's odds of being a report of either view against being a guess. Returns
        the probabilities, from the other answers, that it equals both views, view 0 or view 1."""
        n, n_tasks = self.votes.n_classes, self.votes.n_tasks
        lift_0, lift_1 = 1 + odds_0, 1 + odds_1
        lift_both = lift_0 + odds_1
        log_0, log_1, log_both = (
            np.bincount(self._cell, np.log(lift), n * n_tasks).reshape(n, n_tasks)
            for lift in (lift_0, lift_1, lift_both)
        )
        top_0, top_1 = log_0.max(axis=0), log_1.max(axis=0)
        # Hundreds of answers to one task would underflow, and are as decisive when scaled down.
        cooling = _MOST_NATS / np.maximum(top_0 + top_1, _MOST_NATS)
        support_0, support_1, support_both = (
            np.exp(logs * cooling)
            for logs in (log_0 - top_0, log_1 - top_1, log_both - top_0 - top_1)
        )
        disputes = self._pairs * (1 - np.eye(n))
        both = support_both * np.diag(self._pairs)[:, np.newaxis]
        only_0, only_1 = support_0 * (disputes @ support_1), support_1 * (disputes.T @ support_0)
        scale = 1 / (both + only_0).sum(axis=0)
        both, only_0, only_1 = both * scale, only_0 * scale, only_1 * scale
        counts = disputes * ((support_0 * scale) @ support_1.T) + np.diag(both.sum(axis=1))
        self._pairs = (counts + 1 / n**2) / (n_tasks + 1)
        self.views = both + only_0, both + only_1
        self.disputed = only_0.sum(axis=0)

        is_neither = np.maximum(1 - both - only_0 - only_1, 0).take(self._cell)
        is_both = both.take(self._cell) / lift_both
        is_0, is_1 = only_0.take(self._cell) / lift_0, only_1.take(self._cell) / lift_1
        scale = 1 / (is_neither + is_both + is_0 + is_1)
        return is_both * scale, is_0 * scale, is_1 * scale

    def _update_membership(self, evidence: Floats) -> None:
        votes = self.votes
        share = (self.membership.sum() + 1) / (votes.n_workers + 2)
        logs = np.bincount(votes.worker, evidence, votes.n_workers) + special.logit(share)
        self.membership = special.expit(logs)
        self._in_1 = 1 / (1 + np.exp(np.minimum(evidence - logs[votes.worker], _MOST_NATS)))
