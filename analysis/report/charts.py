"""Plotly figures as plain mappings, which cost nothing to import or to build."""

import html
import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd

from ...core.units import DAY
from ..measures import Bins, evenly, thinned
from ..palette import MUTED, SHADE, series_colours
from ..sources import frequent
from ..times import Calendar
from ..wording import group_name, shortened

Spec = dict[str, Any]
SERIES = 18
"""The most lines in one chart."""
_SYMBOLS = ("circle", "square", "triangle-up", "diamond", "triangle-down", "x", "cross")
_DASHES = ("solid", "dash", "dot", "dashdot", "longdashdot")
_UNDATED = Calendar()
_LETTERS_ACROSS = 45
"""Of a small chart."""


def plain(text: object) -> str:
    """Plotly reads tags in any text that it draws."""
    return html.escape(shortened(text, 60), quote=False)


def values(numbers: Iterable[Any]) -> list[float | None]:
    """Short, and without the NaN that JSON lacks."""
    return [float(f"{value:.6g}") if math.isfinite(value) else None for value in numbers]


def lines(
    series: Mapping[str, pd.DataFrame],
    x: str,
    y: str,
    *,
    colours: Mapping[str, str] | None = None,
    points: int = 500,
    dashes: Mapping[str, int] | None = None,
    joined: bool = True,
) -> Spec:
    """A line for each frame of `x` and `mean`, in a band if it has `low` and `high`.

    Where `x` is text, there are points with error bars. A line keeps at most so many `points`.
    """
    colours = colours or series_colours(series)
    traces: list[Spec] = []
    named = any(rows["x"].dtype.kind not in "iuf" for rows in series.values())
    for place, (name, whole) in enumerate(list(series.items())[:SERIES]):
        rows = thinned(whole, "mean", points) if joined else evenly(whole, points)
        colour = colours[name]
        dash = _DASHES[(dashes or {}).get(name, 0) % len(_DASHES)]
        xs = [plain(one) for one in rows["x"]] if named else values(rows["x"])
        trace: Spec = {
            "name": plain(name), "legendgroup": str(place), "x": xs, "y": values(rows["mean"]),
            "mode": "markers" if named else "lines+markers" if len(rows) <= 60 else "lines",
            "line": {"color": colour, "width": 2.2, "dash": dash},
            "marker": {"size": 9 if named or len(rows) == 1 else 6, "color": colour,
                       "symbol": _SYMBOLS[place % len(_SYMBOLS)]},
        }  # fmt: skip
        if not joined:
            trace["mode"] = "markers"
        if "low" in rows and rows["low"].notna().any():
            low, high = (rows[end].fillna(rows["mean"]) for end in ("low", "high"))
            if named or len(rows) == 1:
                trace["error_y"] = {
                    "array": values(high - rows["mean"]),
                    "arrayminus": values(rows["mean"] - low),
                    "color": colour,
                }
            else:
                traces.append({
                    "x": xs + xs[::-1], "y": values([*high, *low[::-1]]), "fill": "toself",
                    "fillcolor": colour, "opacity": 0.16, "mode": "none", "hoverinfo": "skip",
                    "showlegend": False, "legendgroup": str(place),
                })  # fmt: skip
        traces.append(trace)
    spec: Spec = {"data": traces, "layout": _axes(x, y) | {"showlegend": list(series) != [""]}}
    if not joined:
        spec["layout"]["hovermode"] = "closest"
    if named:
        spec["layout"]["xaxis"]["type"] = "category"
        spec["layout"]["scattermode"] = "group"
    return spec


def stacked_answers(
    counts: pd.DataFrame, bins: Bins, colours: Mapping[tuple[str, str], str], noun: str, end: float
) -> Spec:
    """`counts` has a column for each population and intent. The last bar stops at the `end`."""
    edges = bins.edges.clip(max=max(end, bins.edges[-2] + 1)) / DAY
    traces = [
        {
            "type": "bar", "name": plain(group_name(*group)), "y": counts[group].tolist(),
            "x": values((edges[:-1] + edges[1:]) / 2), "width": values(np.diff(edges)),
            "marker": {"color": colour, "line": {"width": 0}},
        }
        for group, colour in colours.items()
    ]  # fmt: skip
    layout = _axes("Time (days)", f"{noun} per {bins.name}")
    return {"data": traces, "layout": layout | {"barmode": "stack", "showlegend": True}}


def roc(curves: Mapping[str, pd.DataFrame], colours: Mapping[str, str], x: str, y: str) -> Spec:
    """Each frame has the shares `false` and `true`."""
    traces: list[Spec] = [
        {"name": plain(name), "x": values(rows["false"]), "y": values(rows["true"]),
         "mode": "lines", "line": {"color": colours[name], "width": 2.2}}
        for name, curve in curves.items()
        for rows in [evenly(curve, 300)]
    ]  # fmt: skip
    dotted = {"color": MUTED, "dash": "dot", "width": 1}
    traces.append({"name": "chance", "x": [0, 1], "y": [0, 1], "mode": "lines", "line": dotted})
    layout = _axes(x, y)
    for axis in layout.values():
        axis |= {"range": [-0.02, 1.02], "tickformat": ".0%", "hoverformat": ".1%"}
    return {"data": traces, "layout": layout | {"hovermode": "closest"}}


def heat_map(grid: pd.DataFrame, limits: tuple[float, float], *, reverse: bool = False) -> Spec:
    """The frame's columns across and its index up. Dark is low, or with `reverse` high."""
    trace = {
        "type": "heatmap", "z": [values(row) for row in grid.to_numpy()],
        "x": list(map(plain, grid.columns)), "y": list(map(plain, grid.index)),
        "colorscale": "Cividis", "reversescale": reverse, "zmin": limits[0], "zmax": limits[1],
        "xgap": 2, "ygap": 2, "texttemplate": "%{z:.3~g}" if grid.size <= 150 else "",
        "hovertemplate": "%{x}, %{y}: %{z}<extra></extra>", "colorbar": {"thickness": 10},
    }  # fmt: skip
    layout = _axes(str(grid.columns.name), str(grid.index.name))
    for axis in layout.values():
        axis |= {"type": "category", "showgrid": False}
    return {"data": [trace], "layout": layout | {"hovermode": "closest"}}


def timeline(
    peaks: Sequence[Mapping[str, Any]], span: tuple[float, float], calendar: Calendar = _UNDATED
) -> Spec:
    """The part of a layout that shades the timeline's entries, and names each once."""
    shapes, labels = list[Spec](), dict[str, float]()
    whole = {"yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    # A short entry lies on top of a long one.
    for peak in sorted(peaks, key=lambda one: one["start"] - (one["end"] or one["start"])):
        if not peak.get("frequent"):
            look: Spec = {"type": "line", "line": {"color": MUTED, "dash": "dot", "width": 1.2}}
            if peak["end"] is not None:
                look = {"type": "rect", "fillcolor": peak.get("shade", SHADE), "line": {"width": 0}}
            x0, x1 = _placed([peak["start"] / DAY, (peak["end"] or peak["start"]) / DAY], calendar)
            shapes.append(whole | look | {"x0": x0, "x1": x1})
            labels[peak["name"]] = min(peak["start"], labels.get(peak["name"], math.inf))
    name, starts = frequent(peaks)
    if starts:
        labels[f"{name} (ticks)"] = starts[0]
        # A path takes no space in a date.
        places = (str(x).replace(" ", "_") for x in _placed(np.divide(starts, DAY), calendar))
        path = "".join(f"M{x},0.975L{x},1" for x in places)
        shapes.append(
            {"type": "path", "path": path, "yref": "paper", "line": {"color": MUTED, "width": 0.7}}
        )
    named = sorted(list(labels.items())[:6], key=lambda one: one[1])
    annotations, free = [], -math.inf
    for name, start in named:
        # A name goes above the chart, unless the one before it may still be in the way.
        if is_above := start >= free:
            free = start + (span[1] - span[0]) * (len(name[:30]) + 1) / _LETTERS_ACROSS
        annotations.append({
            "text": plain(shortened(name, 30)), "x": _placed([start / DAY], calendar)[0], "y": 1,
            "xanchor": "left", "yref": "paper", "yanchor": "bottom" if is_above else "top",
            "yshift": 0 if is_above else -6, "showarrow": False, "font": {"color": MUTED},
        })  # fmt: skip
    return {"shapes": shapes, "annotations": annotations}


def on_timeline(
    spec: Spec,
    peaks: Sequence[Mapping[str, Any]],
    span: tuple[float, float],
    calendar: Calendar = _UNDATED,
) -> Spec:
    """For a chart whose `x` is days since the start. With a dated calendar, they become dates."""
    margin = max(span[1] - span[0], 1) / 80
    limits = _placed(np.add(span, [-margin, margin]) / DAY, calendar)
    spec["layout"] |= timeline(peaks, span, calendar)
    spec["layout"]["xaxis"] |= {"range": limits, "showgrid": False}
    if calendar.start:
        spec["layout"]["xaxis"] |= {
            "type": "date", "title": {"text": calendar.axis}, "hoverformat": "%a %-d %b %Y %H:%M",
        }  # fmt: skip
        for trace in spec["data"]:
            trace["x"] = _placed(trace["x"], calendar)
            if "width" in trace:
                trace["width"] = np.multiply(trace["width"], DAY * 1000).tolist()
    return spec


def _placed(days: Iterable[float], calendar: Calendar) -> list[Any]:
    if (start := calendar.start) is None:
        return values(days)
    return [str(start + timedelta(minutes=round(day * 24 * 60))) for day in days]


def _axes(x: str, y: str) -> Spec:
    name, bracket, unit = y.rpartition(" (")
    upright = plain(y)
    if bracket and len(y) > 26:
        # The chart's title has the name, if there is no room for it here.
        upright = f"{plain(name)}<br>({plain(unit)}" if len(name) <= 28 else plain(unit[:-1])
    return {"xaxis": {"title": {"text": plain(x)}}, "yaxis": {"title": {"text": upright}}}
