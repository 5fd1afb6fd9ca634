"""A trained question-answering system."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Floats, Ints

_CELLS = 2**22
"""The most scores that are held at once."""


Scores = NDArray[np.floating[Any]]


class Ranker(Protocol):
    """A trained model. It must pickle."""

    def scores(self, questions: Sequence[str]) -> Scores:
        """A new array of [question, answer], in which higher is better."""


@dataclass(frozen=True, eq=False)
class Guide:
    ranker: Ranker
    answers: Ints
    """The answer for each of the ranker's columns. Their seeded order breaks ties."""
    hidden: Ints
    """The pairs that are not shown, in rising order, as `question * len(answers) + answer`."""

    def reply(self, questions: Sequence[str]) -> tuple[Ints, Floats]:
        """The best answer to each question, and its score. A question's id is its position."""
        n_answers = len(self.answers)
        column_of = np.argsort(self.answers)
        step = max(_CELLS // n_answers, 1)
        replies, best = [], []
        for first in range(0, len(questions), step):
            asked = questions[first : first + step]
            scores = np.asarray(self.ranker.scores(asked))
            if scores.shape != (len(asked), n_answers) or scores.dtype.kind != "f":
                raise ValueError("a retriever must give a float for each question and answer")
            low, high = np.searchsorted(self.hidden, np.array([first, first + step]) * n_answers)
            question, answer = np.divmod(self.hidden[low:high], n_answers)
            scores[question - first, column_of[answer]] = -np.inf
            columns = scores.argmax(axis=1)
            replies.append(self.answers[columns])
            best.append(scores[np.arange(len(asked)), columns])
        return np.concatenate(replies), np.concatenate(best).astype(np.float64)

    predict = reply
