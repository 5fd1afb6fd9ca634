"""Jagabathula, Subramanian and Venkataraman 2014: the soft penalty."""

import numpy as np

from ...core.arrays import Floats, Ints
from .reputation import ReputationFilter
from .votes import Votes


class MVSoft(ReputationFilter, kind="mv_soft"):
    """The vote, without the workers whose disputed answers have the least company."""

    def penalties(self, votes: Votes, rows: Ints) -> Floats:
        worker, cell = votes.worker[rows], votes.cell[rows]
        costs = np.bincount(worker, 1 / np.bincount(cell)[cell], votes.n_workers)
        return costs / np.maximum(np.bincount(worker, minlength=votes.n_workers), 1)
