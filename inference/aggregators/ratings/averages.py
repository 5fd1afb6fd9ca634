"""Methods that treat all workers alike."""

import numpy as np

from ....core.arrays import Floats
from .method import RatingMethod
from .table import Ratings


class Mean(RatingMethod, kind="mean"):
    """The mean of a task's ratings.

    >>> import pandas as pd
    >>> answers = pd.DataFrame({"task": "t", "worker": ["a", "b", "c"], "label": [1, 3, 5]})
    >>> Mean().fit_predict(answers).to_dict()
    {'t': 3.0}
    """

    itemwise = True

    def infer(self, ratings: Ratings) -> Floats:
        return ratings.task_mean(ratings.value)


class Median(RatingMethod, kind="median"):
    """The middle one of a task's ratings, or halfway between the two in the middle.

    >>> import pandas as pd
    >>> answers = pd.DataFrame({"task": "t", "worker": list("abcd"), "label": [1, 1, 2, 5]})
    >>> Median().fit_predict(answers).to_dict()
    {'t': 1.5}
    """

    itemwise = True

    def infer(self, ratings: Ratings) -> Floats:
        ordered, count = ratings.value[np.lexsort((ratings.value, ratings.task))], ratings.per_task
        first = np.cumsum(count) - count
        return np.asarray((ordered[first + (count - 1) // 2] + ordered[first + count // 2]) / 2)
