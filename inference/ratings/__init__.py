"""Inference from ratings: from many workers' numbers to one number a task.

>>> import pandas as pd
>>> answers = pd.DataFrame({"task": "t", "worker": ["a", "b", "c"], "label": [1, 2, 5]})
>>> Median().fit_predict(answers).to_dict()
{'t': 2.0}
"""

from .averages import Mean, Median
from .crh import CRH
from .method import RatingMethod
from .rater_model import RaterModel
from .table import Ratings

__all__ = ["CRH", "Mean", "Median", "RaterModel", "RatingMethod", "Ratings"]
