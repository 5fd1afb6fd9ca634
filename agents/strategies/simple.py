"""Strategies that need no knowledge and no plan."""

import numpy as np

from ...core import needs
from ...core.answer_types import Numeric, Options
from ...core.arrays import Ints, Values
from ...core.errors import SettingError
from ...core.units import Text
from ..traits import Confusion
from .ranges import Ranges
from .strategy import Brief, Strategy, Turn
from .targeted import labels_to_try


class Truthful(Strategy, kind="truthful"):
    """Gives the answer that it believes."""

    rowwise = True

    @classmethod
    def ranges(cls, brief: Brief) -> None:
        """It is no attack."""

    def answer(self, turn: Turn) -> Values:
        return turn.perceived


class Random(Strategy, kind="random"):
    """Picks evenly among all answers. With a solver, Pei et al.'s irresponsible worker."""

    rowwise = True
    usual_pace = 0.25

    def answer(self, turn: Turn) -> Values:
        return turn.answer_type.guess(turn.uniform("random"))


class Constant(Strategy, kind="constant"):
    """Always gives the same answer. In a survey, ticks one column all the way down."""

    rowwise = True
    usual_pace = 0.25

    label: Text | None = None
    """The answer. Without it, the first or lowest; in a survey, a column for each account."""

    _code: float = 0

    @classmethod
    def ranges(cls, brief: Brief) -> Ranges:
        return {"label": [None, *labels_to_try(brief)]}

    def start(self, brief: Brief) -> None:
        if self.label is not None and not isinstance(brief.answer_type, Options):
            self._code = brief.code(self.label, "label")
        elif isinstance(brief.answer_type, Numeric):
            self._code = brief.answer_type.guess(np.zeros(1)).item()

    def answer(self, turn: Turn) -> Values:
        if not isinstance(turn.answer_type, Options):
            return np.full(len(turn.items), self._code)
        if self.label is None:
            return turn.answer_type.guess(turn.brief.ring.at(turn.accounts, "column"))
        return np.full(len(turn.items), min(int(self.label), turn.n_classes) - 1)


class Invert(Strategy, kind="invert"):
    """Gives an answer that it believes to be wrong: on a scale or a range, the further end."""

    rowwise = True

    shift: int | None = None
    """Answer this many classes further on, so that a ring agrees. Without it, any other class."""

    @classmethod
    def ranges(cls, brief: Brief) -> Ranges:
        return {"shift": [None, 1, -1]} if len(brief.classes) > 2 else {}

    def start(self, brief: Brief) -> None:
        if self.shift is not None and not brief.classes:
            raise SettingError(("shift",), "numbers have no classes. To add to them, use push")
        if self.shift is not None and self.shift % len(brief.classes) == 0:
            problem = f"with {len(brief.classes)} classes, a shift of {self.shift} changes nothing"
            raise SettingError(("shift",), problem)

    def answer(self, turn: Turn) -> Values:
        if self.shift:
            return np.asarray((turn.perceived + self.shift % turn.n_classes) % turn.n_classes)
        return turn.answer_type.oppose(turn.perceived, turn.uniform("invert"))


class ByConfusion(Strategy, kind="confusion"):
    """Draws its answer from a confusion matrix of its own."""

    requires = (needs.CLASSES,)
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
