"""Solvers that need no training."""

from collections.abc import Sequence

import numpy as np
from pydantic import PositiveInt

from ...core.arrays import Floats
from ...core.words import split_words
from .solver import Solver


class Fixed(Solver, kind="fixed"):
    """Always takes the option in one position."""

    position: PositiveInt = 1
    """1 is the first option. A check with fewer options gets its last."""

    def score(self, text: str, options: Sequence[str]) -> Floats:
        first = min(self.position, len(options)) - 1
        return np.roll(-np.arange(len(options), dtype=np.float64), first)


class RandomGuess(Solver, kind="random"):
    """Takes any option, with equal chances."""

    def score(self, text: str, options: Sequence[str]) -> Floats:
        return np.zeros(len(options))


class WordOverlap(Solver, kind="word_overlap"):
    """Takes the option with the largest share of its words in the text; of equals, the longest."""

    def score(self, text: str, options: Sequence[str]) -> Floats:
        present = set(split_words(text))
        words = [set(split_words(option)) for option in options]
        shared = np.array([len(present & own) for own in words])
        return np.asarray(shared / np.maximum([len(own) for own in words], 1) + 1e-4 * shared)
