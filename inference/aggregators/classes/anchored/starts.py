"""First guesses at two camps. No single one finds every ring."""

from collections.abc import Iterator

import numpy as np

from .....core.arrays import Floats, Places, sums
from .....core.compiled import compiled
from ..votes import Votes

_POWER_STEPS = 15


def starts(votes: Votes) -> Iterator[Floats]:
    """From the answers alone. Each gives every worker's probability of being in camp 1."""
    task, worker, n = votes.task, votes.worker, votes.n_classes
    counts = np.ascontiguousarray(votes.tally().T)
    crowding = np.maximum(counts.sum(axis=0), 1)
    cell = votes.label * votes.n_tasks + task
    places = np.array([worker, cell], np.uint32)
    lots = votes.stream.generator("camps").normal(size=(3, votes.n_workers))

    # Agreement with the others on a task: those of the same label count for, the rest against.
    root = np.sqrt(crowding)
    surprise = 1 - (counts.take(cell) - 1 + 1 / n) / crowding[task]
    surprise /= np.sqrt(np.bincount(worker, surprise**2) + 1)[worker]
    own = sums(worker, surprise**2 / root[task])
    same, zero = n / (n - 1) / root, np.zeros_like(counts)
    yield _split(places, surprise, lots[0], own, same, zero + same / n, zero)

    # Agreement beyond the task's average, which cancels both truth and difficulty.
    weights, shares = 1 / np.sqrt(votes.workload + 2)[worker], counts / crowding
    every = shares - (shares**2).sum(axis=0)
    yield _split(places, weights, lots[1], np.zeros_like(own), np.ones_like(root), every, shares)
    yield np.where(lots[2] > 0, 0.9, 0.1)


@compiled
def _split(
    places: Places, weights: Floats, vector: Floats, own: Floats, same: Floats, every: Floats,
    shares: Floats,
) -> Floats:  # fmt: skip
    """By the sign of the leading eigenvector of the workers' agreement, less their `own` with
    themselves. If x is the weight behind each label of a task, then an answer's agreement is
    `same * x - every * sum(x) - sum(shares * x)`. `every` and `shares` are [label, task]."""
    worker, cell, (n, n_tasks) = places[0], places[1], shares.shape
    for _ in range(_POWER_STEPS):
        flat, total, typical = np.zeros(n * n_tasks), np.zeros(n_tasks), np.zeros(n_tasks)
        behind, product = flat.reshape(n, n_tasks), np.empty(len(vector))
        for row in range(len(cell)):
            flat[cell[row]] += weights[row] * vector[worker[row]]
        for label in range(n):
            for task in range(n_tasks):
                total[task] += behind[label, task]
                typical[task] += shares[label, task] * behind[label, task]
        for label in range(n):
            for task in range(n_tasks):
                behind[label, task] *= same[task]
                behind[label, task] -= every[label, task] * total[task] + typical[task]
        length = 1e-300
        for who in range(len(vector)):
            length += vector[who] ** 2
            product[who] = -own[who] * vector[who]
        for row in range(len(cell)):
            product[worker[row]] += weights[row] * flat[cell[row]]
        for who in range(len(vector)):
            vector[who] = product[who] / length**0.5
    for who in range(len(vector)):
        vector[who] = 0.9 if vector[who] > 0 else 0.1
    return vector
