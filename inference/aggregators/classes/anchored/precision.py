"""The precision of arrays with an entry for each answer. Their sums are always in double."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .....core.arrays import Ints
from ..votes import Votes

Reals = NDArray[np.floating[Any]]
Precision = type[np.floating[Any]]

LARGE = 100_000
"""Answers. A larger job is fitted in single precision, and gives up poor starts early."""

NEGLIGIBLE = 1e-18
"""The least weight or probability. Products of smaller ones are subnormal, and so very slow."""


def is_large(votes: Votes) -> bool:
    return len(votes.task) > LARGE


def precision_for(votes: Votes) -> Precision:
    return np.float32 if is_large(votes) else np.float64


def look_up(table: Reals, index: Ints, precision: Precision, axis: int | None = None) -> Reals:
    """`table.take(index)`. Every index is in range, and wrapping is quicker than checking."""
    return table.astype(precision, copy=False).take(index, axis, mode="wrap")
