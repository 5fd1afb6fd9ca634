"""Krippendorff's alpha."""

import numpy as np

from ...core.arrays import Ints, Values, compact, sums


def alpha(task: Ints, answer: Values, *, interval: bool) -> tuple[float, float, float] | None:
    """Alpha, and the ends of its 95% interval. `None` if no two answers can differ.

    It is 1 less the disagreement within tasks, as a share of that between any two answers. With
    `interval`, two answers disagree by the square of their difference. Tasks with one answer are
    left out. The interval takes the tasks as the sample, by the delta method."""
    paired = np.bincount(task)[task] > 1
    task, answer = compact(task[paired])[1], answer[paired]
    if len(answer) == 0 or answer.min() == answer.max():
        return None
    size, n = np.bincount(task)[task], len(task)
    if interval:
        within = 2 * (answer - sums(task, answer)[task] / size) ** 2 * size / (size - 1)
        between = ((answer - answer.mean()) ** 2 + answer.var()) * n / (n - 1)
    else:
        label = answer.astype(np.int64)
        _, cell = compact(task * (label.max() + 1) + label)
        within = (size - np.bincount(cell)[cell]) / (size - 1)
        between = (n - np.bincount(label)[label]) / (n - 1)
    ratio = within.mean() / between.mean()
    influence = sums(task, within - within.mean() - 2 * ratio * (between - between.mean()))
    margin = 1.96 * np.linalg.norm(influence) / between.sum()
    return float(1 - ratio), float(max(1 - ratio - margin, -1)), float(min(1 - ratio + margin, 1))
