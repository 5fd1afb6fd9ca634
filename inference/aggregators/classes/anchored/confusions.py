"""Independent workers: Dawid-Skene with priors that are learned from the crowd.

A worker either tries or only guesses. The confusion matrix of one who tries shrinks towards the
crowd's, scaled to that worker's accuracy, and the accuracy shrinks towards the crowd's. The
evidence decides how far. Each answer is judged by counts that leave it out (collapsed variational
Bayes), so a worker with two answers cannot vouch for them.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from .....core.arrays import Bools, Floats, Ints, Places, compact
from .....core.compiled import compiled
from ..votes import Votes

_SHORTLIST = 10
"""The most classes that stay in the running for one task, so that many classes cost no more."""

_STRENGTHS = np.geomspace(2, 256, 5)
"""How many imagined answers a prior may be worth."""

_RETUNING = (0, 1, 2, *range(3, 40, 3))
"""The steps at which the priors are learned. That costs as much as the rest of a step, but with
fewer a fit stops before it has learned to read liars backwards."""

_LEAST_STEPS, _MAX_STEPS = 3, 40
_SETTLED = 4e-3
_TINY = 1e-100


class Fit(NamedTuple):
    probabilities: Floats
    """[task, label]. Known labels teach the model, but do not count towards their own task."""
    predicted: Floats
    """The probability of each answer, given all the others."""


def fit_confusions(votes: Votes, start: Floats, trust: Floats) -> Fit:
    """`trust` weighs each worker's answers."""
    return _Confusions(votes, start, trust).finished()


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
        habits, habit = compact(votes.worker * n + votes.label)
        cells, cell = compact((habit * n + truth).ravel())
        self.task, self.worker = votes.task.astype(np.uint32), votes.worker.astype(np.uint32)
        self.cell = cell.reshape(truth.shape).astype(np.uint32)
        is_right = truth == votes.label
        self.is_listed = is_right.any(axis=0)
        self.given = (is_right.argmax(axis=0) * votes.n_tasks + votes.task).astype(np.uint32)
        """For each answer, where its label stands in a flattened [place, task], if it is listed."""
        (worker, label), true = np.divmod(habits[cells // n], n), cells % n
        rows, row = compact(worker * n + true)
        self.row_worker = rows // n
        self.cells = np.array([row, worker, true, label], np.uint32)
        """The row, the worker, the true class and the label of each cell."""
        self.alike = np.bincount(habit)[habit] - 1
        """For each answer, how many of its worker's others have the same label."""


class _Confusions:
    """Arrays of two dimensions are [place on the shortlist, task or answer]."""

    if_trying: Floats
    """The likelihood of each answer, if its worker tries."""
    messages: Floats
    """What each answer has multiplied its task's posterior by."""

    def __init__(self, whole: Votes, start: Floats, trust: Floats) -> None:
        votes, workers, self.rows = among(whole, trust > 0)
        self.votes, self.trust = votes, trust[workers]
        self.weight = self.trust[votes.worker]
        if votes.n_classes <= _SHORTLIST:
            self.layout = _Layout(votes, np.indices((votes.n_classes, votes.n_tasks))[0])
        else:
            rank = -votes.with_known(start + 1e-9 * votes.tally())
            self.layout = _Layout(votes, np.argpartition(rank, _SHORTLIST)[:, :_SHORTLIST].T.copy())
        self.classes = self.layout.classes
        self.posterior = np.ascontiguousarray(np.take_along_axis(start.T, self.classes, axis=0))
        self.posterior += 1e-12
        self.posterior /= self.posterior.sum(axis=0)
        # A task with one answer and no known label teaches nothing, or one class would take over.
        self.alone = np.flatnonzero(~whole.comparable)
        self.as_given = self.posterior[:, self.alone]
        self.teaches = whole.comparable[votes.task]
        self.teaching = self.weight * self.teaches
        self.taught = np.flatnonzero(votes.known >= 0)
        self.lessons = self.classes[:, self.taught] == votes.known[self.taught]

        usual = (np.bincount(whole.label) / len(whole.label))[votes.label]
        self.if_guessing = (self.layout.alike + 2 * usual) / (votes.workload + 1)[votes.worker]
        self.trying = np.ones(votes.n_workers)
        self.share_trying = 0.8
        self.skill_strength = self.row_strength = 0.0
        self.steps, self.moved = 0, np.inf

    def finished(self) -> Fit:
        while self.steps < _MAX_STEPS and (self.steps < _LEAST_STEPS or self.moved >= _SETTLED):
            self._step()
        probabilities = np.zeros((self.votes.n_tasks, self.votes.n_classes))
        np.put_along_axis(probabilities, self.classes.T, self.posterior.T, axis=1)
        predicted = np.full(len(self.rows), 1 / self.votes.n_classes)
        trying = self.trying[self.votes.worker]
        predicted[self.rows] = trying * self._predict() + (1 - trying) * self.if_guessing
        return Fit(probabilities, predicted)

    def _step(self) -> None:
        votes, at = self.votes, self.layout
        if self.steps - 1 in _RETUNING:
            self._update_trying()
        belief = self.posterior.copy()
        belief[:, self.taught] = self.lessons
        belief[:, self.alone] = self.as_given
        counts = _count(at.task, at.cell, self.teaching, belief, at.cells.shape[1])
        crowd = _Crowd(*_crowd(counts, at.cells, self.trying, votes.n_classes))
        if self.steps in _RETUNING:
            self._retune(counts, crowd)
        record = crowd.record + self.skill_strength * np.array([crowd.accuracy, 1 - crowd.accuracy])
        self.if_trying = _if_trying(
            at.task, at.worker, at.cell, at.cells, at.given, at.is_listed, self.teaching, belief,
            counts, crowd.rows, record, crowd.ease, crowd.mistakes, self.row_strength,
        )  # fmt: skip
        earlier = self.posterior
        self.messages, self.posterior = _posterior(
            at.task, at.worker, self.weight, self.trying, self.if_trying, self.if_guessing,
            self.classes, belief, votes.n_classes,
        )  # fmt: skip
        self.moved = float(np.abs(self.posterior - earlier).sum() / votes.n_tasks)
        self.steps += 1

    def _update_trying(self) -> None:
        gains = np.log(self._predict() / self.if_guessing) * self.teaches
        gain, total = np.bincount(self.votes.worker, gains), self.trust.sum()
        for _ in range(3):
            self.trying = special.expit(gain + special.logit(self.share_trying))
            self.share_trying = (self.trying @ self.trust + 4) / (total + 5)

    def _predict(self) -> Floats:
        return _predict(self.layout.task, self.posterior, self.messages, self.if_trying)

    def _retune(self, counts: Floats, crowd: "_Crowd") -> None:
        (right, wrong), accuracy, trying = crowd.record.T, crowd.accuracy, self.trying
        self.skill_strength = strength = _strength(
            _log_rising(right, accuracy, trying)
            + _log_rising(wrong, 1 - accuracy, trying)
            - _log_rising(right + wrong, 1.0, trying)
        )
        _, worker, truth, label = self.layout.cells
        skill = (right + strength * accuracy) / (wrong + strength * (1 - accuracy))
        odds = skill[worker] * crowd.ease
        expected = np.where(truth == label, odds, crowd.mistakes) / (1 + odds)
        self.row_strength = _strength(
            _log_rising(counts, expected, trying[worker])
            - _log_rising(crowd.rows, 1.0, trying[self.layout.row_worker])
        )


class _Crowd(NamedTuple):
    rows: Floats
    """The answers in each row."""
    record: Floats
    """[worker]: its right answers, and its wrong ones."""
    accuracy: float
    ease: Floats
    """For each cell, the factor that its class puts on the odds of being right."""
    mistakes: Floats
    """For each cell, its label's share of the mistakes on that class."""


@compiled
def _count(task: Places, cell: Places, weight: Floats, belief: Floats, n_cells: int) -> Floats:
    """The answers in each cell."""
    counts = np.zeros(n_cells)
    for place in range(len(belief)):
        for row in range(len(task)):
            counts[cell[place, row]] += belief[place, task[row]] * weight[row]
    return counts


@compiled
def _crowd(
    counts: Floats, cells: Places, trying: Floats, n: int
) -> tuple[Floats, Floats, float, Floats, Floats]:
    row, worker, truth, label = cells[0], cells[1], cells[2], cells[3]
    rows, record = np.zeros(row.max() + 1), np.zeros((len(trying), 2))
    pairs, answered, right = np.zeros((n, n)), np.zeros(n), np.zeros(n)
    for at in range(len(counts)):
        rows[row[at]] += counts[at]
        record[worker[at], int(truth[at] != label[at])] += counts[at]
        pairs[truth[at], label[at]] += counts[at] * trying[worker[at]]
        answered[truth[at]] += counts[at] * trying[worker[at]]
    for one in range(n):
        right[one] = pairs[one, one]
    accuracy, by_class = (right.sum() + 1) / (answered.sum() + 2), np.empty(n)
    for one in range(n):
        odds = (right[one] + 2 * accuracy) / (answered[one] - right[one] + 2 - 2 * accuracy)
        # Only half of a class's ease is taken on trust. With all of it, a rare class drifts into
        # a label for "workers disagree".
        by_class[one] = math.sqrt(odds * (1 - accuracy) / accuracy)
    ease, mistakes = np.empty(len(counts)), np.empty(len(counts))
    for at in range(len(counts)):
        one = truth[at]
        ease[at] = by_class[one]
        mistakes[at] = (pairs[one, label[at]] + 1) / (answered[one] - right[one] + n - 1)
    return rows, record, accuracy, ease, mistakes


@compiled
def _if_trying(
    task: Places, worker: Places, cell: Places, cells: Places, given: Places, is_listed: Bools,
    weight: Floats, belief: Floats, counts: Floats, rows: Floats, record: Floats, ease: Floats,
    mistakes: Floats, strength: float,
) -> Floats:  # fmt: skip
    """Each answer is judged without what it has itself added to the counts."""
    skill, likelihood = np.empty(len(task)), np.empty(cell.shape)
    beliefs = belief.ravel()
    for row in range(len(task)):
        right, wrong = record[worker[row], 0], record[worker[row], 1]
        own = beliefs[given[row]] * is_listed[row] * weight[row]
        skill[row] = (right - own) / (wrong - weight[row] + own)
    is_right, if_wrong, totals = np.empty(len(ease)), np.empty(len(ease)), np.empty(len(ease))
    for at in range(len(ease)):
        is_right[at], totals[at] = cells[2, at] == cells[3, at], rows[cells[0, at]] + strength
        if_wrong[at] = mistakes[at] * (1 - is_right[at])
    for place in range(len(belief)):
        for row in range(len(task)):
            at, own = cell[place, row], belief[place, task[row]] * weight[row]
            odds = skill[row] * ease[at]
            expected = odds * is_right[at] + if_wrong[at]  # Times 1 + odds, to spare a division.
            seen = (counts[at] - own) * (1 + odds) + strength * expected
            likelihood[place, row] = seen / ((totals[at] - own) * (1 + odds))
    return likelihood


@compiled
def _posterior(
    task: Places, worker: Places, weight: Floats, trying: Floats, if_trying: Floats,
    if_guessing: Floats, classes: Ints, belief: Floats, n: int,
) -> tuple[Floats, Floats]:  # fmt: skip
    """The messages, and their product for each task."""
    places, n_tasks = belief.shape
    messages, posterior = np.empty(if_trying.shape), np.empty(belief.shape)
    prior, logs, top = np.ones(n), np.zeros(belief.shape), np.full(n_tasks, -np.inf)
    for place in range(places):
        for at in range(n_tasks):
            prior[classes[place, at]] += belief[place, at]
    for place in range(places):
        for at in range(n_tasks):
            posterior[place, at] = prior[classes[place, at]] - belief[place, at]
        for row in range(len(task)):
            at, tries = task[row], trying[worker[row]]
            message = tries * if_trying[place, row] + (1 - tries) * if_guessing[row]
            if weight[row] < 1:
                message = math.exp(weight[row] * math.log(message))
            messages[place, row] = message
            posterior[place, at] *= message
            if posterior[place, at] < _TINY:  # Only then does it pay for a logarithm.
                logs[place, at] += math.log(posterior[place, at])
                posterior[place, at] = 1.0
        for at in range(n_tasks):
            top[at] = max(top[at], logs[place, at])
    total = np.zeros(n_tasks)
    for place in range(places):
        for at in range(n_tasks):
            if logs[place, at] < top[at]:
                posterior[place, at] *= math.exp(logs[place, at] - top[at])
            total[at] += posterior[place, at]
    for place in range(places):
        for at in range(n_tasks):
            posterior[place, at] /= total[at]
    return messages, posterior


@compiled
def _predict(task: Places, posterior: Floats, messages: Floats, likelihood: Floats) -> Floats:
    """Each answer's probability, with its own part taken out of its task's posterior."""
    predicted, total = np.zeros(len(task)), np.zeros(len(task))
    for place in range(len(posterior)):
        for row in range(len(task)):
            without = posterior[place, task[row]] / messages[place, row]
            predicted[row] += without * likelihood[place, row]
            total[row] += without
    for row in range(len(task)):
        predicted[row] /= total[row]
    return predicted


def _log_rising(counts: Floats, means: Floats | float, weights: Floats) -> Floats:
    """For each strength, these counts' terms in the log evidence of a Dirichlet prior."""
    seen = (counts > 1e-2) & (weights > 1e-6)
    imagined = _STRENGTHS[:, np.newaxis] * (means if isinstance(means, float) else means[seen])
    terms = special.gammaln(counts[seen] + imagined) - special.gammaln(imagined)
    return np.asarray(terms @ weights[seen])


def _strength(evidence: Floats) -> float:
    """The mean of the strengths, each weighed by its evidence."""
    weights = np.exp(evidence - evidence.max())
    return float(_STRENGTHS @ weights / weights.sum())
