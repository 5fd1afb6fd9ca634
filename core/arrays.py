"""Names for the array types that pass between layers, and index arithmetic on them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Keys = NDArray[np.uint64]
Places = NDArray[np.uint32]
"""Indices for compiled loops, which need not test an unsigned one for being negative."""
Values = NDArray[Any]
"""Answers, or labels, in the form of their answer type."""

UNKNOWN = -1
"""Stands for a missing id, label or flag in an integer array."""


def known(values: Values) -> Bools:
    """Which answers or labels are there. A missing float is NaN, and a missing position -1."""
    return np.asarray(~np.isnan(values) if values.dtype.kind == "f" else values >= 0)


def take(values: Values, places: Ints) -> Values:
    """The values at these places, and a missing one where the place is `UNKNOWN`."""
    return np.append(values, np.nan if values.dtype.kind == "f" else UNKNOWN)[places]


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """The runs `start, start + 1, ...` of each size, end to end."""
    ends = np.cumsum(sizes)
    total = int(ends[-1]) if len(ends) else 0
    return np.asarray(np.repeat(starts - (ends - sizes), sizes) + np.arange(total))


def compact(ids: Ints) -> tuple[Ints, Ints]:
    """The distinct ids in order, and each id's position among them."""
    if len(ids) == 0:
        return ids, ids
    low = int(ids.min())
    span = int(ids.max()) - low + 1
    if span > 8 * len(ids):
        starts = np.flatnonzero(np.append(True, ids[1:] != ids[:-1]))  # A turn's come in a run.
        distinct, places = np.unique(ids[starts], return_inverse=True)
        return distinct, places.repeat(np.diff(starts, append=len(ids)))
    # Ids are nearly always dense, and then counting beats sorting tenfold.
    offsets = ids - low
    present = np.zeros(span, dtype=bool)
    present[offsets] = True
    return np.flatnonzero(present) + low, (np.cumsum(present) - 1)[offsets]


def among(ids: Ints, wanted: Ints) -> Bools:
    """As `np.isin`, and quicker where ids repeat."""
    if len(wanted) == 0:
        return np.zeros(len(ids), dtype=bool)
    distinct, places = compact(ids)
    return np.isin(distinct, wanted)[places]


def positions(sorted_ids: Ints, wanted: Ints) -> Ints:
    """Where each wanted id stands in `sorted_ids`, or `UNKNOWN`."""
    if len(sorted_ids) == 0:
        return np.full(len(wanted), UNKNOWN)
    found = np.minimum(np.searchsorted(sorted_ids, wanted), len(sorted_ids) - 1)
    return np.where(sorted_ids[found] == wanted, found, UNKNOWN)


def sums(groups: Ints, values: Values, n_groups: int = 0) -> Floats:
    """The sum of the values in each group. The groups are numbered from 0."""
    return np.bincount(groups, values, n_groups).astype(np.float64, copy=False)
