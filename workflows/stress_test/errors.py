"""Why answers are wrong: a worker's fallibility on a class, and a task's difficulty.

The log-odds of a wrong answer are the sum of the two, as in a simulation. Difficulty has a free
distribution on a grid, since real jobs have a tail of tasks that mislead nearly everyone.
Workers' terms are shrunk towards the crowd's.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit, logit, softmax

from ...core.arrays import Bools, Floats, Ints

_GRID = np.arange(-4.0, 9.0)
_QUANTILES = 41
_ROUNDS = 60


@dataclass(frozen=True)
class Errors:
    log_odds: Floats
    """[worker, true class], on a task of middling difficulty."""
    doubt: Floats
    """The variance of each of those."""
    difficulty: Floats
    """Evenly spaced quantiles."""


def fit_errors(
    task: Ints, worker: Ints, truth: Ints, wrong: Bools, shape: tuple[int, int]
) -> Errors:
    """Expectation-maximisation over the answers whose truth is known. `shape` is `log_odds`'s."""
    cell, size = np.ravel_multi_index((worker, truth), shape), shape[0] * shape[1]
    _, task = np.unique(task, return_inverse=True)
    slips, hits = (
        sparse.csr_array((kept.astype(float), (task, cell)), shape=(task.max() + 1, size))
        for kept in (wrong, ~wrong)
    )
    of_class = np.full(shape[1], logit((wrong.sum() + 0.5) / (len(wrong) + 1)))
    of_worker, of_both = np.zeros((shape[0], 1)), np.zeros(shape)
    worker_variance, both_variance = 1.0, 0.5
    weights = 0.98 * softmax(-(_GRID**2) / 2) + 0.02 / len(_GRID)

    def log_odds() -> Floats:
        return np.asarray(np.add.outer(of_class + of_worker + of_both, _GRID))

    def slopes() -> tuple[Floats, Floats]:
        """The first derivative and minus the second, by [worker, class, node]."""
        chance = expit(log_odds())
        return slipped - answered * chance, answered * chance * (1 - chance)

    for _ in range(_ROUNDS):
        flat = log_odds().reshape(size, -1)
        hardness = softmax(slips @ log_expit(flat) + hits @ log_expit(-flat) + np.log(weights), 1)
        weights = hardness.mean(axis=0) + 1e-12
        slipped = (slips.T @ hardness).reshape(*shape, -1)
        answered = slipped + (hits.T @ hardness).reshape(*shape, -1)

        first, second = slopes()
        # The weak pull keeps a class that nobody got wrong from running off to infinity.
        of_class += _step(first.sum((0, 2)) - of_class / 25, second.sum((0, 2)) + 1 / 25)
        first, second = (slope.sum((1, 2))[:, np.newaxis] for slope in slopes())
        worker_doubt = 1 / (second + 1 / worker_variance)
        of_worker += _step(first - of_worker / worker_variance, 1 / worker_doubt)
        first, second = (slope.sum(2) for slope in slopes())
        both_doubt = 1 / (second + 1 / both_variance)
        of_both += _step(first - of_both / both_variance, 1 / both_doubt)
        worker_variance = float(np.mean(of_worker**2 + worker_doubt))
        both_variance = float(np.mean(of_both**2 + both_doubt))
    doubt = 1 / (second + 1 / (worker_variance + both_variance))
    # Each point of the grid stands for the unit around it. The outermost quantiles are drawn in.
    edges = np.append(_GRID - 0.5, _GRID[-1] + 0.5)
    levels = np.clip(np.linspace(0, 1, _QUANTILES), 0.25 / _QUANTILES, 1 - 0.25 / _QUANTILES)
    difficulty = np.interp(levels, np.append(0, np.cumsum(weights)), edges)
    middle = np.median(difficulty)
    return Errors(of_class + of_worker + of_both + middle, doubt, difficulty - middle)


def error_rate(fallibility: Floats, difficulty: Floats) -> Floats:
    """How often a worker of this fallibility is wrong, over tasks of all difficulties."""
    log_odds, tasks = logit(fallibility), draws(difficulty, 2 * len(difficulty) - 2)
    return np.asarray(sum(expit(log_odds + task) for task in tasks) / len(tasks))


def draws(quantiles: Floats, count: int) -> Floats:
    """Evenly spaced draws from an `empirical` distribution."""
    return np.interp((np.arange(count) + 0.5) / count, np.linspace(0, 1, len(quantiles)), quantiles)


def _step(first: Floats, second: Floats) -> Floats:
    """Newton's, kept short because the logistic curve is flat at its ends."""
    return np.clip(first / second, -1, 1)
