"""Retrieval: from a question's text to one of a fixed set of answers.

>>> import numpy as np
>>> ranker = TfIdf().fit(["Who painted it?", "How big is it?"], np.array([0, 1]), n_answers=2)
>>> ranker.scores(["painted by whom"]).argmax(axis=1).tolist()
[0]
"""

from . import retrain as retrain
from .guide import Guide, Ranker
from .retriever import Retriever
from .rules import Lessons, NetVotes, Rule, Suppress
from .tfidf import TfIdf
from .vectors import MeanVectors

__all__ = [
    "Guide",
    "Lessons",
    "MeanVectors",
    "NetVotes",
    "Ranker",
    "Retriever",
    "Rule",
    "Suppress",
    "TfIdf",
]
