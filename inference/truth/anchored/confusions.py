"""Independent workers: Dawid-Skene with priors that are learned from the crowd.

A worker's confusion matrix shrinks towards the crowd's, scaled to that worker's accuracy, and the
accuracy shrinks towards the crowd's. The evidence decides how far. Each answer is judged by counts
that leave it out (collapsed variational Bayes), so a worker with two answers cannot vouch for them.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from ....core.arrays import Floats, compact
from ..votes import Votes

SHORTLIST = 10
"""The most classes that stay in the running for one task, so that many classes cost no more."""

_STRENGTHS = 2.0 ** np.arange(1, 9)
_MAX_STEPS = 40
_SETTLED = 3e-4


class Fit(NamedTuple):
    probabilities: Floats
    """[task, label], from the task's answers and not from its own known label."""
    predicted: Floats
    """The probability of each answer, given all the others."""


def fit_confusions(votes: Votes, start: Floats, trust: Floats) -> Fit:
    """`trust` weighs each worker's answers."""
    model = _Model(votes, start, trust)
    for step in range(_MAX_STEPS):
        if model.step(retune=step < 3 or step % 4 == 0) < _SETTLED and step >= 3:
            break
    probabilities = np.zeros_like(start)
    np.put_along_axis(probabilities, model.classes.T, model.posterior.T, axis=1)
    return Fit(probabilities, model.predicted())


class _Model:
    """Arrays are [place on the shortlist, task or answer]."""

    def __init__(self, votes: Votes, start: Floats, trust: Floats) -> None:
        self.votes, n = votes, votes.n_classes
        self.weight = trust[votes.worker]
        self.taught = np.flatnonzero(votes.known >= 0)
        if n <= SHORTLIST:
            self.classes = np.repeat(np.arange(n)[:, np.newaxis], votes.n_tasks, axis=1)
        else:
            rank = start + (votes.known[:, np.newaxis] == np.arange(n))
            self.classes = np.argpartition(-rank, SHORTLIST, axis=1)[:, :SHORTLIST].T.copy()
        self.lessons = self.classes[:, self.taught] == votes.known[self.taught]
        self.posterior = np.take_along_axis(start.T, self.classes, axis=0) + 1e-12
        self.posterior /= self.posterior.sum(axis=0)

        self.truth = self.classes.take(votes.task, axis=1)
        self.is_right = self.truth == votes.label
        self.pair = self.truth * n + votes.label
        rows, row = compact((votes.worker * n + self.truth).ravel())
        cells, cell = compact((row.reshape(self.truth.shape) * n + votes.label).ravel())
        self.row, self.cell = row.reshape(self.truth.shape), cell.reshape(self.truth.shape)
        self.row_worker, self.row_truth = np.divmod(rows, n)
        self.cell_row, self.cell_label = np.divmod(cells, n)
        self.answered = np.bincount(votes.worker, self.weight, votes.n_workers)
        self.skill_strength = self.row_strength = 0.0

    def step(self, *, retune: bool) -> float:
        """Returns how far the probabilities moved, on average."""
        votes, n = self.votes, self.votes.n_classes
        belief = self.posterior.copy()
        belief[:, self.taught] = self.lessons
        own = belief.take(votes.task, axis=1) * self.weight
        cells = np.bincount(self.cell.ravel(), own.ravel())
        rows = np.bincount(self.cell_row, cells)
        cell_truth = self.row_truth[self.cell_row]
        on_diagonal = cell_truth == self.cell_label

        crowd = np.bincount(cell_truth * n + self.cell_label, cells, n * n).reshape(n, n)
        accuracy = (np.trace(crowd) + 1) / (crowd.sum() + 2)
        class_accuracy = (np.diag(crowd) + 2 * accuracy) / (crowd.sum(axis=1) + 2)
        # Only half of a class's ease, in log odds, is taken on trust. With all of it, a rare class
        # drifts into a label for "workers disagree".
        ease = np.sqrt(_odds(class_accuracy) / _odds(accuracy))
        mistakes = (crowd + 1) * (1 - np.eye(n))
        mistakes /= mistakes.sum(axis=1, keepdims=True)

        right = np.bincount(self.row_worker[self.cell_row], cells * on_diagonal, votes.n_workers)
        wrong = np.maximum(self.answered - right, 0)
        if retune:
            means = np.repeat([accuracy, 1 - accuracy], votes.n_workers)
            self.skill_strength = _strength(np.append(right, wrong), means, self.answered)
        right += self.skill_strength * accuracy
        wrong += self.skill_strength * (1 - accuracy)
        if retune:
            odds = (right / wrong)[self.row_worker] * ease[self.row_truth]
            odds = odds[self.cell_row]
            means = np.where(on_diagonal, odds, mistakes[cell_truth, self.cell_label]) / (1 + odds)
            self.row_strength = _strength(cells, means, rows)

        own_right = (own * self.is_right).sum(axis=0)
        skill = (right[votes.worker] - own_right) / (wrong[votes.worker] - self.weight + own_right)
        odds = skill * ease[self.truth]
        expected = np.where(self.is_right, odds, mistakes.take(self.pair)) / (1 + odds)
        self.likelihood = (cells[self.cell] - own + self.row_strength * expected) / (
            rows[self.row] - own + self.row_strength
        )

        prior = np.bincount(self.classes.ravel(), belief.ravel(), n) + 1
        messages = np.log(self.likelihood) * self.weight
        logs = np.stack([np.bincount(votes.task, row, votes.n_tasks) for row in messages])
        logs += np.log(prior[self.classes] - belief)
        earlier, self.posterior = self.posterior, np.exp(logs - logs.max(axis=0))
        self.posterior /= self.posterior.sum(axis=0)
        return float(np.abs(self.posterior - earlier).sum() / votes.n_tasks)

    def predicted(self) -> Floats:
        without = self.posterior.take(self.votes.task, axis=1) / self.likelihood**self.weight
        return np.asarray((without * self.likelihood).sum(axis=0) / without.sum(axis=0))


def _odds(chance: Floats) -> Floats:
    return chance / (1 - chance)


def _strength(counts: Floats, means: Floats, totals: Floats) -> float:
    """The number of imagined answers under which these counts have the most evidence."""
    strengths = _STRENGTHS[:, np.newaxis]
    seen = counts > 1e-3
    imagined = strengths * means[seen]
    evidence = (special.gammaln(counts[seen] + imagined) - special.gammaln(imagined)).sum(axis=1)
    totals = totals[totals > 1e-3]
    evidence -= (special.gammaln(totals + strengths) - special.gammaln(strengths)).sum(axis=1)
    return float(_STRENGTHS @ special.softmax(evidence))
