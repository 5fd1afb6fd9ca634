"""The one interface of all retrieval models."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from ...core.arrays import Ints
from ..learners import Examples, Learner
from .guide import Guide, Ranker


class Retriever(Learner):
    """A learner that picks one of many answers for a text. A subclass defines `fit`."""

    family = "retriever"
    reads = "text"

    def learn(self, examples: Examples) -> Guide:
        count = examples.n_classes
        order = examples.stream.generator("ties").permutation(count)
        ranker = self.fit(examples.inputs, np.argsort(order)[examples.labels], count)
        return Guide(ranker, order, hidden=order[:0])

    @abstractmethod
    def fit(self, texts: Sequence[str], answers: Ints, n_answers: int) -> Ranker:
        """Learn from example texts, each with its answer's number. An answer may have none."""
