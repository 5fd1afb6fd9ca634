"""Statistics over seeds, over a swept range and between runs."""

from collections.abc import Sequence
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.errors import InputError, suggest
from ..core.units import parse_duration
from .arms import SIGNIFICANT
from .run import Run

CONFIDENCE = 0.95
_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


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


def summarize_outcomes(frame: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """`summarize` for a value from each run, where `by` includes `metric`.

    The rate of `significant` gets Wilson's interval. Student's would call it certain as soon as a
    few seeds agreed.
    """
    summary = summarize(frame, by)
    if frame["value"][frame["metric"] == SIGNIFICANT].dropna().isin([0, 1]).all():
        rates = summary[summary["metric"] == SIGNIFICANT]
        rate, weight = rates["mean"], _Z**2 / rates["seeds"]
        centre, margin = rate + weight / 2, (weight * (rate * (1 - rate) + weight / 4)) ** 0.5
        summary.loc[rates.index, "low"] = ((centre - margin) / (1 + weight)).clip(0, rate)
        summary.loc[rates.index, "high"] = ((centre + margin) / (1 + weight)).clip(rate, 1)
    return summary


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


def kolmogorov_smirnov(first: ArrayLike, second: ArrayLike, *, exact: bool = True) -> Comparison:
    """The two-sided test of whether two samples come from one distribution.

    Without `exact`, the p-value is Stephens' approximation, which Galinkin's figures follow.
    For a handful of values it is too small.
    """
    from scipy.special import kolmogorov
    from scipy.stats import ks_2samp

    one, other = (pd.Series(np.asarray(side, dtype=float)).dropna() for side in (first, second))
    if one.empty or other.empty:
        raise InputError("the Kolmogorov-Smirnov test needs values on both sides")
    result = ks_2samp(one, other)
    root = np.sqrt(len(one) * len(other) / (len(one) + len(other)))
    approximate = kolmogorov((root + 0.12 + 0.11 / root) * result.statistic)
    return Comparison(float(result.statistic), float(result.pvalue if exact else approximate))


def compare_runs(
    first: Run | pd.DataFrame,
    second: Run | pd.DataFrame,
    windows: Sequence[tuple[str | float, str | float]] | None = None,
    *,
    metric: str | None = None,
    exact: bool = True,
) -> pd.DataFrame:
    """Test whether a metric's readings differ between two runs, for each component and window.

    A side is a run, or rows like its `metrics`, as `Sweep.curve` gives. A window is a first and
    a last time, both included, as in `("0d", "2d")`; by default, the whole run.
    """
    one, other = _readings(first, metric), _readings(second, metric)
    if len(one) == len(other) == 1:
        pairs = {" vs ".join(dict.fromkeys([*one, *other])): (*one.values(), *other.values())}
    else:
        pairs = {name: (one[name], other[name]) for name in one if name in other}
    if not pairs:
        raise InputError("the two runs have no component in common")
    rows = []
    for name, sides in pairs.items():
        for window in windows or [(0.0, max(side.index.max() for side in sides))]:
            start, end = (parse_duration(t) if isinstance(t, str) else t for t in window)
            before, after = (side[(side.index >= start) & (side.index <= end)] for side in sides)
            if before.empty or after.empty:
                raise InputError(f"{name} has no readings from {window[0]} to {window[1]}")
            test = kolmogorov_smirnov(before, after, exact=exact)
            rows.append((name, start, end, min(len(before), len(after)), *test))
    return pd.DataFrame(rows, columns=["component", "start", "end", "readings", *test._fields])


def _readings(side: Run | pd.DataFrame, metric: str | None) -> "dict[str, pd.Series[float]]":
    """Each component's values by time."""
    if isinstance(side, Run):
        return _readings(side.metrics, metric or side.headline)
    names = list(side["metric"].unique())
    if metric is None and len(names) != 1:
        raise InputError(f"name the metric to compare. {suggest('', names)}")
    if metric is not None and metric not in names:
        raise InputError(f"there is no metric '{metric}'. {suggest(metric, names)}")
    rows = side[side["metric"] == (metric or names[0])].set_index("time")
    return {str(name): own["value"] for name, own in rows.groupby("component", sort=False)}


def _margin(deviation: Any, count: Any) -> Any:
    if np.all(count < 2):
        return deviation * np.nan  # Saves importing SciPy for a single run.
    from scipy.special import stdtrit

    return stdtrit(count - 1, (1 + CONFIDENCE) / 2) * deviation / np.sqrt(np.maximum(count, 1))
