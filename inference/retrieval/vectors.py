"""Nearest centroid on averaged word vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from scipy import sparse

from ...core.arrays import Ints
from ...core.settings import InputFile
from ..word_vectors import Vectors, WordVectors, load_word_vectors, unit_length
from .guide import Ranker, Scores
from .retriever import Retriever


class MeanVectors(Retriever, kind="word_vectors"):
    """Picks the answer whose examples are nearest to the question in meaning."""

    vectors: InputFile | None = None
    """A word2vec or GloVe file. Without it, WordLlama's vectors."""

    def fit(self, texts: Sequence[str], answers: Ints, n_answers: int) -> Ranker:
        count = len(texts)
        members = sparse.csr_array(
            (np.ones(count, np.float32), (answers, np.arange(count))), shape=(n_answers, count)
        )
        centroids = unit_length(members @ _embed(self.vectors, texts))
        return _Centroids(self.vectors, centroids)


@dataclass(frozen=True)
class _Centroids:
    vectors: Path | None
    centroids: Vectors

    def scores(self, questions: Sequence[str]) -> Scores:
        cosines = _embed(self.vectors, questions) @ self.centroids.T
        cosines[:, ~self.centroids.any(axis=1)] = -1  # Answers without an example come last.
        return cosines


def _embed(path: Path | None, texts: Sequence[str]) -> Vectors:
    vectors = load_word_vectors(path)
    rows = [_of_text(vectors, text) for text in texts]
    return np.array(rows, dtype=np.float32).reshape(len(texts), vectors.dimensions)


@lru_cache(maxsize=2**16)
def _of_text(vectors: WordVectors, text: str) -> Vectors:
    return np.asarray(vectors.of_texts([text])[0])
