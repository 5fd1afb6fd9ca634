"""What the two methods of Jagabathula, Subramanian and Venkataraman 2014, "Reputation-based
worker filtering in crowdsourcing", share: drop the most penalised worker, and look again."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
from pydantic import Field

from ....core.arrays import Floats, Ints
from .method import Inferred, TruthMethod
from .votes import Votes, normalised


class ReputationFilter(TruthMethod):
    changeable: ClassVar[tuple[str, ...]] = ("drops",)

    drops: int = Field(10, ge=0)
    """How many workers to drop, one at a time. More than half of the workers always stay."""

    @abstractmethod
    def penalties(self, votes: Votes, rows: Ints) -> Floats:
        """Each worker's penalty for these answers, which are all on disputed tasks."""

    def infer(self, votes: Votes) -> Inferred:
        kept = np.ones(votes.n_workers, dtype=bool)
        lots = votes.stream.at(np.arange(votes.n_workers), "drop")
        rows = np.arange(len(votes.task))
        for _ in range(min(self.drops, (votes.n_workers - 1) // 2)):
            rows = disputed(votes, rows[kept[votes.worker[rows]]])
            if len(rows) == 0:
                break
            penalties = self.penalties(votes, rows)
            kept[np.argmax(lots * (penalties > penalties.max() - 1e-9))] = False
        tally = votes.tally(kept[votes.worker].astype(np.float64))
        abandoned = tally @ np.ones(votes.n_classes) == 0
        tally[abandoned] = votes.tally()[abandoned]
        return Inferred(normalised(tally))


def disputed(votes: Votes, rows: Ints) -> Ints:
    """Those of the rows whose task has different answers among them."""
    task, cell = votes.task[rows], votes.cell[rows]
    return rows[np.bincount(cell)[cell] < np.bincount(task)[task]]
