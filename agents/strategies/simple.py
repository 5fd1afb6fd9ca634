"""Strategies that need no knowledge and no plan."""

import numpy as np

from ...core.arrays import Ints
from ...core.errors import SettingError
from ...core.units import Text
from ..traits import Confusion
from .strategy import Brief, Strategy, Turn


class Truthful(Strategy, kind="truthful"):
    """Gives the answer that it believes."""

    rowwise = True

    def answer(self, turn: Turn) -> Ints:
        return turn.perceived


class Random(Strategy, kind="random"):
    """Picks evenly among all classes."""

    rowwise = True

    def answer(self, turn: Turn) -> Ints:
        return turn.choice(turn.n_classes, "random")


class Constant(Strategy, kind="constant"):
    """Always gives the same answer."""

    rowwise = True

    label: Text | None = None
    """The answer. Without it, the first class."""

    _code: int = 0

    def start(self, brief: Brief) -> None:
        if self.label is not None:
            self._code = brief.code(self.label, "label")

    def answer(self, turn: Turn) -> Ints:
        return np.full(len(turn.items), self._code)


class Invert(Strategy, kind="invert"):
    """Gives an answer that it believes to be wrong."""

    rowwise = True

    shift: int | None = None
    """Answer this many classes further on, so that a ring agrees. Without it, any other class."""

    def start(self, brief: Brief) -> None:
        if self.shift is not None and self.shift % len(brief.classes) == 0:
            problem = f"with {len(brief.classes)} classes, a shift of {self.shift} changes nothing"
            raise SettingError(("shift",), problem)

    def answer(self, turn: Turn) -> Ints:
        n = turn.n_classes
        shift = self.shift % n if self.shift else 1 + turn.choice(n - 1, "invert")
        return (turn.perceived + shift) % n


class ByConfusion(Strategy, kind="confusion"):
    """Draws its answer from a confusion matrix of its own."""

    rowwise = True

    matrix: Confusion
    """The probability of each answer: [class that it believes][answer]."""

    def start(self, brief: Brief) -> None:
        if len(self.matrix) != len(brief.classes):
            problem = f"has {len(self.matrix)} rows, but there are {len(brief.classes)} classes"
            raise SettingError(("matrix",), problem)

    def answer(self, turn: Turn) -> Ints:
        edges = np.cumsum(self.matrix, axis=1)[turn.perceived]
        lots = turn.uniform("confusion")[:, np.newaxis] * edges[:, -1:]
        return np.asarray((edges < lots).sum(axis=1))
