"""Work that awaits approval, what has been paid, and workers' reputations."""

from array import array
from bisect import bisect_left
from collections import Counter
from struct import Struct
from typing import NamedTuple

import numpy as np

from ...agents.worker.agent import Worker
from ...core.arrays import Floats, Ints
from ...core.model import Model
from ..base.turns import author_of

_TIME, _ASSIGNMENT, _HIT, _PRICE, _REWARD, _POPULATION, _WIDTH = range(7)
ledger_row = Struct(f"{_WIDTH}d").pack
"""From time, assignment, HIT, price, reward, and the number of the author's population."""
_MILLIONTHS = 1_000_000  # Money is summed in whole numbers, so the order does not matter.


class Refused(NamedTuple):
    assignments: Ints
    hits: Ints
    rewards: Floats
    populations: Ints


class Payroll:
    def __init__(self, model: Model, approval_delay: float) -> None:
        self.model = model
        self.approval_delay = approval_delay
        self.rejected = 0
        self._paid = 0
        self._spent, self._earned = 0, Counter[int]()  # Of all work that is not rejected.
        self._counted = 0  # How much of `_waiting` is in those two.
        self._waiting = array("d")
        self.add = self._waiting.frombytes
        """Takes what `ledger_row` gives."""

    @property
    def paid(self) -> float:
        self.approve_due()
        return self._paid / _MILLIONTHS

    @property
    def owed(self) -> float:
        """For work that is neither approved nor rejected yet."""
        self.approve_due()
        self._count_new()
        return (self._spent - self._paid) / _MILLIONTHS

    def earnings(self) -> dict[int, float]:
        """By population: the rewards for all work that has not been rejected."""
        self._count_new()
        return {population: total / _MILLIONTHS for population, total in self._earned.items()}

    def _count_new(self) -> None:
        if self._counted < len(self._waiting):
            new = np.frombuffer(self._waiting)[self._counted :].reshape(-1, _WIDTH)
            self._spent += _total(new)
            self._earned.update(_rewards(new))
            self._counted = len(self._waiting)

    def approve_due(self) -> None:
        cutoff = self.model.now - self.approval_delay
        if self._waiting and self._waiting[0] < cutoff:
            count = _WIDTH * bisect_left(
                range(0, len(self._waiting), _WIDTH), cutoff, key=self._waiting.__getitem__
            )
            due = np.array(self._waiting[:count]).reshape(-1, _WIDTH)
            if self._counted < count:
                self._count_new()
            del self._waiting[:count]
            self._counted -= count
            self._paid += _total(due)
            for worker, count in self._authors(due):
                worker.approved += count

    def reject(self, assignments: Ints) -> Refused:
        """Returns those that were still waiting."""
        self.approve_due()
        self._count_new()
        rows = np.array(self._waiting).reshape(-1, _WIDTH)
        named = np.isin(rows[:, _ASSIGNMENT].astype(np.int64), assignments)
        self._waiting[:] = array("d", rows[~named].tobytes())
        self._counted = len(self._waiting)
        self._spent -= _total(rows[named])
        self._earned.subtract(_rewards(rows[named]))
        self.rejected += int(named.sum())
        for worker, count in self._authors(rows[named]):
            worker.rejected += count
        rows, whole = rows[named], rows[named].astype(np.int64)
        authors = map(self.model.agents_by_id.get, author_of(whole[:, _ASSIGNMENT]).tolist())
        for author, time in zip(authors, rows[:, _TIME].tolist(), strict=True):
            if isinstance(author, Worker) and author.recent and time >= author.recent.since:
                author.recent.reject(time)
        return Refused(
            whole[:, _ASSIGNMENT], whole[:, _HIT], rows[:, _REWARD], whole[:, _POPULATION]
        )

    def _authors(self, rows: Floats) -> list[tuple[Worker, int]]:
        ids, counts = np.unique(
            author_of(rows[:, _ASSIGNMENT].astype(np.int64)), return_counts=True
        )
        agents = map(self.model.agents_by_id.get, ids.tolist())
        pairs = zip(agents, counts.tolist(), strict=True)
        return [(agent, count) for agent, count in pairs if isinstance(agent, Worker)]


def _total(rows: Floats) -> int:
    return int(np.rint(rows[:, _PRICE] * _MILLIONTHS).astype(np.int64).sum())


def _rewards(rows: Floats) -> Counter[int]:
    sums = np.bincount(
        rows[:, _POPULATION].astype(np.int64), np.rint(rows[:, _REWARD] * _MILLIONTHS)
    )
    return Counter(dict(enumerate(map(int, sums))))
