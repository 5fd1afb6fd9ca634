"""What an answer is, and so how people err, guess and lie."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from . import needs
from .arrays import Floats, Ints, Keys, Values
from .errors import InputError, suggest
from .kinds import Kind
from .streams import uniforms


class AnswerType(Kind):
    """The form of an environment's answers. Every array has an entry for each answer, and `lots`
    are uniform draws in (0, 1)."""

    family = "answer type"

    @property
    def names(self) -> Sequence[str]:
        """Where answers come from a list, that list. An answer is then a position in it."""
        return ()

    @property
    @abstractmethod
    def offers(self) -> set[str]:
        """The needs that such answers meet."""

    @abstractmethod
    def perceive(self, truth: Values, fallibility: Floats, keys: Keys) -> Values:
        """What people take the truth to be."""

    @abstractmethod
    def guess(self, lots: Floats) -> Values:
        """Answers at random."""

    @abstractmethod
    def oppose(self, perceived: Values, lots: Floats) -> Values:
        """The most harmful answers."""

    @abstractmethod
    def loss(self, answers: Values, truth: Values) -> Floats:
        """From 0 for the truth to 1 for the worst answer."""

    @abstractmethod
    def code(self, label: str) -> float:
        """The answer that a file writes so. Raises an `InputError` if there is none."""

    @abstractmethod
    def checked(self, given: Any, source: str) -> Values:
        """What a plug-in gave, as answers. Raises a `ValueError` if they are none."""


class Classes(AnswerType, kind="classes"):
    """One of several classes, in no order. All mistakes are equally likely, and equally bad."""

    _names: Sequence[str] = ()

    @classmethod
    def of(cls, names: Sequence[str]) -> Self:
        made = cls()
        made._names = names
        return made

    @property
    def names(self) -> Sequence[str]:
        return self._names

    @property
    def offers(self) -> set[str]:
        return {needs.CLASSES, *([needs.TWO_CLASSES] if len(self.names) == 2 else [])}

    def perceive(self, truth: Ints, fallibility: Floats, keys: Keys) -> Ints:
        wrong, perceived = np.flatnonzero(uniforms(keys, "perceive") < fallibility), truth.copy()
        perceived[wrong] = self.oppose(truth[wrong], uniforms(keys[wrong], "mistake"))
        return perceived

    def guess(self, lots: Floats) -> Ints:
        return (lots * len(self.names)).astype(np.int64)

    def oppose(self, perceived: Ints, lots: Floats) -> Ints:
        count = len(self.names)
        return (perceived + 1 + (lots * (count - 1)).astype(np.int64)) % count

    def loss(self, answers: Ints, truth: Ints) -> Floats:
        return np.asarray(answers != truth, dtype=np.float64)

    def code(self, label: str) -> int:
        if label not in self.names:
            raise InputError(f"there is no class {label!r}. {suggest(label, self.names)}")
        return self.names.index(label)

    def checked(self, given: Any, source: str) -> Ints:
        answers, last = np.asarray(given), len(self.names) - 1
        if answers.dtype.kind not in "iub":
            raise ValueError(f"{source} must return one whole number for each item")
        if len(answers) and not 0 <= answers.min() <= answers.max() <= last:
            raise ValueError(f"{source} gave an answer outside 0 to {last}")
        return answers.astype(np.int64, copy=False)


class Options(Classes):
    """A questionnaire's options, from low to high. A lapse can land on any of them."""

    @property
    def offers(self) -> set[str]:
        return {needs.CLASSES, needs.ORDER}


def numbered(count: int) -> Classes:
    return Classes.of([str(number) for number in range(count)])
