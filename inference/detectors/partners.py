"""Each account's closest partners, from sums over the tasks that two accounts share."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...core.arrays import Bools, Floats, Ints, sums
from .crowd import LatestAnswers

MOST_PAIRS = 50_000_000
"""The most pairs of answers that are compared. The most crowded tasks are left out first."""

_BLOCK = 500_000


class Partners(NamedTuple):
    """Pairs of accounts, each with a score."""

    one: Ints
    other: Ints
    score: Floats


def compared(crowd: LatestAnswers) -> Bools:
    """Which tasks are used."""
    by_size = np.argsort(crowd.size, kind="stable")
    used = crowd.size > 1
    used[by_size[np.cumsum(crowd.size[by_size] ** 2.0) > MOST_PAIRS]] = False
    return np.asarray(used)


def pairs(crowd: LatestAnswers, same: Floats, differ: Floats | None = None) -> Iterator[Partners]:
    """The pairs with a positive total, in blocks that fit in memory.

    Each answer adds its value of `same` to the total with every account that gave it too, and takes
    its value of `differ` from the total with every account that gave another."""
    rows = compared(crowd)[crowd.task]
    worker, column, values = crowd.worker[rows], crowd.cell[rows], same[rows]
    if differ is not None:
        worker = np.tile(worker, 2)
        column = np.append(column, crowd.task[rows] + len(crowd.cell))
        values = np.append(values + differ[rows], -differ[rows])
    shape = (crowd.n_workers, 2 * len(crowd.cell))
    own = sparse.csr_array((values, (worker, column)), shape=shape)
    own.eliminate_zeros()
    theirs = sparse.csr_array((np.ones(len(worker)), (column, worker)), shape=shape[::-1])
    cost = np.cumsum(sums(crowd.worker, crowd.size[crowd.task] * rows)) // _BLOCK
    for block in np.split(np.arange(crowd.n_workers), np.flatnonzero(np.diff(cost)) + 1):
        totals = (own[block] @ theirs).tocoo()
        kept = (totals.data > 1e-9) & (block[totals.row] != totals.col)
        one, other = block[totals.row[kept]], totals.col[kept].astype(np.int64)
        yield Partners(one, other, totals.data[kept])


def closest(blocks: Iterable[Partners], count: int) -> Partners:
    """Each account's `count` best partners, the closest first."""
    found = []
    for one, other, score in blocks:
        score = score.round(9)  # So that the order of a sum does not break ties.
        order = np.lexsort((other, -score, one))
        order = order[np.arange(len(order)) - one[order].searchsorted(one[order]) < count]
        found.append((one[order], other[order], score[order]))
    return Partners(*map(np.concatenate, zip(*found, strict=True)))
