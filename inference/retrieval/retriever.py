"""The one interface of all retrieval models."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Ints
from ...core.kinds import Kind

Scores = NDArray[np.floating[Any]]


class Ranker(Protocol):
    """A trained model. It must pickle."""

    def scores(self, questions: Sequence[str]) -> Scores:
        """A new array of [question, answer], in which higher is better."""


class Retriever(Kind):
    family = "retriever"

    @abstractmethod
    def fit(self, texts: Sequence[str], answers: Ints, n_answers: int) -> Ranker:
        """Learn from example texts, each with its answer's number. An answer may have none."""
