"""Formulas over an item's `truth` and traits, and over an agent's traits."""

from collections.abc import Collection, Mapping

import numpy as np

from ..core.answer_types import AnswerType, Numeric
from ..core.arrays import Floats, Ints, Values, known
from ..core.errors import InputError
from ..core.formula import Formula
from ..core.items import ItemTable

TRUTH = "truth"


class AboutItems:
    """A formula in one environment.

    `truth` is a rating's or a number's value. For a class it is the name, if all names are
    numbers, and otherwise the place from 0, which a quoted name stands for too.
    """

    def __init__(
        self, formula: Formula, kind: AnswerType, traits: ItemTable, own: Collection[str] = ()
    ) -> None:
        """`own` are the names of the agents' traits."""
        self.formula, self._kind, self._traits = formula, kind, traits
        try:
            self._numbers = np.array(kind.names, dtype=np.float64)
        except ValueError:
            self._numbers = np.arange(float(len(kind.names)))
        self._classes = dict(zip(kind.names, self._numbers.tolist(), strict=True))
        formula.check([TRUTH, *traits.names, *own], self._classes)
        if both := sorted({*own} & {TRUTH, *traits.names} & {*formula.names}):
            raise InputError(f"both the agents and the items have a number named {both[0]!r}")

    def values(self, items: Ints, truth: Values, own: Mapping[str, Values] | None = None) -> Floats:
        def variable(name: str) -> Values:
            if name == TRUTH:
                return self._as_numbers(truth)
            return own[name] if own and name in own else self._traits.column(name, items)

        return self.formula.values(variable, len(items), self._classes)

    def finite(self, items: Ints, truth: Values, own: Mapping[str, Values] | None = None) -> Floats:
        values = self.values(items, truth, own)
        if (odd := np.isnan(values)).any():
            raise InputError(
                f"the formula {self.formula} gives no number for item {items[odd][0]}. Look for "
                "0 / 0, a root or logarithm of a negative number, or a blank cell in a table"
            )
        return np.clip(values, -1e300, 1e300)

    def answers(self, items: Ints, truth: Values, own: Mapping[str, Values]) -> Values:
        """The nearest answer to each value."""
        values = self.finite(items, truth, own)
        if isinstance(self._kind, Numeric):
            return self._kind.from_values(values)
        order = np.argsort(self._numbers)
        halfway = (self._numbers[order][1:] + self._numbers[order][:-1]) / 2
        return order[np.searchsorted(halfway, values, side="right")]

    def _as_numbers(self, truth: Values) -> Floats:
        if isinstance(self._kind, Numeric):
            return self._kind.values(truth)
        return np.where(known(truth), self._numbers[truth], np.nan)
