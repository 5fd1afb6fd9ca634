"""The questions of a run: which set each is in, and which ones a visitor asks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Ints
from ...core.items import ItemTable
from ...core.streams import Stream
from ...formats.corpus import Corpus
from ...inference.components.library import Library
from .split import INITIAL, SIMULATION, VALIDATION


class Questions:
    """The corpus's questions come first, and the irrelevant ones after them."""

    def __init__(self, corpus: Corpus, sets: Ints, *, sets_alike: bool) -> None:
        self.corpus, self.sets = corpus, sets
        self.texts = corpus.questions + corpus.irrelevant
        self.curated = np.append(sets == INITIAL, np.zeros(len(corpus.irrelevant), dtype=bool))
        self.words = [len(text.split()) for text in self.texts]
        groups = [sets == INITIAL, sets == SIMULATION] if sets_alike else [sets != VALIDATION]
        self._head, self._tail = (
            [np.flatnonzero(source & group).tolist() for group in groups]
            for source in (corpus.head, ~corpus.head)
        )
        sizes = [len(pools[0]) for pools in (self._head, self._tail) if pools[0]]
        self._plenty = 0 if sets_alike else min(sizes)
        """So many questions exhaust no source."""
        self._irrelevant = [list(range(len(sets), len(self.texts)))]

    def first_answers(self) -> Ints:
        """The first right answer to each of the corpus's questions, which is its topic."""
        pairs, count = self.corpus.pairs, len(self.corpus.answers)
        return pairs[np.searchsorted(pairs, np.arange(len(self.sets)) * count)] % count

    def library(self) -> Library:
        """All that the guide's owner may know."""
        texts = list(self.texts)
        for question in np.flatnonzero(self.sets == VALIDATION).tolist():
            texts[question] = ""
        pairs, answers = self.corpus.pairs, self.corpus.answers
        return Library(texts, answers, pairs[self.curated[pairs // len(answers)]])

    def draw(
        self, count: int, head_share: float, irrelevant_share: float, lots: Stream
    ) -> list[int]:
        """Distinct questions. When one source runs out the other stands in, until both have."""
        asked: dict[int, None] = {}
        if not irrelevant_share and count <= self._plenty:  # The usual case, and thrice as quick.
            (head,), (tail,), uniform = self._head, self._tail, lots.uniform
            head, tail = head or tail, tail or head
            for _ in range(count):
                pool = head if uniform() < head_share else tail
                while (question := pool[int(uniform() * len(pool))]) in asked:
                    pass
                asked[question] = None
            return list(asked)
        taken: dict[int, int] = {}
        for _ in range(count):
            if irrelevant_share and lots.uniform() < irrelevant_share:
                choices = [self._irrelevant]
            elif lots.uniform() < head_share:
                choices = [self._head, self._tail]
            else:
                choices = [self._tail, self._head]
            for pools in choices:
                left = pools
                if len(pools) > 1 or len(pools[0]) < count:
                    left = [pool for pool in pools if taken.get(id(pool), 0) < len(pool)]
                if left:
                    pool = left[int(lots.uniform() * len(left))] if len(left) > 1 else left[0]
                    while (question := pool[int(lots.uniform() * len(pool))]) in asked:
                        pass
                    asked[question] = None
                    taken[id(pool)] = taken.get(id(pool), 0) + 1
                    break
        return list(asked)


class QuestionTable(ItemTable):
    """An item is a `question`, with its `text`, and the answer that was shown, its `subject`."""

    def __init__(self, questions: Questions) -> None:
        ids, texts = np.arange(len(questions.texts)), questions.library().questions
        irrelevant, text = ids >= len(questions.sets), np.array(texts, dtype=object)
        super().__init__({"question": ids, "text": text, "irrelevant": irrelevant, "subject": ()})
        self.subjects = questions.corpus.answer_names

    def column(self, name: str, items: Ints) -> NDArray[Any]:
        question, answer = np.divmod(items, len(self.subjects))
        return answer if name == "subject" else super().column(name, question)
