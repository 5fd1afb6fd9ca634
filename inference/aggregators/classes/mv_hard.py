"""The vote with a hard penalty."""

from typing import Literal

import numpy as np

from ....core.arrays import Floats, Ints, compact
from .method import Inferred
from .reputation import ReputationFilter, disputed
from .semi_matching import optimal_semi_matching
from .votes import Votes, normalised


class MVHard(ReputationFilter, kind="mv_hard"):
    """Charges each disputed answer to one worker who gave it, and distrusts the most charged.

    Each distinct answer to a task with disagreement goes to one of the workers who gave it, so that
    their loads are as even as can be: an optimal semi-matching. A worker who often stands alone
    cannot share its load, which is its penalty.

    Jagabathula, Subramanian and Venkataraman 2014, "Reputation-based worker filtering in
    crowdsourcing".

    >>> import pandas as pd
    >>> rows = zip("111222333", "abcabcabc", "xxyyyxxxy")
    >>> answers = pd.DataFrame(rows, columns=["task", "worker", "label"])
    >>> MVHard(drops=1).fit(answers).confidence_.tolist()
    [1.0, 1.0, 1.0]
    """

    rule: Literal["drop", "lower_load"] = "drop"
    """`drop` votes without the most charged workers. `lower_load` drops nobody, and takes the
    label whose worker is charged least."""

    def penalties(self, votes: Votes, rows: Ints) -> Floats:
        _, charged = _charge(votes, rows)
        return np.bincount(charged, minlength=votes.n_workers).astype(np.float64)

    def infer(self, votes: Votes) -> Inferred:
        if self.rule == "drop":
            return super().infer(votes)
        weights = votes.shares().ravel()
        rows = disputed(votes, np.arange(len(votes.task)))
        if len(rows):
            cells, charged = _charge(votes, rows)
            # A share is less than 1, so the vote only parts equal loads.
            weights[cells] = 1 / (np.bincount(charged)[charged] - weights[cells] / 2)
        return Inferred(normalised(weights.reshape(votes.n_tasks, -1)))


def _charge(votes: Votes, rows: Ints) -> tuple[Ints, Ints]:
    """The distinct (task, label) cells of these rows, and the worker charged with each."""
    cells, job = compact(votes.cell[rows])
    return cells, optimal_semi_matching(job, votes.worker[rows], votes.stream.generator("matching"))
