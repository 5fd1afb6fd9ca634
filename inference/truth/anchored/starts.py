"""First guesses at two camps. No single one finds every ring."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import special

from ....core.arrays import Floats, Ints
from ..votes import Votes

_POWER_STEPS = 15


def starts(votes: Votes, predicted: Floats) -> Iterator[Floats]:
    """Each gives every worker's probability of being in camp 1."""
    task, worker = votes.task, votes.worker
    crowding = np.bincount(task)[task]
    lots = votes.stream.generator("camps").normal(size=(3, votes.n_workers))

    def agreement(values: Floats) -> Floats:
        """With the others on the task: those of the same label count for, the rest against."""
        same = _summed(votes.cell, values)
        other = (_summed(task, values) - same) / (votes.n_classes - 1)
        return np.asarray((same - values - other) / np.sqrt(crowding))

    def contrast(values: Floats) -> Floats:
        """Agreement beyond the task's average, which cancels both truth and difficulty."""
        same = _summed(votes.cell, values - _summed(task, values) / crowding)
        return same - _summed(task, same) / crowding

    def split(product: Callable[[Floats], Floats], weights: Floats, vector: Floats) -> Floats:
        """By the sign of the leading eigenvector, over workers, of a product over answers."""
        for _ in range(_POWER_STEPS):
            vector = np.bincount(worker, weights * product(weights * vector[worker])).astype(float)
            vector /= np.linalg.norm(vector) or 1
        return np.where(vector > 0, 0.9, 0.1)

    surprise = 1 - predicted
    yield split(agreement, surprise / np.sqrt(_summed(worker, surprise**2) + 1), lots[0])
    yield split(contrast, 1 / np.sqrt(votes.workload[worker] + 2), lots[1])
    yield np.where(lots[2] > 0, 0.9, 0.1)
    truth = votes.known[task]
    if (checked := truth >= 0).any():
        wrong = checked & (truth != votes.label)
        excess = np.bincount(worker, wrong - checked * wrong.sum() / checked.sum())
        yield np.clip(special.expit(2 * excess), 0.1, 0.9)


def _summed(group: Ints, values: Floats) -> Floats:
    """For each value, the sum of its group's."""
    return np.asarray(np.bincount(group, values)[group], dtype=np.float64)
