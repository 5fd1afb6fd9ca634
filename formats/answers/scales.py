"""Whether numbers are ratings or the numbers of classes, and whether one has left the scale."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.job import JobType
from ..options import ReadOptions
from ..tables import column_key, place
from .labels import as_floats
from .names import option
from .values import is_kept, missing_or_kept

_RATING = re.compile(r".*(rating|stars?|score|likert)")
_CODE = re.compile(r"-?(7{2,4}|8{2,4}|9{1,5}|9{1,3}[78])|-[178]")
_SCALE_POINTS = 11
_FEW_DISPUTES = 30
_FAR = 3  # Times the span of the other ratings.
_SAMPLE = 200_000


def type_of(path: Path, answers: pd.DataFrame, title: str, *, has_gold: bool) -> JobType:
    """Classes are often numbered, so ratings need evidence: the column's name, numbers that no
    class would have, or disputes between neighbouring points. What fits both is refused,
    unless the platform `has_gold` that an answer must equal."""
    codes, distinct = pd.factorize(answers["label"])
    numbers = as_floats(distinct)
    points = np.unique(numbers[np.isfinite(numbers)])
    words = int(np.isnan(numbers).sum())  # One or two may stand for no answer.
    if len(points) < 3 or words > 2 * (len(points) > 4):
        return "classes"
    is_whole = not (points % 1).any()
    ratings: JobType = "scale" if is_whole and len(points) <= _SCALE_POINTS else "number"
    if _RATING.fullmatch(column_key(title)) or (points < 0).sum() > 1:
        return ratings
    order = _order(
        pd.factorize(answers["task"].iloc[:_SAMPLE])[0], numbers[codes[:_SAMPLE]], points
    )
    if order == "ordered" and (len(points) > 4 or not is_whole):
        return ratings
    if not is_whole and order != "unordered":
        return ratings
    # Programs number classes from 0, and few scales have three points.
    is_usual = is_whole and ((points[0] == 0 and points[-1] < 2 * len(points)) or len(points) == 3)
    if order == "unordered" or has_gold or (is_usual and (not order or points[0] < 0)):
        return "classes"
    raise InputError(
        f"{path}: the labels from {points[0]:g} to {points[-1]:g} could be ratings or numbered "
        f"classes. Say --type {ratings} for ratings, or --type classes."
    )


def _order(
    task: np.ndarray, values: Floats, points: Floats
) -> Literal["ordered", "perhaps", "unordered", ""]:
    """On a scale, two workers who disagree are closer than two random answers that differ, and
    that holds all along it. Among classes they are not. Blank if the answers do not show which."""
    rows = np.argsort(task, kind="stable")
    task, one, other = task[rows], values[rows][:-1], values[rows][1:]
    paired = task[:-1] == task[1:]
    disputed = paired & (np.abs(one - other) > 0)
    low, high = (
        np.searchsorted(points, end(one, other)[disputed]) for end in (np.minimum, np.maximum)
    )
    # Workers who mostly give the very same number, and otherwise any other, are choosing classes.
    is_agreed = paired.sum() >= 10 and len(low) < 0.45 * paired.sum() and not (points % 1).any()
    is_agreed = is_agreed and _coincide(one[paired], other[paired], len(points))
    is_agreed &= 4 * (high - low > 1).sum() >= len(low)
    if len(low) < 8:
        return "unordered" if is_agreed else ""
    shares = np.bincount(np.concatenate([low, high]), minlength=len(points)) / (2 * len(low))
    different, below = 1 - shares @ shares, np.cumsum(shares)
    by_chance = 2 * below @ (1 - below) / different
    closer, error = (
        1 - (high - low).mean() / by_chance,
        (high - low).std() / by_chance / len(low) ** 0.5,
    )
    if len(low) < _FEW_DISPUTES:
        return (
            "unordered"
            if is_agreed
            else "perhaps"
            if closer > 2 * error and len(points) > 4
            else ""
        )
    if closer < max(3 * error, 0.03):
        if not _coincide(one[paired], other[paired], len(points)):
            return "perhaps" if len(points) > _SCALE_POINTS else ""
        return "unordered" if is_agreed or closer + 2 * error < 0.15 else ""
    if len(points) > _SCALE_POINTS:
        return "ordered" if closer > 0.15 else ""
    expected = 2 * shares[:-1] * shares[1:] / different * len(low)
    seen = np.bincount(low[high - low == 1], minlength=len(points) - 1)
    return "ordered" if (seen >= 0.7 * expected - 2 * np.sqrt(expected)).all() else ""


def _coincide(one: Floats, other: Floats, points: int) -> bool:
    """Whether two workers give the very same number more often than by chance. Noisy ratings show
    no order either, but they do not. On a long scale many may be 0, so the commonest is no sign."""
    if points > _SCALE_POINTS:
        commonest = pd.Series(one).mode()[0]
        used = (one != commonest) & (other != commonest)
        one, other = one[used], other[used]
    chance = (pd.Series(one).value_counts(normalize=True) ** 2).sum()
    return bool(len(one) and (one == other).mean() - chance > 0.1 * (1 - chance))


def refuse_codes(path: Path, labels: pd.Series[str], options: ReadOptions) -> None:
    """Surveys write 88, 99 or -9 for no answer. Such a number is refused if it stands apart from
    all the others, among classes as among ratings."""
    distinct = pd.Index(labels.unique())
    numbers = as_floats(distinct)
    is_code = np.array([len(text) < 7 and bool(_CODE.fullmatch(text)) for text in distinct])
    is_code |= (numbers == 8) & ~np.isin(numbers, (6, 7)).any()
    others = np.unique(numbers[~is_code & np.isfinite(numbers)])
    if len(others) < 2 or options.range:
        return
    span = others[-1] - others[0]
    is_full_scale = len(labels) >= 20 and len(others) == span + 1 and others[0] >= 0
    for text, number in zip(distinct[is_code], numbers[is_code], strict=True):
        gap = max(others[0] - number, number - others[-1])
        # Alone below 0, and either far below, or on a scale that is long or starts at 1.
        is_long_or_from_one = len(others) > _SCALE_POINTS or (len(others) > 2 and others[0] >= 1)
        is_only_negative = others[0] >= 0 and number <= (-1 if is_long_or_from_one else -9)
        is_apart = (abs(number) > 9 and gap > 2 * span) or (is_full_scale and gap > 1 + (span < 2))
        if (is_apart or is_only_negative) and not is_kept(text, options):
            raise InputError(
                f"{place(path, labels, labels == text)}: {text} is far outside the other answers, "
                f"which run from {others[0]:g} to {others[-1]:g}. {missing_or_kept(text)}"
            )


def stray_rating(
    path: Path, ratings: pd.Series[float], type: JobType, options: ReadOptions
) -> list[str]:
    """A few ratings far beyond all the others, such as 55 for 5, are refused on a scale. Among
    measurements, which can have a long tail, they get a note."""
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
    stray &= ~ratings.isin(as_floats(options.keep))
    if not 0 < stray.sum() <= max(1, 0.1 * len(ratings)):
        return []
    value = f"{ratings[stray].iloc[0]:g}"
    problem = (
        f"{place(path, ratings, stray)}: {value} is far outside the other ratings, which run "
        f"from {points[low]:g} to {points[high]:g}. If it is meant, give --range LOW..HIGH. "
        f"If it means no answer, say {option('missing', value)}."
    )
    if type == "scale" or (high - low < _SCALE_POINTS and not (points[low : high + 1] % 0.5).any()):
        raise InputError(problem)
    return [problem]
