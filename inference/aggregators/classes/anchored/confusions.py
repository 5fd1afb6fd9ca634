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
from .memory import remembered
from .precision import NEGLIGIBLE, Reals, look_up

_SHORTLIST = 10
"""The most classes that stay in the running for one task, so that many classes cost no more."""

_STRENGTHS = 2.0 ** np.arange(1, 9)
_LEAST_STEPS, _MAX_STEPS = 4, 40
_SETTLED = 1e-3
_LEAST_TRUST = 1e-13


class Fit(NamedTuple):
    probabilities: Floats
    """[task, label]. Known labels teach the model, but do not count towards their own task."""
    predicted: Floats
    """The probability of each answer, given all the others."""


def fit_confusions(votes: Votes, start: Floats, trust: Floats) -> Fit:
    """`trust` weighs each worker's answers."""
    return Confusions(votes, start, trust).finished()


def among(votes: Votes, chosen: Bools) -> tuple[Votes, Ints, Bools]:
    """The answers of the chosen workers, which workers those are, and which rows."""
    rows, workers = chosen[votes.worker], np.flatnonzero(chosen & (votes.workload > 0))
    if len(workers) == votes.n_workers:
        return votes, workers, rows
    worker = (np.cumsum(chosen & (votes.workload > 0)) - 1)[votes.worker[rows]]
    part = replace(
        votes, task=votes.task[rows], worker=worker, label=votes.label[rows], n_workers=len(workers)
    )
    return part, workers, rows


class _Layout:
    """A row is a worker and a true class, and a cell is a row and a given label. Only those that
    can occur are kept. `classes` is each task's shortlist."""

    def __init__(self, votes: Votes, classes: Ints) -> None:
        n, self.classes = votes.n_classes, classes
        truth = classes.take(votes.task, axis=1)
        rows, row = compact((votes.worker * n + truth).ravel())
        cells, cell = compact((row.reshape(truth.shape) * n + votes.label).ravel())
        self.cell = cell.reshape(truth.shape)
        self.is_right = (truth == votes.label).astype(np.float32)
        self.row_worker = rows // n
        self.cell_row, label = np.divmod(cells, n)
        self.cell_worker, self.cell_truth = np.divmod(rows[self.cell_row], n)
        self.cell_pair, self.cell_is_right = self.cell_truth * n + label, self.cell_truth == label
        _, habit = compact(votes.worker * n + votes.label)
        self.alike = np.bincount(habit)[habit] - 1
        """For each answer, how many of its worker's others have the same label."""


@remembered
def _with_every_class(votes: Votes) -> _Layout:
    return _Layout(votes, np.arange(votes.n_classes)[:, np.newaxis].repeat(votes.n_tasks, axis=1))


class Confusions:
    """A fit that can be looked at early, and then finished.

    Arrays of two dimensions are [place on the shortlist, task or answer]."""

    likelihood: Reals
    messages: Reals
    if_trying: Reals

    def __init__(self, whole: Votes, start: Floats, trust: Floats) -> None:
        votes, workers, self.rows = among(whole, trust >= min(_LEAST_TRUST, trust.max()))
        self.votes, self.trust = votes, trust[workers]
        self.weight = look_up(self.trust, votes.worker)
        if votes.n_classes <= _SHORTLIST:
            self.layout = _with_every_class(votes)
        else:
            rank = -votes.with_known(start + 1e-9 * votes.tally())
            self.layout = _Layout(votes, np.argpartition(rank, _SHORTLIST)[:, :_SHORTLIST].T.copy())
        self.classes = self.layout.classes
        self.posterior = np.take_along_axis(start.T, self.classes, axis=0) + 1e-12
        self.posterior /= self.posterior.sum(axis=0)
        # A task with one answer and no known label teaches nothing, or one class would take over.
        self.alone = np.flatnonzero(~whole.comparable)
        self.as_given = self.posterior[:, self.alone]
        self.teaches = look_up(np.where(whole.comparable, 1.0, 0.0), votes.task)
        self.taught = np.flatnonzero(votes.known >= 0)
        self.lessons = self.classes[:, self.taught] == votes.known[self.taught]

        usual = (np.bincount(whole.label) / len(whole.label))[votes.label]
        guessed = (self.layout.alike + 2 * usual) / (votes.workload + 1)[votes.worker]
        self.if_guessing = guessed.astype(np.float32)
        self.trying = np.ones(votes.n_workers)
        self.share_trying = 0.8
        self.skill_strength = self.row_strength = 0.0
        self.steps, self.moved = 0, np.inf

    def after(self, steps: int) -> Floats:
        """[task, label]: the probabilities after so many steps in all, or once they settle."""
        while self.steps < steps and (self.steps < _LEAST_STEPS or self.moved >= _SETTLED):
            self._step()
        probabilities = np.zeros((self.votes.n_tasks, self.votes.n_classes))
        np.put_along_axis(probabilities, self.classes.T, self.posterior.T, axis=1)
        return probabilities

    def finished(self) -> Fit:
        probabilities = self.after(_MAX_STEPS)
        predicted = np.full(len(self.rows), 1 / self.votes.n_classes)
        predicted[self.rows] = self._predict(self.likelihood)
        return Fit(probabilities, predicted)

    def _step(self) -> None:
        votes = self.votes
        if self.steps and _retunes(self.steps - 1):
            self._update_trying()
        belief = self.posterior.copy()
        belief[:, self.taught] = self.lessons
        belief[:, self.alone] = self.as_given
        own = self._of_task(belief) * (self.weight * self.teaches)
        self.if_trying = self._if_trying(own, retune=_retunes(self.steps))
        trying = look_up(self.trying, votes.worker)
        self.likelihood = trying * self.if_trying + (1 - trying) * self.if_guessing

        prior = np.bincount(self.classes.ravel(), belief.ravel(), votes.n_classes) + 1
        self.messages = np.log(self.likelihood) * self.weight
        logs = np.array([sums(votes.task, row, votes.n_tasks) for row in self.messages])
        logs += np.log(prior[self.classes] - belief)
        earlier, self.posterior = self.posterior, _softmax(logs)
        self.moved = float(np.abs(self.posterior - earlier).sum() / votes.n_tasks)
        self.steps += 1

    def _update_trying(self) -> None:
        gains = np.log(self._predict(self.if_trying) / self.if_guessing) * self.teaches
        gain, total = np.bincount(self.votes.worker, gains), self.trust.sum()
        for _ in range(3):
            self.trying = special.expit(gain + special.logit(self.share_trying))
            self.share_trying = (self.trying @ self.trust + 4) / (total + 5)

    def _predict(self, likelihood: Reals) -> Reals:
        """Each answer's probability, with its own part taken out of its task's posterior."""
        without = self._of_task(self.posterior) * np.exp(-self.messages)
        return np.asarray((without * likelihood).sum(axis=0) / without.sum(axis=0))

    def _of_task(self, probabilities: Floats) -> Reals:
        return look_up(probabilities + NEGLIGIBLE, self.votes.task, axis=1)

    def _if_trying(self, own: Reals, *, retune: bool) -> Reals:
        """The likelihood of each answer. `own` is what the answer itself adds to the counts."""
        votes, at = self.votes, self.layout
        cells = sums(at.cell.ravel(), own.ravel())
        rows = sums(at.cell_row, cells)
        cell_trying = self.trying[at.cell_worker]
        accuracy, ease, mistakes = self._crowd(cells * cell_trying)

        right = sums(at.cell_worker, cells * at.cell_is_right)
        wrong = sums(at.cell_worker, cells * ~at.cell_is_right)
        if retune:
            self.skill_strength = _strength(
                _log_rising(right, accuracy, self.trying)
                + _log_rising(wrong, 1 - accuracy, self.trying)
                - _log_rising(right + wrong, 1.0, self.trying)
            )
        right += self.skill_strength * accuracy
        wrong += self.skill_strength * (1 - accuracy)
        if retune:
            odds = (right / wrong)[at.cell_worker] * ease
            expected = np.where(at.cell_is_right, odds, mistakes) / (1 + odds)
            self.row_strength = _strength(
                _log_rising(cells, expected, cell_trying)
                - _log_rising(rows, 1.0, self.trying[at.row_worker])
            )

        own_right = own * at.is_right
        skill = look_up(right, votes.worker) - own_right.sum(axis=0)
        # The margin keeps the difference above 0 in single precision.
        skill /= np.maximum(look_up(wrong, votes.worker) - (own - own_right).sum(axis=0), 1e-7)
        odds = skill * look_up(ease, at.cell)
        if_wrong = look_up(mistakes * ~at.cell_is_right, at.cell)
        expected = (odds * at.is_right + if_wrong) / (1 + odds)
        return np.asarray(
            (look_up(cells, at.cell) - own + self.row_strength * expected)
            / (look_up((rows + self.row_strength)[at.cell_row], at.cell) - own)
        )

    def _crowd(self, cells: Floats) -> tuple[float, Floats, Floats]:
        """The crowd's accuracy; and for each cell, the factor that its class puts on the odds of
        being right, and its label's share of the mistakes on that class."""
        n, at = self.votes.n_classes, self.layout
        counts = np.bincount(at.cell_pair, cells, n * n).reshape(n, n)
        right, answered = counts.diagonal(), counts.sum(axis=1)
        accuracy = (right.sum() + 1) / (answered.sum() + 2)
        by_class = (right + 2 * accuracy) / (answered + 2)
        # Only half of a class's ease is taken on trust. With all of it, a rare class drifts into
        # a label for "workers disagree".
        ease = np.exp((special.logit(by_class) - special.logit(accuracy)) / 2)
        mistakes = (counts.take(at.cell_pair) + 1) / (answered - right + n - 1)[at.cell_truth]
        return accuracy, ease[at.cell_truth], mistakes


def _retunes(step: int) -> bool:
    """Whether the priors are learned again at this step."""
    return step < _LEAST_STEPS or step % 3 == 0


def _log_rising(counts: Floats, means: Floats | float, weights: Floats) -> Floats:
    """For each strength, these counts' terms in the log evidence of a Dirichlet prior."""
    seen = (counts > 1e-2) & (weights > NEGLIGIBLE)
    imagined = _STRENGTHS[:, np.newaxis] * (means if isinstance(means, float) else means[seen])
    terms = special.gammaln(counts[seen] + imagined) - special.gammaln(imagined)
    return np.asarray(terms @ weights[seen])


def _strength(evidence: Floats) -> float:
    """How many imagined answers a prior is worth."""
    return float(_STRENGTHS @ _softmax(evidence))


def _softmax(logs: Floats) -> Floats:
    """Along the first axis. SciPy's spends longer on its checks than on a small job."""
    weights = np.exp(logs - logs.max(axis=0))
    return np.asarray(weights / weights.sum(axis=0))
