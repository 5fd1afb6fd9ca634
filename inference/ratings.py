"""Inference from ratings: from many workers' numbers to one number a task.

>>> import pandas as pd
>>> answers = pd.DataFrame({"task": "t", "worker": ["a", "b", "c"], "label": [1, 2, 5]})
>>> Median().fit_predict(answers).to_dict()
{'t': 2.0}
"""

from .aggregators.ratings.averages import Mean, Median
from .aggregators.ratings.crh import CRH
from .aggregators.ratings.method import RatingMethod
from .aggregators.ratings.rater_model import RaterModel
from .aggregators.ratings.table import Ratings

__all__ = ["CRH", "Mean", "Median", "RaterModel", "RatingMethod", "Ratings"]
