"""The vote with a soft penalty."""

import numpy as np

from ....core.arrays import Floats, Ints
from .reputation import ReputationFilter
from .votes import Votes


class MVSoft(ReputationFilter, kind="mv_soft"):
    """The vote, after dropping the workers who most often stand alone.

    On a task with disagreement, an answer costs its worker 1 / the number who gave it. The worker
    with the highest mean cost is dropped and the costs are counted again, `drops` times.

    Jagabathula, Subramanian and Venkataraman 2014, "Reputation-based worker filtering in
    crowdsourcing".

    >>> import pandas as pd
    >>> rows = zip("111222333", "abcabcabc", "xxyyyxxxy")
    >>> answers = pd.DataFrame(rows, columns=["task", "worker", "label"])
    >>> MVSoft(drops=1).fit(answers).confidence_.tolist()
    [1.0, 1.0, 1.0]
    """

    def penalties(self, votes: Votes, rows: Ints) -> Floats:
        worker, cell = votes.worker[rows], votes.cell[rows]
        costs = np.bincount(worker, 1 / np.bincount(cell)[cell], votes.n_workers)
        return costs / np.maximum(np.bincount(worker, minlength=votes.n_workers), 1)
