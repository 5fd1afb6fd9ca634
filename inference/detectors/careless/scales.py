"""Which items form a scale, and which of those are reverse-keyed."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from ....core.arrays import Floats
from ....core.errors import InputError
from ....formats.responses.names import families_by_name
from .indices import correlations

ENOUGH_RESPONDENTS = 30
"""With fewer, neither correlations nor the ends of a scale can be read from the answers."""


def scales_by_name(items: Sequence[str]) -> list[list[int]]:
    return [family for family in families_by_name(items) if len(family) > 1]


def scales_by_size(sizes: Sequence[int], n_items: int) -> list[list[int]]:
    """Runs of items, in order. One size stands for all."""
    if min(sizes) < 2:
        raise InputError("a scale needs two items or more")
    if len(sizes) == 1:
        if n_items % sizes[0]:
            raise InputError(f"{n_items} items do not make scales of {sizes[0]} each")
        sizes = list(sizes) * (n_items // sizes[0])
    if sum(sizes) > n_items:
        raise InputError(f"the scales hold {sum(sizes)} items, but there are only {n_items}")
    ends = np.cumsum(sizes).tolist()
    return [list(range(end - size, end)) for size, end in zip(sizes, ends, strict=True)]


def contrary_items(answers: Floats, scale: Sequence[int]) -> list[int]:
    """Those that clearly correlate the other way from most of their scale."""
    values = answers[:, list(scale)]
    r = correlations(values)
    signs = np.where(np.linalg.eigh(r)[1][:, -1] < 0, -1, 1)
    signs *= np.sign(signs.sum()) or signs[0]
    with_the_majority = r[:, signs > 0].mean(axis=1)
    noise = 1 / np.sqrt(np.maximum((~np.isnan(values)).sum(axis=0), 1))
    return list(compress(scale, (signs < 0) & (with_the_majority < -noise)))


def ends_of(answers: Floats) -> tuple[float, float]:
    """The lowest and highest point of the scale that these answers are on."""
    given = answers[~np.isnan(answers)]
    low, high = float(given.min(initial=1)), float(given.max(initial=1))
    return (low, high) if low >= 0 else (min(low, -high), max(high, -low))
