"""Arrays with an entry for each answer are in single precision. Their sums are in double."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .....core.arrays import Ints

Reals = NDArray[np.floating[Any]]

NEGLIGIBLE = 1e-18
"""The least weight or probability. Products of smaller ones are subnormal, and so very slow."""


def look_up(table: Reals, index: Ints, axis: int | None = None) -> Reals:
    """`table.take(index)`. Every index is in range, and wrapping is quicker than checking."""
    return table.astype(np.float32, copy=False).take(index, axis, mode="wrap")
