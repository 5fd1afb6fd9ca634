"""Truth discovery by weighted votes."""

import numpy as np
from pydantic import Field

from .method import Inferred, TruthMethod
from .votes import Votes, normalised

_LEAST_WEIGHT = 1e-6  # So that the worst worker still decides a task that nobody else answered.


class PM(TruthMethod, kind="pm"):
    """A weighted vote, in which a worker's weight falls with the logarithm of its errors.

    It starts from the vote. Each round counts the answers in which a worker differs from the
    labels, weighs the worker by -log(its errors / the most errors), and votes again.

    Li, Li, Gao, Zhao, Fan and Han 2014, "Resolving conflicts in heterogeneous data by truth
    discovery and source reliability estimation".

    >>> import pandas as pd
    >>> rows = zip("111222333", "abcabcabc", "xxyyyxxxy")
    >>> answers = pd.DataFrame(rows, columns=["task", "worker", "label"])
    >>> PM().fit_predict(answers).tolist()
    ['x', 'y', 'x']
    """

    changeable = ("max_iter",)

    max_iter: int = Field(10, ge=1, le=1_000_000)
    """The most rounds. They stop sooner if no label changes."""
    least_errors: float = Field(0.5, gt=0)
    """The errors counted against a worker who made none."""

    def infer(self, votes: Votes) -> Inferred:
        labels = votes.best(votes.start())
        for _ in range(self.max_iter):
            errors = np.bincount(votes.worker, votes.label != labels[votes.task], votes.n_workers)
            errors = np.maximum(errors, self.least_errors)
            weights = np.log(errors.max() / errors) + _LEAST_WEIGHT
            shares = votes.with_known(normalised(votes.tally(weights[votes.worker])))
            earlier, labels = labels, votes.best(shares)
            if np.array_equal(earlier, labels):
                break
        return Inferred(shares)
