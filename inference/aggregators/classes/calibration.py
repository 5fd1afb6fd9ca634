"""Turns the evidence of answers that are taken to be independent into honest probabilities.

A hard task misleads many workers at once, so n answers are worth only n / (1 + (n - 1) r)
independent ones, where r is the correlation of their evidence. This is Kish's design effect.
"""

import numpy as np
from scipy import special

from ....core.arrays import Floats, Ints
from .votes import Votes, column_sums, softmax

_VISIBLE = np.arange(0.005, 0.25, 0.01)
"""The correlations that the spread of the tallies might show, all equally likely beforehand."""
_HIDDEN = 2.5
"""The tallies miss the errors that a task's majority shares. On public sets with known truth, r is
about this many times what they show."""
_DOUBT = 0.1
"""The standard deviation of r around that estimate, before known labels are seen."""
_USUAL_LAPSE = 0.05
"""The mean of the exponential prior on the share of tasks whose answers say nothing."""
_MOST_CELLS = 50_000


def calibrated(votes: Votes, logs: Floats) -> Floats:
    """[task, label] probabilities from their logs, in the same order but less extreme. The logs of
    a known task must not rest on its label."""
    others = np.diff(votes.matrix.indptr)[:, np.newaxis] - 1.0
    tasks = np.flatnonzero(others > 0)
    if len(tasks) == 0 or votes.n_classes == 1:
        return softmax(logs)
    correlation = _HIDDEN * visible_correlation(votes, _some(tasks, votes.n_classes))
    lapse, known = 0.0, _some(tasks[votes.known[tasks] >= 0], votes.n_classes)
    if len(known):
        correlation, lapse = _fitted(logs[known], others[known], votes.known[known], correlation)
    return softmax(logs / (1 + others * correlation)) * (1 - lapse) + lapse / votes.n_classes


def _fitted(logs: Floats, others: Floats, truth: Ints, expected: float) -> tuple[float, float]:
    """The likeliest r, and share of tasks on which the answers say nothing, given known labels."""
    correlations, lapses = np.linspace(0, 1, 41), np.linspace(0, 0.5, 26)
    right, fits = logs.argmax(axis=1) == truth, []
    for r in correlations:
        sure = np.outer(1 - lapses, softmax(logs / (1 + others * r)).max(axis=1))
        sure += lapses[:, np.newaxis] / logs.shape[1]
        # A known label can itself be wrong, so no single one counts without bound.
        fit = np.log(np.where(right, sure, 1 - sure) + 0.01).sum(axis=1)
        fits.append(fit - ((r - expected) / _DOUBT) ** 2 / 2 - lapses / _USUAL_LAPSE)
    row, column = divmod(int(np.argmax(fits)), len(lapses))
    return float(correlations[row]), float(lapses[column])


def visible_correlation(votes: Votes, tasks: Ints) -> float:
    """The posterior mean of the correlation in a Dirichlet-multinomial model of the tallies."""
    tally, k = votes.tally()[tasks], votes.n_classes
    sizes, log_prior = tally.sum(axis=1), np.log(column_sums(tally) + 1)
    agreement = (tally * (tally - 1)).sum() / (sizes @ (sizes - 1))
    tally = tally[np.lexsort(tally.T)]  # Few tallies differ, so each is weighed once.
    firsts = np.flatnonzero(np.diff(tally, axis=0, prepend=-1).any(axis=1))
    tally, repeats = tally[firsts], np.diff(firsts, append=len(tally))
    sizes = tally.sum(axis=1)
    fits = []
    for correlation in _VISIBLE:
        accuracy = accuracy_of((agreement - correlation) / (1 - correlation), k)
        weight = 1 / correlation - 1
        right, wrong = (
            _log_rising(weight * share, tally) for share in (accuracy, (1 - accuracy) / (k - 1))
        )
        by_truth = np.logaddexp.reduce(right - wrong + log_prior, axis=1)
        fits.append(repeats @ (by_truth + wrong.sum(axis=1) - _log_rising(weight, sizes)))
    return float(_VISIBLE @ special.softmax(fits))


def accuracy_of(agreement: float, k: int) -> float:
    """Two independent workers of accuracy a, whose errors are spread evenly over k classes, agree
    with probability a² + (1 - a)² / (k - 1). This solves that for a."""
    beyond_chance = np.sqrt(max((agreement - 1 / k) * (k - 1) / k, 1e-3))
    return min(1 / k + float(beyond_chance), 1 - 1e-9)


def _log_rising(start: float, steps: Floats) -> Floats:
    return np.asarray(special.gammaln(start + steps) - special.gammaln(start))


def _some(tasks: Ints, n_classes: int) -> Ints:
    """Enough to estimate one number."""
    return tasks[:: len(tasks) * n_classes // _MOST_CELLS + 1]
