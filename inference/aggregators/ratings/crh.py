"""Conflict resolution on heterogeneous data, for numbers."""

import numpy as np
from pydantic import Field

from ....core.arrays import Floats
from .method import RatingMethod
from .table import Ratings

_TINY = 1e-9  # Keeps a faultless worker's weight finite, and a lone worker's above 0.


class CRH(RatingMethod, kind="crh"):
    """A weighted mean, in which a worker's weight falls with the logarithm of its squared errors.

    From the mean on, it alternates between the two. A worker's weight is -log of its share of all
    squared errors, so a busy worker gets less than an idle one who is as good. After Li, Li, Gao,
    Zhao, Fan and Han 2014, "Resolving conflicts in heterogeneous data by truth discovery and
    source reliability estimation".

    >>> import pandas as pd
    >>> answers = pd.DataFrame({"task": "t", "worker": ["a", "b", "c"], "label": [2, 2, 5]})
    >>> CRH().fit_predict(answers).round(2).to_dict()
    {'t': 2.0}
    """

    changeable = ("max_iter",)

    max_iter: int = Field(10, ge=1, le=1_000_000)
    """How many rounds."""

    def infer(self, ratings: Ratings) -> Floats:
        values = ratings.task_mean(ratings.value)
        for _ in range(self.max_iter):
            squares = (ratings.value - ratings.with_known(values)[ratings.task]) ** 2
            errors = np.bincount(ratings.worker, squares) + _TINY * ratings.variance
            weights = np.log(errors.sum() / errors) + _TINY
            values = ratings.task_mean(ratings.value, weights[ratings.worker])
        return values
