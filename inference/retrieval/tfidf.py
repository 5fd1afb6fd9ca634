"""Nearest centroid on TF-IDF vectors (Rocchio's classifier).

scikit-learn's vectoriser took 6 times as long over 60 retrainings, and as long again to import.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy import sparse

from ...core.arrays import Floats, Ints, compact, positions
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
        cells, cell = compact(word * n_answers + answers[text])
        (word, answer), sums = np.divmod(cells, n_answers), np.bincount(cell, weights)
        centroids = _Cells(word, answer, _unit_rows(answer, sums).astype(np.float32), n_answers)
        return _Centroids(self.stem, vocabulary, rarity, centroids)


class _Cells(NamedTuple):
    """The centroids' weights that are not zero."""

    word: Ints
    answer: Ints
    weight: NDArray[np.float32]
    n_answers: int


@dataclass(frozen=True)
class _Centroids:
    stem: int
    vocabulary: Ints
    """The words' hashes, in rising order."""
    rarity: Floats
    centroids: _Cells

    def scores(self, questions: Sequence[str]) -> Scores:
        text, distinct, column, often = _question_words(tuple(questions), self.stem)
        word, cells = positions(self.vocabulary, distinct), self.centroids
        weights = _unit_rows(text, often * np.append(self.rarity, 0)[word][column])
        starts = np.searchsorted(text, np.arange(len(questions) + 1))
        asked = sparse.csr_array(
            (weights.astype(np.float32), column, starts), shape=(len(questions), len(distinct))
        )
        # Common words fill the product in, so it is faster with one side dense.
        dense = np.zeros((len(distinct) + 1, cells.n_answers), dtype=np.float32)
        dense[positions(distinct, self.vocabulary)[cells.word], cells.answer] = cells.weight
        return np.asarray(asked @ dense[:-1])


@lru_cache(maxsize=1)
def _question_words(questions: tuple[str, ...], stem: int) -> tuple[Ints, Ints, Ints, Floats]:
    """Each night's guide is asked the same questions."""
    text, hashes, counts = _words(questions, stem)
    distinct, column = np.unique(hashes, return_inverse=True)
    order = np.lexsort((column, text))
    return text[order], distinct, column[order], 1 + np.log(counts[order])


def _unit_rows(row: NDArray[np.integer], weights: NDArray[np.number]) -> Floats:
    return np.asarray(
        weights / np.maximum(np.sqrt(np.bincount(row, weights * weights)), 1e-300)[row]
    )


def _words(texts: Sequence[str], stem: int) -> tuple[Ints, Ints, Ints]:
    """For each distinct word of each text: the text's place, the word's hash and its count."""
    bags = list(map(_bags(stem), texts))
    hashes, counts = np.frombuffer(b"".join(bags), dtype=np.int64).reshape(-1, 2).T
    sizes = np.fromiter(map(len, bags), np.int64, len(bags)) // 16
    return np.arange(len(bags)).repeat(sizes), hashes, counts


@cache
def _bags(stem: int) -> Callable[[str], bytes]:
    """A guide is retrained on much the same texts each night, so each is split only once."""
    return lru_cache(maxsize=2**18)(partial(_bag, stem))


def _bag(stem: int, text: str) -> bytes:
    words = (word[:stem] if stem and word.isalpha() else word for word in split_words(text))
    counts = Counter(crc32(word.encode()) for word in words)
    return np.array(list(counts.items()), dtype=np.int64).tobytes()
