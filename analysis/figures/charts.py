"""Draws a `Chart` or a `HeatMap` with Matplotlib."""

from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, MultipleLocator, PercentFormatter

from ..chart import Chart, HeatMap, Series
from ..palette import MUTED
from ..wording import number
from .drawing import DASHES, axes, describe, legend, line_key, literal, time_axis

_LINES = 40
_POINTS = 4_000
_MARKERS = {
    None: "", "circle": "o", "square": "s", "triangle": "^", "diamond": "D", "wedge": "v",
    "cross": "X", "star": "*", "ring": "o",
}  # fmt: skip


def draw(chart: Chart | HeatMap, ax: Axes | None = None) -> Axes:
    ax = axes(ax)
    if isinstance(chart, HeatMap):
        return _heat_map(ax, chart)
    keys: dict[str, Artist] = {}
    floor: Any = 0
    for series in chart.series[:_LINES]:
        if series.mark == "stack":
            top = floor + np.append(series.rows["y"], 0)
            band = ax.fill_between(series.x, floor, top, step="post", color=series.colour, lw=0)
            keys, floor = {series.name: band} | keys, top
            ax.set_ylim(0, max(1.05 * top.max(), 1))
        else:
            is_one = series.mark == "line" and len(series.y) == 1
            value = f" ({number(series.rows['y'].iloc[0])})" if is_one and series.name else ""
            keys[series.name + value] = _series(ax, chart, series)
    keys.pop("", None)
    _scales(ax, chart)
    legend(ax, keys | (time_axis(ax, chart.timeline) if chart.timeline else {}), chart.legend)
    labels = [chart.timeline.calendar.axis if chart.timeline else chart.x.label, chart.y.label]
    cut = f" The first {_LINES} of {len(chart.series):,} lines." * (len(chart.series) > _LINES)
    note = (chart.note + cut).strip()
    return describe(ax, chart.title, note, *labels[:: -1 if chart.sideways else 1])


def _series(ax: Axes, chart: Chart, series: Series) -> Artist:
    """Returns its key for the legend."""
    rows, colour = series.rows if chart.names else series.at_most(_POINTS), series.colour
    x, y = chart.places(series) if chart.names else rows["x"], rows["y"]
    look: dict[str, Any] = {
        "marker": _MARKERS[series.shown_symbol],
        "markersize": rcParams["lines.markersize"] * series.size * (1.4 if len(y) < 2 else 1),
        "linestyle": DASHES[series.dash % len(DASHES)] if series.is_line else "",
        **({"fillstyle": "none"} if series.symbol == "ring" else {"markeredgewidth": 0}),
    }
    if (has_interval := rows["low"].notna().any()) and series.is_line:
        ax.fill_between(x, rows["low"], rows["high"], color=colour, alpha=0.16, linewidth=0)
    elif has_interval:
        whiskers = ax.hlines if chart.sideways else ax.vlines
        shade = MUTED if series.mark == "bars" else colour
        whiskers(x, rows["low"], rows["high"], shade, linewidth=1.5)
    if series.mark == "bars":
        width = 1.6 * chart.width(series) if chart.sideways else chart.width(series)
        (ax.barh if chart.sideways else ax.bar)(x, y, width, color=colour)
        return line_key(colour, linewidth=7)
    ax.plot(*((y, x) if chart.sideways else (x, y)), color=colour, **look)
    return line_key(colour, **look)


def _scales(ax: Axes, chart: Chart) -> None:
    letters = "yx" if chart.sideways else "xy"
    for letter, axis in zip(letters, (chart.x, chart.y), strict=True):
        drawn = getattr(ax, f"{letter}axis")
        if axis.limits:
            ax.set(**{f"{letter}lim": axis.limits})
        # Steps of 2.5 would give a count halves.
        usual = MaxNLocator("auto", steps=[1, 2, 5, 10])
        drawn.set_major_locator(MultipleLocator(axis.step) if axis.step else usual)
        if axis.percent:
            drawn.set_major_formatter(PercentFormatter(1))
        elif np.ptp(drawn.get_view_interval()) >= 1000:
            drawn.set_major_formatter("{x:,.0f}")
        if axis.rule is not None:
            (ax.axvline if letter == "x" else ax.axhline)(axis.rule, color=MUTED, ls=":", lw=1.2)
    if names := chart.names:
        drawn = getattr(ax, f"{letters[0]}axis")
        drawn.set_ticks(range(len(names)), [literal(name, 40) for name in names])
        drawn.grid(False)
        ax.set(**{f"{letters[0]}lim": (-0.5, len(names) - 0.5)[:: -1 if chart.sideways else 1]})
        if not chart.sideways:
            _slant(ax, names)


def _slant(ax: Axes, names: list[str]) -> None:
    if len(names) * max(map(len, names)) > 45:
        for tick in ax.get_xticklabels():
            tick.set(rotation=30, horizontalalignment="right", rotation_mode="anchor")


def _heat_map(ax: Axes, chart: HeatMap) -> Axes:
    import seaborn as sns  # It takes a second, which other figures need not wait for.

    cells, (low, high) = chart.cells, chart.limits or (None, None)
    sns.heatmap(
        cells.rename(index=literal, columns=literal), ax=ax, cmap=chart.colours, vmin=low,
        vmax=high, linewidths=1.5, annot=bool(chart.format), annot_kws={"size": "small"},
        fmt=chart.format, cbar=bool(chart.scale) or not chart.format,
        cbar_kws={"label": literal(chart.scale)},
    )  # fmt: skip
    ax.tick_params(rotation=0)
    ax.grid(False)
    _slant(ax, list(map(str, cells.columns)))
    x, y = (str(axis.name or "") for axis in (cells.columns, cells.index))
    return describe(ax, chart.title, chart.note, x, y)
