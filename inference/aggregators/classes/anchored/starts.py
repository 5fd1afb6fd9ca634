"""First guesses at two camps. No single one finds every ring."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse, special

from .....core.arrays import Floats, sums
from ..votes import Votes

_POWER_STEPS = 15


def starts(votes: Votes) -> Iterator[Floats]:
    """From the answers alone. Each gives every worker's probability of being in camp 1."""
    task, worker, n = votes.task, votes.worker, votes.n_classes
    counts = np.ascontiguousarray(votes.tally().T)
    crowding = np.maximum(counts.sum(axis=0), 1)
    root = np.sqrt(crowding)
    cell = votes.label * votes.n_tasks + task
    lots = votes.stream.generator("camps").normal(size=(3, votes.n_workers))

    def agreement(totals: Floats) -> Floats:
        """With the others on the task: those of the same label count for, the rest against."""
        return np.asarray((totals - (totals.sum(axis=0) - totals) / (n - 1)) / root)

    def contrast(totals: Floats) -> Floats:
        """Agreement beyond the task's average, which cancels both truth and difficulty."""
        same = totals - counts * (totals.sum(axis=0) / crowding)
        return np.asarray(same - (counts * same).sum(axis=0) / crowding)

    def split(
        product: Callable[[Floats], Floats], weights: Floats, vector: Floats, own: Floats | float
    ) -> Floats:
        """By the sign of the leading eigenvector, over workers, of a product over [label, task].
        `own` is the part of it that is a worker's agreement with themselves."""
        to_cells = sparse.coo_array((weights, (cell, worker)), shape=(counts.size, len(vector)))
        to_workers = to_cells.T
        for _ in range(_POWER_STEPS):
            vector = to_workers @ product((to_cells @ vector).reshape(n, -1)).ravel() - own * vector
            vector /= np.linalg.norm(vector) or 1
        return np.where(vector > 0, 0.9, 0.1)

    surprise = 1 - (counts.take(cell) - 1 + 1 / n) / crowding[task]
    surprise /= np.sqrt(np.bincount(worker, surprise**2) + 1)[worker]
    yield split(agreement, surprise, lots[0], sums(worker, surprise**2 / root[task]))
    yield split(contrast, 1 / np.sqrt(votes.workload + 2)[worker], lots[1], 0.0)
    yield np.where(lots[2] > 0, 0.9, 0.1)


def by_known_labels(votes: Votes) -> Iterator[Floats]:
    """One more start, if any labels are known: the workers who miss them more often than most."""
    truth = votes.known[votes.task]
    if (checked := truth >= 0).any():
        wrong = checked & (truth != votes.label)
        excess = np.bincount(votes.worker, wrong - checked * wrong.sum() / checked.sum())
        yield np.clip(special.expit(2 * excess), 0.1, 0.9)
