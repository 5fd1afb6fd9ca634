"""How well a solver ranks the options (Pei et al. 2020, section 4.1.3)."""

from collections.abc import Sequence
from math import comb
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ...formats.check import Check
from .solver import Solver


class Performance(NamedTuple):
    """Means over checks. Each is the exact expectation when ties are broken at random."""

    map: float
    mrr: float
    accuracy: float
    """The share with a right option on top."""
    pass_rate: float
    """Lower than the accuracy only where a check needs several options together."""


def evaluate(solver: Solver, checks: Sequence[Check]) -> Performance:
    rows = [
        (*ranking_metrics(solver.scores(check), check.correct), solver.pass_chance(check))
        for check in checks
    ]
    return Performance(*np.mean(rows, axis=0).tolist())


def ranking_metrics(scores: Floats, correct: Sequence[int]) -> tuple[float, float, float]:
    """Average precision, reciprocal rank and accuracy, averaged over all orders of tied options."""
    _, groups, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
    rights = np.bincount(groups[list(correct)], minlength=len(sizes))
    precision = reciprocal = 0.0
    above = right_above = 0
    for size, right in zip(sizes.tolist(), rights.tolist(), strict=True):
        for place in range(size if right else 0):
            rank = above + place + 1
            hits = right_above + 1 + place * (right - 1) / max(size - 1, 1)
            precision += right / size * hits / rank
            if not right_above:
                reciprocal += comb(size - place - 1, right - 1) / comb(size, right) / rank
        above += size
        right_above += right
    return precision / len(correct), reciprocal, float(rights[0] / sizes[0])
