"""Work that awaits approval, what has been paid, and workers' reputations."""

from array import array
from bisect import bisect_left

import numpy as np

from ...agents.worker.agent import Worker
from ...core.arrays import Floats, Ints
from ...core.model import Model
from ..base.turns import author_of

_WIDTH = 4  # time, assignment, HIT, price
_MILLIONTHS = 1_000_000  # Money is summed in whole numbers, so the order does not matter.


class Ledger:
    def __init__(self, model: Model, approval_delay: float) -> None:
        self.model = model
        self.approval_delay = approval_delay
        self.rejected = 0
        self._paid = 0
        self._waiting = array("d")
        self.add = self._waiting.fromlist
        """Takes [time, assignment, HIT, price]."""

    @property
    def paid(self) -> float:
        self.approve_due()
        return self._paid / _MILLIONTHS

    @property
    def owed(self) -> float:
        """For work that is neither approved nor rejected yet."""
        self.approve_due()
        return _total(self._rows()) / _MILLIONTHS

    def approve_due(self) -> None:
        cutoff = self.model.now - self.approval_delay
        if self._waiting and self._waiting[0] < cutoff:
            count = _WIDTH * bisect_left(
                range(0, len(self._waiting), _WIDTH), cutoff, key=self._waiting.__getitem__
            )
            due = np.array(self._waiting[:count]).reshape(-1, _WIDTH)
            del self._waiting[:count]
            self._paid += _total(due)
            for worker, count in self._authors(due):
                worker.approved += count

    def reject(self, assignments: Ints) -> tuple[Ints, Ints]:
        """Returns those that were still waiting, and the HIT of each."""
        self.approve_due()
        rows = self._rows()
        named = np.isin(rows[:, 1].astype(np.int64), assignments)
        self._waiting[:] = array("d", rows[~named].tobytes())
        self.rejected += int(named.sum())
        for worker, count in self._authors(rows[named]):
            worker.rejected += count
        return rows[named, 1].astype(np.int64), rows[named, 2].astype(np.int64)

    def _rows(self) -> Floats:
        return np.array(self._waiting).reshape(-1, _WIDTH)

    def _authors(self, rows: Floats) -> list[tuple[Worker, int]]:
        ids, counts = np.unique(author_of(rows[:, 1].astype(np.int64)), return_counts=True)
        agents = map(self.model.agents_by_id.get, ids.tolist())
        pairs = zip(agents, counts.tolist(), strict=True)
        return [(agent, count) for agent, count in pairs if isinstance(agent, Worker)]


def _total(rows: Floats) -> int:
    return int(np.rint(rows[:, 3] * _MILLIONTHS).astype(np.int64).sum())
