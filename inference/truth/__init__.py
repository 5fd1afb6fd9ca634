"""Truth inference: from many workers' answers to one label a task.

>>> import pandas as pd
>>> answers = pd.DataFrame({"task": "t", "worker": ["a", "b", "c"], "label": ["cat", "cat", "dog"]})
>>> MajorityVote().fit_predict(answers).to_dict()
{'t': 'cat'}
"""

from .dawid_skene import DawidSkene
from .majority_vote import MajorityVote
from .method import Inferred, TruthMethod
from .votes import Votes

__all__ = ["DawidSkene", "Inferred", "MajorityVote", "TruthMethod", "Votes"]
