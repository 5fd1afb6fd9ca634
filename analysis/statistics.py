"""Statistics over seeds, over a swept range and between runs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.errors import InputError

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    """A mean with Student's 95% interval, which is NaN if there is only one value."""

    mean: float
    low: float
    high: float
    seeds: int


class Comparison(NamedTuple):
    statistic: float
    """The largest gap between the two cumulative distributions."""
    p_value: float


def mean_interval(values: ArrayLike) -> Estimate:
    """The mean of independent values, such as one for each seed. NaNs are left out."""
    sample = pd.Series(np.asarray(values, dtype=float)).dropna()
    mean, margin = float(sample.mean()), float(_margin(sample.std(), len(sample)))
    return Estimate(mean, mean - margin, mean + margin, len(sample))


def summarize(frame: pd.DataFrame, by: Sequence[str], value: str = "value") -> pd.DataFrame:
    """`mean_interval` for each group: the columns `by`, then `mean`, `low`, `high` and `seeds`."""
    groups = frame.groupby(list(by), sort=False, dropna=False)[value]
    mean, count = groups.mean(), groups.count()
    margin = _margin(groups.std(), count)
    columns = {"mean": mean, "low": mean - margin, "high": mean + margin, "seeds": count}
    return pd.DataFrame(columns).reset_index()


def paired_difference(first: ArrayLike, second: ArrayLike) -> Estimate:
    """The mean of `first - second`. Two Series pair by their index, anything else by position."""
    if isinstance(first, pd.Series) and isinstance(second, pd.Series):
        if not (first.index.is_unique and second.index.is_unique):
            raise InputError("to be paired, each side needs one value for each seed")
        if first.index.intersection(second.index).empty:
            raise InputError("the two sides have no seed in common. Index each by its seeds.")
        return mean_interval(first - second)
    one, other = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    if one.shape != other.shape:
        raise InputError(f"cannot pair {one.size} values with {other.size}")
    return mean_interval(one - other)


def normalized_auc(
    x: ArrayLike, y: ArrayLike, low: float | None = None, high: float | None = None
) -> float:
    """The trapezoid area under a curve from `low` to `high`, divided by that interval.

    It is the curve's mean height, so for an accuracy it lies in [0, 1]. By default the interval
    is all of `x`; an end that falls between two points is interpolated.
    """
    xs, ys = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    if xs.shape != ys.shape or xs.ndim != 1 or len(xs) < 2 or len(np.unique(xs)) < len(xs):
        raise InputError("an area needs two or more distinct values of x, each with one y")
    order = np.argsort(xs)
    xs, ys = xs[order], ys[order]
    low, high = xs[0] if low is None else low, xs[-1] if high is None else high
    if not xs[0] <= low < high <= xs[-1]:
        raise InputError(f"{low:g} to {high:g} is not an interval within {xs[0]:g} to {xs[-1]:g}")
    points = np.concatenate([[low], xs[(xs > low) & (xs < high)], [high]])
    return float(np.trapezoid(np.interp(points, xs, ys), points) / (high - low))


def susceptibility(
    x: ArrayLike, y: ArrayLike, low: float | None = None, high: float | None = None
) -> float:
    """One minus the normalised area (Tahmasebian et al. 2020). Lower is more robust."""
    return 1 - normalized_auc(x, y, low, high)


def kolmogorov_smirnov(first: ArrayLike, second: ArrayLike) -> Comparison:
    """The two-sided test of whether two samples come from one distribution."""
    from scipy.stats import ks_2samp

    one, other = (pd.Series(np.asarray(side, dtype=float)).dropna() for side in (first, second))
    if one.empty or other.empty:
        raise InputError("the Kolmogorov-Smirnov test needs values on both sides")
    result = ks_2samp(one, other)
    return Comparison(float(result.statistic), float(result.pvalue))


def _margin(deviation: Any, count: Any) -> Any:
    from scipy.special import stdtrit

    return stdtrit(count - 1, (1 + CONFIDENCE) / 2) * deviation / np.sqrt(np.maximum(count, 1))
