"""A metric that can be put together from its values on separate items."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats


def ratio(sums: Floats) -> float:
    return float(sums[0] / sums[1])


def root_of_ratio(sums: Floats) -> float:
    return float(np.sqrt(ratio(sums)))


class Summed(float):
    """A number, with the sums that it is a `formula` of. The formula must pickle."""

    sums: Floats
    formula: Callable[[Floats], float]

    def __new__(cls, sums: ArrayLike, formula: Callable[[Floats], float] = ratio) -> Self:
        sums = np.asarray(sums, dtype=np.float64)
        made = super().__new__(cls, formula(sums))
        made.sums, made.formula = sums, formula
        return made

    def __reduce__(self) -> tuple[Any, ...]:
        return Summed, (self.sums, self.formula)

    def with_more(self, other: "Summed | None") -> "Summed":
        return self if other is None else Summed(added(self.sums, other.sums), self.formula)


def added(one: Floats, other: Floats) -> Floats:
    """The narrower counts as ending in zeros."""
    short, long = sorted((one, other), key=lambda sums: sums.shape[-1])
    total = long.copy()
    total[..., : short.shape[-1]] += short
    return total
