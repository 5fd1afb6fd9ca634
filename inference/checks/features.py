"""Turns a check into what a network is given: word vectors, and the features with no weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ...core.words import split_words
from ..word_vectors import WordVectors, unit_length
from .equations import reconstruction_features
from .numerals import with_digits
from .spelling import rarity


@dataclass(frozen=True)
class Encoded:
    sentences: list[Tensor]
    """The question's word vectors, then each option's."""
    features: Tensor
    """[option, feature]"""


class Encoder:
    """Reads checks for one of the four networks: with or without equations 3 to 7, and as
    published or repaired."""

    def __init__(self, vectors: WordVectors, *, reconstructs: bool, repaired: bool) -> None:
        self.vectors = vectors
        self.reconstructs = reconstructs
        self.repaired = repaired
        self._centre = vectors.table.mean(axis=0)
        self._known: dict[str, np.ndarray] = {}

    def encode(self, text: str, options: Sequence[str]) -> Encoded:
        question, *answers = words = [self._words(part) for part in (text, *options)]
        sentences = [self._embed(sentence) for sentence in words]
        columns = []
        if self.reconstructs:
            rows = [reconstruction_features(sentences[0], answer) for answer in sentences[1:]]
            columns.append(torch.stack(rows))
        if self.repaired:
            columns.append(torch.tensor(_word_counts(question, answers)))
            # A soft count: how near, on average, an option's words come to one of the question's.
            nearness = [(answer @ sentences[0].T).amax(dim=1).mean() for answer in sentences[1:]]
            columns.append(torch.stack(nearness)[:, None])
        elif not self.reconstructs:
            # BCNN has the two lengths as features, which AC-EasyPass leaves out.
            columns.append(torch.tensor([[len(question), len(answer)] for answer in answers]) / 40)
        return Encoded(sentences, torch.cat(columns, dim=1))

    def _words(self, text: str) -> list[str]:
        if self.repaired:
            return split_words(with_digits(text))
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        return [word for word in split_words(text) if word not in ENGLISH_STOP_WORDS]

    def _embed(self, words: list[str]) -> Tensor:
        if not words:
            return torch.zeros(1, self.vectors.dimensions)
        if new := [word for word in set(words) if word not in self._known]:
            found = self.vectors.of_words(new)
            found = unit_length(found - self._centre) if self.repaired else found
            self._known.update(zip(new, found, strict=True))
        return torch.from_numpy(np.array([self._known[word] for word in words]))


def _word_counts(question: list[str], answers: list[list[str]]) -> list[list[float]]:
    """Each is larger for a likelier answer, since the weights may not be negative."""
    present, running = set(question), f" {' '.join(question)} "
    rows = []
    for answer in answers:
        own = dict.fromkeys(answer)
        shared = [word for word in own if word in present]
        weight = sum(map(rarity, shared))
        is_quoted = bool(answer) and f" {' '.join(answer)} " in running
        rows.append(
            [
                len(shared) / 4,
                weight,
                len(shared) / max(len(own), 1),
                weight / max(sum(map(rarity, own)), 1e-9),
                float(is_quoted),
                is_quoted * min(len(answer), 4) / 2,
                float(np.log1p(len(answer))),
            ]
        )
    return rows
