"""Whether an answer is right for a question."""

from typing import Annotated

import numpy as np

from ...core.arrays import Bools, Ints, positions
from ...core.errors import InputError
from ...core.kinds import ByName, Kind
from ...core.units import Share
from ...core.words import split_words
from ...formats.corpus import Corpus


class GuideJudge(Kind):
    family = "judge"

    _corpus: Corpus

    def start(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def right(self, pairs: Ints) -> Bools:
        """A pair is `question * len(corpus.answers) + answer`."""
        return positions(self._corpus.pairs, pairs) >= 0


class Exact(GuideJudge, kind="exact"):
    """Accepts only the answers that the corpus gives for the question."""


class Nugget(GuideJudge, kind="nugget"):
    """Also accepts any answer that holds most of the words of the question's nugget."""

    boundary: Share = 0.5
    """The share of the nugget's words that an answer must exceed."""

    _nuggets: dict[int, list[frozenset[str]]]
    _answers: list[frozenset[str]]

    def start(self, corpus: Corpus) -> None:
        if not any(corpus.nuggets):
            raise InputError("the corpus has no nuggets. Add the column nugget, or judge by exact")
        super().start(corpus)
        self._answers = [frozenset(split_words(text)) for text in corpus.answers]
        self._nuggets = {}
        for pair, nugget in zip(corpus.pairs.tolist(), corpus.nuggets, strict=True):
            words = frozenset(split_words(nugget))
            self._nuggets.setdefault(pair // len(corpus.answers), []).append(words)

    def right(self, pairs: Ints) -> Bools:
        nuggets, answers, right = self._nuggets, self._answers, super().right(pairs)
        for row in np.flatnonzero(~right).tolist():
            question, answer = divmod(int(pairs[row]), len(answers))
            right[row] = any(
                len(words & answers[answer]) > self.boundary * len(words)
                for words in nuggets.get(question, ())
            )
        return right


JudgeField = Annotated[GuideJudge, ByName("judge")]
