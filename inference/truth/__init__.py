"""Truth inference: from many workers' answers to one label a task.

>>> import pandas as pd
>>> answers = pd.DataFrame({"task": "t", "worker": ["a", "b", "c"], "label": ["cat", "cat", "dog"]})
>>> MajorityVote().fit_predict(answers).to_dict()
{'t': 'cat'}
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import crowdtruth as crowdtruth
from .anchored import Anchored
from .bcc import BCC
from .crowd_kit import CrowdKit
from .dawid_skene import DawidSkene
from .ebcc import EBCC
from .kos import KOS
from .laa_s import LAAS
from .majority_vote import MajorityVote
from .method import Inferred, TruthMethod
from .mv_hard import MVHard
from .mv_soft import MVSoft
from .one_coin import OneCoin
from .pm import PM
from .pooled import PooledDawidSkene
from .votes import Votes

if TYPE_CHECKING:
    from ..aggregation import Aggregation, aggregate

DEFAULT_METHOD = PooledDawidSkene.registered_as
"""The kind that `aggregate` uses for classes."""

__all__ = [
    "BCC",
    "EBCC",
    "KOS",
    "LAAS",
    "PM",
    "Aggregation",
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
    "aggregate",
]


def __getattr__(name: str) -> Any:
    if name in ("Aggregation", "aggregate"):  # They rest on this package, so they come later.
        return getattr(import_module("..aggregation", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
