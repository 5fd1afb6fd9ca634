"""The smoothing of long lines, and the range of a metric's axis."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ..core.units import DAY
from .chart import Chart, Series
from .measures import Bins
from .wording import may_be_share

_JAGGED = 0.06
"""A line is jagged if its mean step is more than this share of its range."""
_READABLE = 120
"""So many readings can be told apart, however jagged."""


def smoothed(series: Sequence[Series]) -> tuple[list[Series], str]:
    """Lines over days, as means for each day or week if one is jagged; and that step's name.

    A line without a band gets one from its lowest to its highest reading, so that no dip is lost.
    """
    jagged = [
        rows
        for rows in (one.rows for one in series)
        if len(rows) > _READABLE
        and rows["y"].diff().abs().mean() > _JAGGED * (rows["y"].max() - rows["y"].min())
    ]
    end = max((rows["x"].max() for rows in jagged), default=0) * DAY
    if not jagged or (bins := Bins.whole_days(0, end)).step < DAY:
        return list(series), ""
    whole = int(end // bins.step)  # A few days left over would not be like the rest of a week.
    found = []
    for one in series:
        # A reading at midnight is of the day before.
        groups = one.rows.groupby(bins.of(one.rows["x"] * DAY - 1).clip(max=whole - 1))
        means = groups[["x", "y", "low", "high"]].mean()
        if means["low"].isna().all():
            means = means.assign(low=groups["y"].min(), high=groups["y"].max())
        found.append(replace(one, x=means["x"], y=means["y"], low=means["low"], high=means["high"]))
    return found, bins.name


def on_one_scale(charts: Sequence[Chart]) -> list[Chart]:
    """Charts of one metric, from zero unless that would flatten their lines.

    Shares stay within 0 and 1, ranks run downwards, and a small count has no halves.
    """
    if not charts:
        return []
    rows = pd.concat([one.rows for chart in charts for one in chart.series])
    heights, unit = rows[["y", "low", "high"]], charts[0].y.label.partition(" (")[2]
    low, high = float(heights.min().min()), float(heights.max().max())
    if rows["y"].min() >= 0:
        is_share = rows["y"].max() <= 1 and may_be_share(unit)
        has_no_course = low == high or all(chart.readings == 1 for chart in charts)
        high = 1 if is_share and (high > 0.9 or has_no_course) else high
        low = low if low > (0.25 if is_share else 0.6) * high and not has_no_course else 0
    if is_rank := "1 at the top" in unit:
        low = max(low, 1)
    margin = 0.04 * (high - low) or 1
    limits = (high + margin, low - margin) if is_rank else (low - margin, high + margin)
    is_count = not may_be_share(unit or "count") and (rows["y"].dropna() % 1 == 0).all()
    step = 1 if is_count and 1 < high - low + 2 * margin < 7 else None
    return [replace(chart, y=replace(chart.y, limits=limits, step=step)) for chart in charts]
