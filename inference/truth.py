"""Truth inference: from many workers' answers to one label a task.

>>> import pandas as pd
>>> answers = pd.DataFrame({"task": "t", "worker": ["a", "b", "c"], "label": ["cat", "cat", "dog"]})
>>> MajorityVote().fit_predict(answers).to_dict()
{'t': 'cat'}
"""

from .aggregators.classes import crowdtruth as crowdtruth
from .aggregators.classes.anchored import Anchored
from .aggregators.classes.bcc import BCC
from .aggregators.classes.crowd_kit import CrowdKit
from .aggregators.classes.dawid_skene import DawidSkene
from .aggregators.classes.ebcc import EBCC
from .aggregators.classes.kos import KOS
from .aggregators.classes.laa_s import LAAS
from .aggregators.classes.majority_vote import MajorityVote
from .aggregators.classes.method import Inferred, TruthMethod
from .aggregators.classes.mv_hard import MVHard
from .aggregators.classes.mv_soft import MVSoft
from .aggregators.classes.one_coin import OneCoin
from .aggregators.classes.pm import PM
from .aggregators.classes.pooled import PooledDawidSkene
from .aggregators.classes.votes import Votes

DEFAULT_METHOD = PooledDawidSkene.registered_as
"""The kind that `aggregate` uses for classes."""

__all__ = [
    "BCC",
    "EBCC",
    "KOS",
    "LAAS",
    "PM",
    "Anchored",
    "CrowdKit",
    "DawidSkene",
    "Inferred",
    "MVHard",
    "MVSoft",
    "MajorityVote",
    "OneCoin",
    "PooledDawidSkene",
    "TruthMethod",
    "Votes",
]
