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

from ...core.arrays import Floats, Ints, positions
from ...core.words import split_words
from .guide import Ranker, Scores
from .retriever import Retriever


class TfIdf(Retriever, kind="tfidf"):
    """Picks the answer whose examples share the most rare words with the question."""

    stem: int = Field(5, ge=0)
    """Words are cut to this many letters, so that "painted" meets "painter". 0 keeps them whole."""

    def fit(self, texts: Sequence[str], answers: Ints, n_answers: int) -> Ranker:
        by_answer = np.argsort(answers, kind="stable")
        text, hashes, counts = _words([texts[place] for place in by_answer.tolist()], self.stem)
        # One sort, of hashes with their places in the low bits, orders by word and then by answer.
        keys = np.sort(hashes << 31 | np.arange(len(hashes)))
        hashes, order = keys >> 31, keys & (2**31 - 1)
        text = text[order]
        answer = answers[by_answer][text]
        firsts, word = _runs(hashes)
        rarity = 1 + np.log((1 + len(texts)) / (1 + np.bincount(word)))
        weights = _unit_rows(text, (1 + np.log(counts[order])) * rarity[word])
        cells, cell = _runs(word * n_answers + answer)
        sums = _unit_rows(answer[cells], np.bincount(cell, weights)).astype(np.float32)
        centroids = _Cells(word[cells], answer[cells], sums, n_answers)
        return _Centroids(self.stem, hashes[firsts], rarity, centroids)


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


def _runs(ordered: Ints) -> tuple[Ints, Ints]:
    """Where each run of equal values begins, and each value's run."""
    begins = np.ones(len(ordered), dtype=bool)
    begins[1:] = ordered[1:] != ordered[:-1]
    return np.flatnonzero(begins), np.cumsum(begins) - 1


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
