"""Whether labels are points on a scale, and whether one has left it."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd

from ..tables import place
from .labels import missing_option
from .reader import AnswerFile

_MANY_POINTS = 12
_FEW_DISPUTES = 30
_FAR = 3  # Times the span of the other ratings.
_SAMPLE = 200_000


def looks_like_ratings(answers: pd.DataFrame) -> bool:
    """Classes are often numbered too. On a scale, workers who disagree give neighbouring points
    more often than chance would have it, all along the scale, and distant points less often."""
    distinct = pd.Series(answers["label"].unique(), dtype=str)
    numbers = pd.to_numeric(distinct.str.replace(",", "."), errors="coerce").astype(float)
    points = np.unique(numbers[np.isfinite(numbers)])
    if len(points) < 3 or numbers.isna().sum() > 1:  # One word may stand for no answer.
        return False
    if (points % 1).any():
        return True
    some = answers.iloc[:_SAMPLE].sort_values("task", kind="stable")
    values = numbers.to_numpy()[pd.Index(distinct).get_indexer(pd.Index(some["label"].astype(str)))]
    task = pd.factorize(some["task"])[0]
    one, other = values[:-1], values[1:]
    disputed = (task[:-1] == task[1:]) & (np.abs(one - other) > 0)
    low, high = (
        np.searchsorted(points, end(one, other)[disputed]) for end in (np.minimum, np.maximum)
    )
    if len(low) < _FEW_DISPUTES:
        return len(low) == 0 or bool((high - low <= max(1, len(points) // 4)).mean() >= 0.5)
    shares = np.bincount(np.concatenate([low, high]), minlength=len(points)) / (2 * len(low))
    different = 1 - shares @ shares
    if len(points) > _MANY_POINTS:
        below = np.cumsum(shares)
        return bool((high - low).mean() < 0.85 * 2 * below @ (1 - below) / different)
    by_chance = 2 * shares[:-1] * shares[1:] / different * len(low)
    seen = np.bincount(low[high - low == 1], minlength=len(points) - 1)
    all_along = (seen >= 0.7 * by_chance - np.sqrt(by_chance)).all()
    return bool(all_along and seen.sum() > by_chance.sum() + 2 * np.sqrt(by_chance.sum()))


def stray_rating(path: Path, file: AnswerFile) -> str | None:
    """A sentence on the first of a few ratings that lie far beyond all the others, as a slip of 55
    for 5 or a code of -99 does."""
    ratings = file.answers["label"].set_axis(file.lines)
    points = np.unique(ratings)
    low, high = np.searchsorted(points, np.quantile(ratings, [0.25, 0.75], method="nearest"))
    while True:  # Outwards from the middle, over every gap that is not far wider than the rest.
        down = points[low] - points[low - 1] if low else np.inf
        up = points[high + 1] - points[high] if high + 1 < len(points) else np.inf
        if high - low < 2 and min(down, up) < np.inf:
            low, high = (low - 1, high) if down < up else (low, high + 1)
            continue
        reach = _FAR * (points[high] - points[low])
        within = np.flatnonzero((points >= points[low] - reach) & (points <= points[high] + reach))
        if (within[0], within[-1]) == (low, high):
            break
        low, high = within[0], within[-1]
    stray = ~ratings.between(points[low], points[high])
    if not 0 < stray.sum() <= max(1, 0.1 * len(ratings)):
        return None
    value = f"{ratings[stray].iloc[0]:g}"
    return (
        f"{place(path, ratings, stray)}: {value} is far outside the other ratings, which run "
        f"from {points[low]:g} to {points[high]:g}. If it is meant, give --range LOW..HIGH. "
        f"If it means no answer, say {missing_option(value)}."
    )
