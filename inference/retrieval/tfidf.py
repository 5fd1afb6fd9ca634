"""Nearest centroid on TF-IDF vectors (Rocchio's classifier).

scikit-learn's vectoriser took 6 times as long over 60 retrainings, and as long again to import.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy import sparse

from ...core.arrays import Floats, Ints, positions
from ...core.words import split_words
from .guide import Ranker, Scores
from .retriever import Retriever


class TfIdf(Retriever, kind="tfidf"):
    """Picks the answer whose examples share the most rare words with the question."""

    stem: int = Field(5, ge=0)
    """Words are cut to this many letters, so that "painted" meets "painter". 0 keeps them whole."""

    def fit(self, texts: Sequence[str], answers: Ints, n_answers: int) -> Ranker:
        text, hashes, counts = _words(texts, self.stem)
        vocabulary, word, texts_with = np.unique(hashes, return_inverse=True, return_counts=True)
        rarity = 1 + np.log((1 + len(texts)) / (1 + texts_with))
        weights = _unit_rows(text, (1 + np.log(counts)) * rarity[word])
        centroids = sparse.csr_array(
            (weights, (word, answers[text])), shape=(len(vocabulary), n_answers)
        )
        centroids.data = _unit_rows(centroids.indices, centroids.data)
        return _Centroids(self.stem, vocabulary, rarity, centroids.astype(np.float32))


@dataclass(frozen=True)
class _Centroids:
    stem: int
    vocabulary: Ints
    """The words' hashes, in rising order."""
    rarity: Floats
    centroids: "sparse.csr_array[np.float32]"
    """[word, answer]"""

    def scores(self, questions: Sequence[str]) -> Scores:
        text, distinct, column, counts = _question_words(tuple(questions), self.stem)
        word = positions(self.vocabulary, distinct)
        known = word >= 0
        rows = known[column]
        weights = _unit_rows(
            text[rows], (1 + np.log(counts[rows])) * self.rarity[word[column[rows]]]
        )
        asked = sparse.csr_array(
            (weights.astype(np.float32), (text[rows], (np.cumsum(known) - 1)[column[rows]])),
            shape=(len(questions), int(known.sum())),
        )
        # Common words fill the product in, so it is faster with one side dense.
        return np.asarray(asked @ self.centroids[word[known]].toarray())


@lru_cache(maxsize=1)
def _question_words(questions: tuple[str, ...], stem: int) -> tuple[Ints, Ints, Ints, Ints]:
    """Each night's guide is asked the same questions."""
    text, hashes, counts = _words(questions, stem)
    distinct, column = np.unique(hashes, return_inverse=True)
    return text, distinct, column, counts


def _unit_rows(row: NDArray[np.integer], weights: Floats) -> Floats:
    return np.asarray(weights / np.sqrt(np.bincount(row, weights * weights))[row])


def _words(texts: Sequence[str], stem: int) -> tuple[Ints, Ints, Ints]:
    """For each distinct word of each text: the text's place, the word's hash and its count."""
    bags = [_bag(text, stem) for text in texts]
    hashes, counts = np.frombuffer(b"".join(bags), dtype=np.int64).reshape(-1, 2).T
    sizes = np.fromiter(map(len, bags), np.int64, len(bags)) // 16
    return np.arange(len(bags)).repeat(sizes), hashes, counts


@lru_cache(maxsize=2**18)
def _bag(text: str, stem: int) -> bytes:
    """A guide is retrained on much the same texts each night, so each is split only once."""
    words = (word[:stem] if stem and word.isalpha() else word for word in split_words(text))
    counts = Counter(crc32(word.encode()) for word in words)
    return np.array(list(counts.items()), dtype=np.int64).tobytes()
