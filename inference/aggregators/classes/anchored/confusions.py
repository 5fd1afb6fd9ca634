"""Independent workers: Dawid-Skene with priors that are learned from the crowd.

A worker either tries or only guesses. The confusion matrix of one who tries shrinks towards the
crowd's, scaled to that worker's accuracy, and the accuracy shrinks towards the crowd's. The
evidence decides how far. Each answer is judged by counts that leave it out (collapsed variational
Bayes), so a worker with two answers cannot vouch for them.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from .....core.arrays import Bools, Floats, Ints, compact, sums
from ..votes import Votes
from .precision import NEGLIGIBLE, Reals, look_up

_SHORTLIST = 10
"""The most classes that stay in the running for one task, so that many classes cost no more."""

_STRENGTHS = 2.0 ** np.arange(1, 9)
_MAX_STEPS = 40
_SETTLED = 1e-3
_LEAST_TRUST = 1e-13


class Fit(NamedTuple):
    probabilities: Floats
    """[task, label]. Known labels teach the model, but do not count towards their own task."""
    predicted: Floats
    """The probability of each answer, given all the others."""


def fit_confusions(votes: Votes, start: Floats, trust: Floats, steps: int = _MAX_STEPS) -> Fit:
    """`trust` weighs each worker's answers."""
    part, workers, rows = among(votes, trust >= min(_LEAST_TRUST, trust.max()))
    usual = np.bincount(votes.label)[part.label] / len(votes.label)
    model = _Model(part, start, trust[workers], usual, ~votes.comparable)
    for step in range(steps):
        retune = step < 4 or step % 3 == 0
        if model.step(retune=retune) < _SETTLED and step >= 3:
            break
    probabilities = np.zeros_like(start)
    np.put_along_axis(probabilities, model.classes.T, model.posterior.T, axis=1)
    predicted = np.full(len(rows), 1 / votes.n_classes)
    predicted[rows] = model.predict(model.likelihood)
    return Fit(probabilities, predicted)


def among(votes: Votes, chosen: Bools) -> tuple[Votes, Ints, Bools]:
    """The answers of the chosen workers, which workers those are, and which rows."""
    rows = chosen[votes.worker]
    workers, worker = compact(votes.worker[rows])
    part = replace(
        votes, task=votes.task[rows], worker=worker, label=votes.label[rows], n_workers=len(workers)
    )
    return part, workers, rows


class _Model:
    """Arrays of two dimensions are [place on the shortlist, task or answer]. A row is a worker and
    a true class, and a cell is a row and a given label; only those that can occur are kept."""

    likelihood: Reals
    messages: Reals

    def __init__(
        self,
        votes: Votes,
        start: Floats,
        trust: Floats,
        usual: Floats,
        alone: Bools,
    ) -> None:
        """`usual` is the share of each answer's label among all answers. A task is `alone` if
        it has one answer and no known label. It teaches nothing, or one class would take over."""
        self.votes, n = votes, votes.n_classes
        self.trust = trust
        self.weight = look_up(trust, votes.worker)
        if n <= _SHORTLIST:
            self.classes = np.repeat(np.arange(n)[:, np.newaxis], votes.n_tasks, axis=1)
        else:
            rank = -votes.with_known(start + 1e-9 * votes.tally())
            self.classes = np.argpartition(rank, _SHORTLIST)[:, :_SHORTLIST].T.copy()
        self.posterior = np.take_along_axis(start.T, self.classes, axis=0) + 1e-12
        self.posterior /= self.posterior.sum(axis=0)
        self.alone = np.flatnonzero(alone)
        self.as_given = self.posterior[:, alone]
        self.teaches = look_up(np.where(alone, 0.0, 1.0), votes.task)
        self.taught = np.flatnonzero(votes.known >= 0)
        self.lessons = self.classes[:, self.taught] == votes.known[self.taught]

        truth = self.classes.take(votes.task, axis=1)
        rows, row = compact((votes.worker * n + truth).ravel())
        cells, cell = compact((row.reshape(truth.shape) * n + votes.label).ravel())
        self.cell = cell.reshape(truth.shape)
        self.is_right = (truth == votes.label).astype(np.float32)
        self.row_worker = rows // n
        self.cell_row, label = np.divmod(cells, n)
        self.cell_worker, self.cell_truth = np.divmod(rows[self.cell_row], n)
        self.cell_pair, self.cell_is_right = self.cell_truth * n + label, self.cell_truth == label

        _, habit = compact(votes.worker * n + votes.label)
        guessed = (np.bincount(habit)[habit] - 1 + 2 * usual) / (votes.workload[votes.worker] + 1)
        self.if_guessing = guessed.astype(np.float32)
        self.trying = np.ones(votes.n_workers)
        self.share_trying = 0.8
        self.skill_strength = self.row_strength = 0.0

    def step(self, *, retune: bool) -> float:
        """Returns how far the probabilities moved, on average."""
        votes = self.votes
        belief = self.posterior.copy()
        belief[:, self.taught] = self.lessons
        belief[:, self.alone] = self.as_given
        own = self._of_task(belief) * (self.weight * self.teaches)
        if_trying = self._if_trying(own, retune=retune)
        trying = look_up(self.trying, votes.worker)
        self.likelihood = trying * if_trying + (1 - trying) * self.if_guessing

        prior = np.bincount(self.classes.ravel(), belief.ravel(), votes.n_classes) + 1
        self.messages = np.log(self.likelihood) * self.weight
        logs = np.stack([np.bincount(votes.task, row, votes.n_tasks) for row in self.messages])
        logs += np.log(prior[self.classes] - belief)
        earlier, self.posterior = self.posterior, special.softmax(logs, axis=0)
        if retune:
            gains = np.log(self.predict(if_trying) / self.if_guessing) * self.teaches
            gain = np.bincount(votes.worker, gains)
            for _ in range(3):
                self.trying = special.expit(gain + special.logit(self.share_trying))
                self.share_trying = (self.trying @ self.trust + 4) / (self.trust.sum() + 5)
        return float(np.abs(self.posterior - earlier).sum() / votes.n_tasks)

    def predict(self, likelihood: Reals) -> Reals:
        """Each answer's probability, with its own part taken out of its task's posterior."""
        without = self._of_task(self.posterior) * np.exp(-self.messages)
        return np.asarray((without * likelihood).sum(axis=0) / without.sum(axis=0))

    def _of_task(self, probabilities: Floats) -> Reals:
        return look_up(probabilities + NEGLIGIBLE, self.votes.task, axis=1)

    def _if_trying(self, own: Reals, *, retune: bool) -> Reals:
        """The likelihood of each answer. `own` is what the answer itself adds to the counts."""
        votes = self.votes
        cells = sums(self.cell.ravel(), own.ravel())
        rows = sums(self.cell_row, cells)
        cell_trying = self.trying[self.cell_worker]
        accuracy, ease, mistakes = self._crowd(cells * cell_trying)

        right = sums(self.cell_worker, cells * self.cell_is_right)
        wrong = sums(self.cell_worker, cells * ~self.cell_is_right)
        if retune:
            self.skill_strength = _strength(
                _log_rising(right, accuracy, self.trying)
                + _log_rising(wrong, 1 - accuracy, self.trying)
                - _log_rising(right + wrong, 1.0, self.trying)
            )
        right += self.skill_strength * accuracy
        wrong += self.skill_strength * (1 - accuracy)
        if retune:
            odds = (right / wrong)[self.cell_worker] * ease
            expected = np.where(self.cell_is_right, odds, mistakes) / (1 + odds)
            self.row_strength = _strength(
                _log_rising(cells, expected, cell_trying)
                - _log_rising(rows, 1.0, self.trying[self.row_worker])
            )

        own_right = own * self.is_right
        skill = look_up(right, votes.worker) - own_right.sum(axis=0)
        # The margin keeps the difference above 0 in single precision.
        skill /= np.maximum(look_up(wrong, votes.worker) - (own - own_right).sum(axis=0), 1e-7)
        odds = skill * look_up(ease, self.cell)
        if_wrong = look_up(mistakes * ~self.cell_is_right, self.cell)
        expected = (odds * self.is_right + if_wrong) / (1 + odds)
        return np.asarray(
            (look_up(cells, self.cell) - own + self.row_strength * expected)
            / (look_up((rows + self.row_strength)[self.cell_row], self.cell) - own)
        )

    def _crowd(self, cells: Floats) -> tuple[float, Floats, Floats]:
        """The crowd's accuracy; and for each cell, the factor that its class puts on the odds of
        being right, and its label's share of the mistakes on that class."""
        n = self.votes.n_classes
        counts = np.bincount(self.cell_pair, cells, n * n).reshape(n, n)
        right, answered = np.diag(counts), counts.sum(axis=1)
        accuracy = (right.sum() + 1) / (answered.sum() + 2)
        by_class = (right + 2 * accuracy) / (answered + 2)
        # Only half of a class's ease is taken on trust. With all of it, a rare class drifts into
        # a label for "workers disagree".
        ease = np.exp((special.logit(by_class) - special.logit(accuracy)) / 2)
        mistakes = (counts.take(self.cell_pair) + 1) / (answered - right + n - 1)[self.cell_truth]
        return accuracy, ease[self.cell_truth], mistakes


def _log_rising(counts: Floats, means: Floats | float, weights: Floats) -> Floats:
    """For each strength, these counts' terms in the log evidence of a Dirichlet prior."""
    seen = (counts > 1e-2) & (weights > NEGLIGIBLE)
    means, counts, weights = np.broadcast_to(means, counts.shape)[seen], counts[seen], weights[seen]
    return np.array(
        [
            (special.gammaln(counts + imagined) - special.gammaln(imagined)) @ weights
            for imagined in (strength * means for strength in _STRENGTHS)
        ]
    )


def _strength(evidence: Floats) -> float:
    """How many imagined answers a prior is worth."""
    return float(_STRENGTHS @ special.softmax(evidence))
