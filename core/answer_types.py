"""What an answer is, and so how people err, guess and lie."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator
from scipy import special

from . import limits, needs
from .arrays import UNKNOWN, Floats, Ints, Keys, Values, known
from .errors import InputError, SettingError, suggest
from .kinds import Kind
from .recorder import Coded, ColumnType
from .streams import uniforms
from .units import parse_number


class AnswerType(Kind):
    """The form of an environment's answers. `lots` holds a uniform draw for each answer."""

    family = "answer type"
    dtype: ClassVar[type] = np.int64
    column_types: ClassVar[dict[str, dict[str, ColumnType]]] = {}
    """The columns of a run's tables in which such answers are not text."""

    @property
    def names(self) -> Sequence[str]:
        """Where answers come from a list, that list. An answer is then a position in it."""
        return ()

    @property
    @abstractmethod
    def offers(self) -> set[str]:
        """The needs that such answers meet."""

    @abstractmethod
    def perceive(self, truth: Values, fallibility: Floats, keys: Keys, authors: Keys) -> Values:
        """What people take the truth to be. `keys` differ by answer, and `authors` by person."""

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

    def column(self, answers: Values) -> Coded | Values:
        """Answers as the tables hold them."""
        return Coded(answers, self.names)

    def as_labels(self, given: Values, source: str) -> Values:
        """What a component concluded, as labels. NaN is no verdict."""
        if given.dtype.kind == "f" and (odd := given[given % 1 > 0]).size:
            raise InputError(
                f"{source} gave the label {odd[0]:g}. Here a label is a position among the "
                "classes, and so a whole number. For ratings, set the answer_type"
            )
        return np.nan_to_num(given, nan=UNKNOWN).astype(np.int64, copy=False)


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

    def perceive(self, truth: Ints, fallibility: Floats, keys: Keys, authors: Keys) -> Ints:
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


class Numeric(AnswerType):
    """Answers that stand for values from `low` to `high`. A label can lie between two answers."""

    low: float
    high: float

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.high <= self.low:
            raise SettingError(("high",), "must be above low")
        return self

    @property
    def span(self) -> float:
        return self.high - self.low

    @abstractmethod
    def values(self, answers: Values) -> Floats:
        """What answers or labels stand for, and NaN where they are missing."""

    @abstractmethod
    def from_values(self, values: Floats) -> Values:
        """The nearest answers."""

    @abstractmethod
    def labels_of(self, values: Floats) -> Floats:
        """Estimates as labels, unrounded."""

    def shifted(self, answers: Values, by: Floats | float, lots: Floats) -> Values:
        """Answers that are so much higher, on average where they must be rounded."""
        return self.from_values(self.values(answers) + by + (lots - 0.5 if self.names else 0))

    def oppose(self, perceived: Values, lots: Floats) -> Values:
        beyond = self.values(perceived) - (self.low + self.high) / 2
        is_high = np.where(beyond == 0, lots < 0.5, beyond > 0)
        return self.from_values(np.where(is_high, self.low, self.high))

    def loss(self, answers: Values, truth: Values) -> Floats:
        return np.abs(self.values(answers) - self.values(truth)) / self.span

    def code(self, label: str) -> Any:
        if not self.low <= (value := parse_number(label)) <= self.high:
            raise InputError(f"{label} is not between {self.low:g} and {self.high:g}")
        answer = self.from_values(np.array([value]))
        if self.values(answer)[0] != value:
            raise InputError(f"{label} is not a point of the scale")
        return answer.item()

    def as_labels(self, given: Values, source: str) -> Values:
        return given


class Scale(Numeric, kind="scale"):
    """Whole points, such as one to five stars. An answer is a position, from 0 for `low`.

    Fallibility is the probability of a slip. Three slips in four land on the next point, and each
    person leans one way.
    """

    column_types = {"estimates": {"label": "float"}}

    low: int = 1
    """The lowest point."""
    high: int = Field(5, le=10**9)
    """The highest point."""

    @model_validator(mode="after")
    def _few_points(self) -> Self:
        if self.span >= limits.CLASSES:
            raise InputError(f"a scale is limited to {limits.CLASSES:,} points. Use kind: number")
        return self

    @property
    def names(self) -> Sequence[str]:
        return [str(point) for point in range(self.low, self.high + 1)]

    @property
    def offers(self) -> set[str]:
        return {needs.ORDER, needs.NUMBERS, *Classes.of(self.names).offers}

    def values(self, answers: Values) -> Floats:
        return np.where(known(answers), answers + float(self.low), np.nan)

    def from_values(self, values: Floats) -> Ints:
        return np.nan_to_num(np.floor(self.labels_of(values) + 0.5), nan=UNKNOWN).astype(np.int64)

    def labels_of(self, values: Floats) -> Floats:
        return np.clip(values - self.low, 0, self.span)

    def perceive(self, truth: Ints, fallibility: Floats, keys: Keys, authors: Keys) -> Ints:
        wrong, perceived = np.flatnonzero(uniforms(keys, "perceive") < fallibility), truth.copy()
        keys, meant, top = keys[wrong], truth[wrong], self.high - self.low
        upwards = uniforms(keys, "mistake") < uniforms(authors[wrong], "lean")
        upwards = (upwards | (meant == 0)) & (meant < top)
        points = 1 + (np.log(uniforms(keys, "distance")) / np.log(0.25)).astype(np.int64)
        perceived[wrong] = np.clip(meant + np.where(upwards, points, -points), 0, top)
        return perceived

    def guess(self, lots: Floats) -> Ints:
        return Classes.of(self.names).guess(lots)

    def checked(self, given: Any, source: str) -> Ints:
        return Classes.of(self.names).checked(given, source)


class Number(Numeric, kind="number"):
    """Any number in a range.

    Fallibility is the error's standard deviation, as a share of the range. A quarter of the error's
    variance is a bias that each person keeps. Answers stay within the range.
    """

    dtype = np.float64
    column_types = {
        "events": {"answer": "float"},
        "items": {"truth": "float"},
        "estimates": {"label": "float"},
    }

    low: float = 0.0
    """The least answer."""
    high: float = 1.0
    """The greatest answer."""

    @property
    def offers(self) -> set[str]:
        return {needs.ORDER, needs.NUMBERS}

    def values(self, answers: Values) -> Floats:
        return np.asarray(answers, dtype=np.float64)

    def from_values(self, values: Floats) -> Floats:
        return np.clip(values, self.low, self.high)

    def labels_of(self, values: Floats) -> Floats:
        return self.from_values(values)

    def perceive(self, truth: Floats, fallibility: Floats, keys: Keys, authors: Keys) -> Floats:
        # A turn's answers are in a row, so each run of them needs its author's draw only once.
        firsts = np.flatnonzero(np.append(True, authors[1:] != authors[:-1]))
        lean = special.ndtri(uniforms(authors[firsts], "lean"))
        error = np.repeat(lean / 2, np.diff(firsts, append=len(keys)))
        error += 0.75**0.5 * special.ndtri(uniforms(keys, "perceive"))
        return self.from_values(truth + self.span * fallibility * error)

    def guess(self, lots: Floats) -> Floats:
        return self.low + self.span * lots

    def checked(self, given: Any, source: str) -> Floats:
        answers = np.asarray(given, dtype=np.float64)
        if not ((self.low <= answers) & (answers <= self.high)).all():
            raise ValueError(f"{source} gave an answer outside {self.low:g} to {self.high:g}")
        return answers

    def column(self, answers: Values) -> Floats:
        return self.values(answers)

    def as_labels(self, given: Values, source: str) -> Values:
        return self.values(given)


def numbered(count: int) -> Classes:
    return Classes.of([str(number) for number in range(count)])
