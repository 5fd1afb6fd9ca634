"""Krippendorff's alpha."""

import numpy as np

from ...core.arrays import Floats, Ints, compact


def nominal_alpha(task: Ints, label: Ints) -> float | None:
    """1 less the disagreement within tasks, as a share of that between any two answers.

    Tasks with one answer are left out. `None` if no two of the other answers differ."""
    paired = np.bincount(task)[task] > 1
    task, label = task[paired], label[paired]
    if len(label) == 0 or label.min() == label.max():
        return None
    _, cell = compact(task * (label.max() + 1) + label)
    size, n = np.bincount(task)[task], len(task)
    within = ((size - np.bincount(cell)[cell]) / (size - 1)).sum()
    between = (n - np.bincount(label)[label]).sum() / (n - 1)
    return float(1 - within / between)


def interval_alpha(task: Ints, values: Floats) -> float | None:
    """As `nominal_alpha`, where two answers disagree by the square of their difference."""
    paired = np.bincount(task)[task] > 1
    task, values = task[paired], values[paired]
    if len(values) == 0 or values.min() == values.max():
        return None
    size = np.bincount(task)[task]
    squares = (values - np.bincount(task, values)[task] / size) ** 2
    return float(1 - (squares * size / (size - 1)).mean() / values.var(ddof=1))
