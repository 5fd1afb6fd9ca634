"""Accounts whose answers are copies of each other's."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from ...core.arrays import Bools, Floats, Ints, compact
from ...core.job import Job
from .detector import Detector, Evidence
from .table import AnswerTable, table_of

PAIRS = 200_000_000
"""The most pairs of answers that are compared. The most crowded tasks go first."""

_ALIKE, _LEAST_SHARED = 0.95, 10
_MARGIN = 5.0
"""Log odds that a pair must pass, beyond the best that chance gives among so many pairs."""

_BLOCK_CELLS = 4_000_000


class Copying(Detector, kind="copying"):
    """Finds accounts whose answers are copies of each other's.

    Two accounts are copies if nearly all their answers are the same, and too many of those are
    unusual for chance. Two experts agree too, but on the usual answer. Of each pair, the one with
    fewer answers is set aside.
    """

    def evidence(self, job: Job, aside: Bools) -> Evidence:
        table = table_of(job)
        votes = table.votes
        sizes = np.bincount(votes.task)
        by_size = np.argsort(sizes, kind="stable")
        skipped = by_size[np.cumsum(sizes[by_size].astype(np.float64) ** 2) > PAIRS]
        rows = ~np.isin(votes.task, skipped) & (votes.workload[votes.worker] >= _LEAST_SHARED)
        notes = [f"The {len(skipped):,} most crowded tasks were left out of the search for copies."]

        reasons, spare = {}, np.zeros(votes.n_workers, dtype=bool)
        rank = votes.workload * votes.n_workers - np.arange(votes.n_workers)
        for one, other, same, shared, is_spare in _twins(table, rows, rank):
            spare[one] = is_spare
            reasons[one] = (
                f"a copy: the same answer as {table.workers[other]} on {same:,} of the "
                f"{shared:,} tasks that both answered, unusual answers included"
            )
        suspicion = np.isin(np.arange(votes.n_workers), list(reasons)).astype(np.float64)
        dependent = np.flatnonzero(spare).tolist()
        return Evidence(suspicion, reasons, notes if len(skipped) else [], dependent=dependent)


def _twins(
    table: AnswerTable, rows: Bools, rank: Ints
) -> Iterator[tuple[int, int, int, int, bool]]:
    """Each copy, its closest twin, their counts of equal and of shared answers, and whether any
    twin outranks it."""
    if not rows.any():
        return
    votes, n = table.votes, table.votes.n_workers
    _, cell = compact(votes.task * len(table.labels) + table.given)

    def by_worker(column: Ints, values: Floats) -> sparse.csr_array:
        shape = (n, int(column.max()) + 1)
        matrix = sparse.csr_array((values[rows], (votes.worker[rows], column[rows])), shape=shape)
        matrix.eliminate_zeros()
        return matrix

    ones = np.ones(len(cell))
    matrices = [
        by_worker(votes.task, ones),
        by_worker(cell, ones),
        by_worker(cell, np.sqrt(_surprise(table, cell))),
    ]
    transposed = [matrix.T.tocsr() for matrix in matrices]
    active = np.unique(votes.worker[rows])
    bar = _MARGIN + np.log(len(active) ** 2 / 2)
    for block in np.array_split(active, max(len(active) * n // _BLOCK_CELLS, 1)):
        shared, same, surprise = (
            (matrix[block] @ other).toarray()
            for matrix, other in zip(matrices, transposed, strict=True)
        )
        surprise[np.arange(len(block)), block] = 0
        # Each difference is evidence of two minds.
        evidence = surprise + np.log(1 - _ALIKE) * (shared - same)
        twin = (evidence > bar) & (same >= _ALIKE * shared) & (shared >= _LEAST_SHARED)
        for row in np.flatnonzero(twin.any(axis=1)):
            other, one = int((evidence[row] * twin[row]).argmax()), int(block[row])
            outranked = bool((rank[twin[row]] > rank[one]).any())
            yield one, other, int(same[row, other]), int(shared[row, other]), outranked


def _surprise(table: AnswerTable, cell: Ints) -> Floats:
    """For each answer, in nats, that one other worker should give it too. It is 0 for an answer
    that most would give, or that its worker gives whatever the task."""
    votes = table.votes
    _, habit = compact(votes.worker * len(table.labels) + table.given)
    overall = np.bincount(table.given)[table.given] / len(cell)
    # The pair's own two answers are left out, and two imagined ones stand in for them.
    third_parties = np.maximum(np.bincount(votes.task)[votes.task] - 2, 0)
    alike = np.maximum(np.bincount(cell)[cell] - 2, 0)
    usual = _chance_agreement(table, cell)
    on_task = (alike + 2 * np.where(third_parties > 0, overall, usual)) / (third_parties + 2)
    by_habit = np.bincount(habit)[habit] / votes.workload[votes.worker]
    chance = np.maximum(on_task, by_habit)
    return np.where(chance < 0.5, -np.log(chance), 0)


def _chance_agreement(table: AnswerTable, cell: Ints) -> float:
    """How often two answers to one task are the same."""
    same, sizes = np.bincount(cell).astype(np.float64), np.bincount(table.votes.task)
    return float((same @ (same - 1) + 1) / (sizes @ (sizes - 1.0) + 1))
