"""A chart's lines: their names, colours and range, and the smoothing of long ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from ..core.units import DAY
from .measures import Bins
from .wording import may_be_share

_JAGGED = 0.06
"""A line is a comb if its mean step is more than this share of its range."""
_READABLE = 120
"""So many readings can be told apart, however jagged."""


@dataclass(frozen=True)
class Curves:
    series: dict[str, pd.DataFrame]
    """Each has `x`, `mean`, `low` and `high`."""
    title: str
    x: str
    y: str
    note: str
    legend: str = ""
    colours: dict[str, str] = field(default_factory=dict)
    dashes: dict[str, int] = field(default_factory=dict)
    """Tells apart the lines that share a colour. 0 is solid."""
    joined: bool = True

    def beside(self, other: "Curves", label: str) -> "Curves":
        """With another metric's lines, dashed."""
        names = {name: f"{name}: {label}".removeprefix(": ") for name in other.series}
        return replace(
            self,
            series=self.series | {names[name]: rows for name, rows in other.series.items()},
            colours=self.colours | {names[name]: one for name, one in other.colours.items()},
            dashes=self.dashes | dict.fromkeys(names.values(), 1),
        )

    def side_by_side(self) -> "Curves":
        """Lines of one reading each, as points along an axis of their names."""
        series = {name: rows.assign(x=name) for name, rows in self.series.items()}
        return replace(self, series=series, title=self.title.replace(" over time", ""), x="")

    def as_points(self, note: str) -> "Curves":
        return replace(self, joined=False, note=note)

    @property
    def readings(self) -> int:
        """Of the longest line."""
        return max(map(len, self.series.values()))

    @property
    def is_flat(self) -> bool:
        """Whether it has lines, none of which ever moves."""
        means = [rows["mean"] for rows in self.series.values()]
        moves = any(one.max() - one.min() > 1e-9 * one.abs().max() for one in means)
        return self.readings > 2 and not moves


def smoothed(series: Mapping[str, pd.DataFrame]) -> tuple[dict[str, pd.DataFrame], str]:
    """Lines over days, as means for each day or week if one is a comb; and the name of that step.

    A line without a band gets one from its lowest to its highest reading, so that no dip is lost.
    """
    combs = [
        rows
        for rows in series.values()
        if len(rows) > _READABLE
        and rows["mean"].diff().abs().mean() > _JAGGED * (rows["mean"].max() - rows["mean"].min())
    ]
    if not combs:
        return dict(series), ""
    end = max(rows["x"].max() for rows in combs) * DAY
    bins = Bins.whole_days(0, end)
    whole = int(end // bins.step)  # A few days left over would not be like the rest of a week.
    if bins.step < DAY:
        return dict(series), ""
    found = {}
    for name, rows in series.items():
        # A reading at midnight is of the day before.
        groups = rows.groupby(bins.of(rows["x"] * DAY - 1).clip(max=whole - 1))
        found[name] = groups[["x", "mean", "low", "high"]].mean()
        if rows["low"].isna().all():
            found[name] = found[name].assign(low=groups["mean"].min(), high=groups["mean"].max())
    return found, bins.name


def y_range(panels: Sequence[Curves]) -> tuple[float, float]:
    """From zero, unless that would flatten the lines. Shares stay within 0 and 1.

    Ranks run downwards.
    """
    lines = [rows for panel in panels for rows in panel.series.values()]
    rows = pd.concat(lines)
    heights = rows[["mean", "low", "high"]]
    low, high = float(heights.min().min()), float(heights.max().max())
    if rows["mean"].min() >= 0:
        is_share = rows["mean"].max() <= 1 and may_be_share(panels[0].y.partition(" (")[2])
        has_no_course = low == high or max(map(len, lines)) == 1
        high = 1 if is_share and (high > 0.9 or has_no_course) else high
        low = low if low > (0.25 if is_share else 0.6) * high and not has_no_course else 0
    if is_rank := "1 at the top" in panels[0].y:
        low = max(low, 1)
    margin = 0.04 * (high - low) or 1
    return (high + margin, low - margin) if is_rank else (low - margin, high + margin)


def whole_step(panels: Sequence[Curves]) -> int | None:
    """1 for a count whose range is so small that an axis would otherwise show halves of it."""
    means = pd.concat([rows["mean"] for panel in panels for rows in panel.series.values()]).dropna()
    first, last = y_range(panels)
    is_count = not may_be_share(panels[0].y.partition(" (")[2] or "count")
    return 1 if is_count and (means % 1 == 0).all() and 1 < abs(last - first) < 7 else None
