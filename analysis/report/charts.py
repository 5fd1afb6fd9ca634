"""Plotly figures as plain mappings, which cost nothing to import or to build."""

import html
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...core.units import DAY
from ..measures import Bins, thinned
from ..palette import INTENT_COLOURS, MUTED, SHADE, series_colours
from ..run import WORLD
from ..wording import shortened

Spec = dict[str, Any]
SERIES = 18
"""The most lines in one chart."""
_SYMBOLS = ("circle", "square", "triangle-up", "diamond", "triangle-down", "x", "cross")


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
) -> Spec:
    """A line for each frame of `x` and `mean`, in a band if it has `low` and `high`.

    Where `x` is text, there are points with error bars. A line keeps at most so many `points`.
    """
    colours = colours or series_colours(series)
    traces: list[Spec] = []
    named = any(rows["x"].dtype.kind not in "iuf" for rows in series.values())
    for place, (name, whole) in enumerate(list(series.items())[:SERIES]):
        rows, colour = thinned(whole, "mean", points), colours[name]
        xs = [plain(one) for one in rows["x"]] if named else values(rows["x"])
        trace: Spec = {
            "name": plain(name), "legendgroup": str(place), "x": xs, "y": values(rows["mean"]),
            "mode": "markers" if named else "lines+markers" if len(rows) <= 60 else "lines",
            "line": {"color": colour, "width": 2.2, "dash": "dot" if name == WORLD else "solid"},
            "marker": {"size": 9 if named or len(rows) == 1 else 6, "color": colour,
                       "symbol": _SYMBOLS[place % len(_SYMBOLS)]},
        }  # fmt: skip
        if "low" in rows and rows["low"].notna().any():
            low, high = (rows[end].fillna(rows["mean"]) for end in ("low", "high"))
            if named or len(rows) == 1:
                trace["error_y"] = {"array": values(high - rows["mean"]), "color": colour}
            else:
                traces.append({
                    "x": xs + xs[::-1], "y": values([*high, *low[::-1]]), "fill": "toself",
                    "fillcolor": colour, "opacity": 0.16, "mode": "none", "hoverinfo": "skip",
                    "showlegend": False, "legendgroup": str(place),
                })  # fmt: skip
        traces.append(trace)
    spec: Spec = {"data": traces, "layout": _axes(x, y) | {"showlegend": list(series) != [""]}}
    if named:
        spec["layout"]["xaxis"]["type"] = "category"
        spec["layout"]["scattermode"] = "group"
    return spec


def stacked_answers(by_intent: pd.DataFrame, bins: Bins) -> Spec:
    middles = values((bins.edges[:-1] + bins.step / 2) / DAY)
    traces = [
        {
            "type": "bar", "name": intent, "x": middles, "y": by_intent[intent].tolist(),
            "width": bins.step / DAY, "marker": {"color": colour, "line": {"width": 0}},
        }
        for intent, colour in INTENT_COLOURS.items()
        if intent in by_intent
    ]  # fmt: skip
    layout = _axes("Time (days)", f"Answers per {bins.name}")
    return {"data": traces, "layout": layout | {"barmode": "stack", "showlegend": True}}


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


def timeline(peaks: Sequence[Mapping[str, Any]]) -> Spec:
    """The part of a layout that shades the timeline's entries, and names each once."""
    shapes, labels = list[Spec](), dict[str, Spec]()
    for peak in peaks:
        start, lasts = peak["start"] / DAY, peak["end"] is not None
        look = (
            {"type": "rect", "fillcolor": SHADE, "line": {"width": 0}}
            if lasts
            else {"type": "line", "line": {"color": MUTED, "dash": "dot", "width": 1.2}}
        )
        end = peak["end"] / DAY if lasts else start
        shapes.append(
            look | {"x0": start, "x1": end, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
        )
        if peak["name"] not in labels and len(labels) < 6:
            labels[peak["name"]] = {
                "text": plain(shortened(peak["name"], 30)), "x": start, "xanchor": "left", "y": 1,
                "yref": "paper", "yanchor": "bottom", "showarrow": False, "font": {"color": MUTED},
            }  # fmt: skip
    return {"shapes": shapes, "annotations": list(labels.values())}


def on_timeline(spec: Spec, peaks: Sequence[Mapping[str, Any]], span: tuple[float, float]) -> Spec:
    margin = max(span[1] - span[0], 1) / 80
    spec["layout"] |= timeline(peaks)
    spec["layout"]["xaxis"] |= {
        "range": values(np.add(span, [-margin, margin]) / DAY),
        "showgrid": False,
    }
    return spec


def _axes(x: str, y: str) -> Spec:
    return {"xaxis": {"title": {"text": plain(x)}}, "yaxis": {"title": {"text": plain(y)}}}
