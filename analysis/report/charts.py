"""A `Chart` or a `HeatMap` as the plain mappings that plotly's script draws."""

import html
import math
from collections.abc import Iterable
from datetime import timedelta
from textwrap import wrap
from typing import Any

import numpy as np

from ...core.units import DAY
from ..chart import Axis, Chart, HeatMap, Series, Timeline
from ..palette import MUTED
from ..times import Calendar
from ..wording import shortened
from .private import scrubbed

Spec = dict[str, Any]
SERIES = 18
"""The most lines in one chart."""
_SYMBOL = {"triangle": "triangle-up", "wedge": "triangle-down", "cross": "x", "ring": "circle-open"}
_DASHES = ("solid", "dash", "dot", "dashdot", "longdashdot")
_DOTTED = {"color": MUTED, "dash": "dot", "width": 1.2}
_PHONE_LETTERS = 48
_LETTERS_ACROSS = 45
"""Of a small chart."""


def plain(text: object) -> str:
    """Plotly reads tags in any text that it draws."""
    return html.escape(shortened(text, 60), quote=False)


def values(numbers: Iterable[Any]) -> list[float | None]:
    """Short, and without the NaN that JSON lacks."""
    return [float(f"{value:.6g}") if math.isfinite(value) else None for value in numbers]


def _placed(days: Iterable[float], calendar: Calendar) -> list[Any]:
    if (start := calendar.start) is None:
        return values(days)
    return [str(start + timedelta(minutes=round(day * 24 * 60))) for day in days]


def plotly(chart: Chart | HeatMap, small: bool = False, points: int = 3_000) -> Spec:
    """The `data`, `layout` and `height`. The chart's lines share so many `points`."""
    if isinstance(chart, HeatMap):
        return _heat_map(chart)
    series = [one for one in chart.series[:SERIES] if len(one.y)]
    each = max(points // max(len(series), 1), 20)
    traces = [trace for one in series for trace in _traces(chart, one, each)]
    across, up = _axis(chart.x), _axis(chart.y, upright=not chart.sideways)
    layout: Spec = {
        "showlegend": any(one.name for one in series), "barmode": "overlay",
        "legend": {"title": {"text": plain(chart.legend)}}, "shapes": [], "annotations": [],
    }  # fmt: skip
    height = (270 if small else 380) + 20 * (len(series) // 4)
    if any(one.mark == "stack" for one in series):
        layout["barmode"] = "stack"
    elif not all(one.is_line for one in series) or chart.x.limits:
        layout["hovermode"] = "closest"
    if names := chart.names:
        limits = [-0.5, len(names) - 0.5]
        across |= {"tickvals": list(range(len(names))), "range": limits, "showgrid": False}
        across["ticktext"] = [_wrapped(name, 16) for name in names]
    if chart.sideways:
        # Names stand above their rows, since at the side they would leave a phone no room.
        labels = [_wrapped(name, _PHONE_LETTERS) for name in names]
        across |= {"visible": False, "range": [len(names) - 0.6, -0.9]}
        layout["annotations"] = [
            {"text": label, "x": 0, "xref": "paper", "xanchor": "left", "y": place - 0.2,
             "yanchor": "bottom", "align": "left", "showarrow": False}
            for place, label in enumerate(labels)
        ]  # fmt: skip
        layout["margin"] = {"l": 4}
        height = 120 + len(names) * (70 if any("<br>" in label for label in labels) else 46)
    for letter, axis in zip("yx" if chart.sideways else "xy", (chart.x, chart.y), strict=True):
        if axis.rule is not None:
            other = "y" if letter == "x" else "x"
            layout["shapes"].append({
                "type": "line", f"{other}ref": "paper", f"{other}0": 0, f"{other}1": 1,
                f"{letter}0": axis.rule, f"{letter}1": axis.rule, "line": _DOTTED,
            })  # fmt: skip
    layout["xaxis"], layout["yaxis"] = (up, across) if chart.sideways else (across, up)
    if chart.timeline:
        _put_on(chart.timeline, traces, layout)
    return {"data": traces, "layout": layout, "height": height}


def _traces(chart: Chart, series: Series, points: int) -> list[Spec]:
    rows = series.rows if chart.names else series.at_most(points)
    xs, colour = values(chart.places(series) if chart.names else rows["x"]), series.colour
    x, y = "yx" if chart.sideways else "xy"
    trace: Spec = {
        "name": plain(series.name), "legendgroup": plain(series.name), x: xs,
        y: values(rows["y"]), "showlegend": bool(series.name),
        "marker": {"color": colour, "line": {"width": 0}},
    }  # fmt: skip
    if series.labels is not None:
        trace["hovertext"] = [
            "<br>".join(map(plain, wrap(str(one), 48, max_lines=6))) for one in rows["label"]
        ]
        trace["hovertemplate"] = "%{hovertext}<extra></extra>"
    elif chart.names:
        trace["hoverinfo"] = f"{y}+name"
    if series.mark == "stack":
        edges = np.asarray(series.x, float)
        middles = values((edges[:-1] + edges[1:]) / 2)
        return [trace | {"type": "bar", "x": middles, "width": values(np.diff(edges))}]
    if series.mark == "bars":
        trace |= {"type": "bar", "orientation": "h" if chart.sideways else "v"}
        trace |= {"width": chart.width(series)} if chart.names else {}
    else:
        symbol = series.shown_symbol or ""
        trace["mode"] = "+".join(["lines"] * series.is_line + ["markers"] * bool(symbol))
        trace["line"] = {"color": colour, "width": 2.2, "dash": _DASHES[series.dash % len(_DASHES)]}
        size = series.size * (6 if series.is_line or len(rows) > 60 else 9)
        trace["marker"] = {
            "color": colour,
            "size": size,
            "symbol": _SYMBOL.get(symbol, symbol or 0),
        }
        trace["cliponaxis"] = series.is_line
    if rows["low"].isna().all():
        return [trace]
    low, high = (rows[end].fillna(rows["y"]) for end in ("low", "high"))
    if not series.is_line:
        errors = {"array": values(high - rows["y"]), "arrayminus": values(rows["y"] - low)}
        return [trace | {f"error_{y}": errors | {"color": MUTED if "type" in trace else colour}}]
    band = {
        "x": xs + xs[::-1], "y": values([*high, *low[::-1]]), "fill": "toself",
        "fillcolor": colour, "opacity": 0.16, "mode": "none", "hoverinfo": "skip",
        "showlegend": False, "legendgroup": trace["legendgroup"],
    }  # fmt: skip
    return [band, trace]


def _axis(axis: Axis, *, upright: bool = False) -> Spec:
    label = _wrapped(axis.label, _PHONE_LETTERS)
    name, bracket, unit = axis.label.rpartition(" (")
    if upright and bracket and len(axis.label) > 26:
        # The chart's title has the name, if there is no room for it here.
        label = f"{plain(name)}<br>({plain(unit)}" if len(name) <= 28 else plain(unit[:-1])
    found: Spec = {"title": {"text": label}}
    if axis.limits:
        found["range"] = values(axis.limits)
    if axis.step:
        found["dtick"] = axis.step
    return found | ({"tickformat": "~%", "hoverformat": ".1~%"} if axis.percent else {})


def _wrapped(text: object, letters: int) -> str:
    return "<br>".join(map(plain, wrap(shortened(scrubbed(str(text)), 200), letters)))


def _heat_map(chart: HeatMap) -> Spec:
    cells = chart.cells.iloc[:60, :60]
    trace = {
        "type": "heatmap", "z": [values(row) for row in cells.to_numpy()],
        "x": list(map(plain, cells.columns)), "y": [_wrapped(one, 14) for one in cells.index],
        "colorscale": chart.colours.removesuffix("_r").title(), "xgap": 2, "ygap": 2,
        "reversescale": chart.colours.endswith("_r"), "showscale": not chart.format,
        "texttemplate": chart.format and f"%{{z:{chart.format}}}", "colorbar": {"thickness": 10},
        "hovertemplate": "%{x}, %{y}: %{z}<extra></extra>",
    } | dict(zip(("zmin", "zmax"), values(chart.limits or ()), strict=False))  # fmt: skip
    named = {"type": "category", "showgrid": False}
    layout = {
        "xaxis": _axis(Axis(str(cells.columns.name or ""))) | named,
        "yaxis": _axis(Axis(str(cells.index.name or ""))) | named | {"autorange": "reversed"},
        "hovermode": "closest",
    }
    return {"data": [trace], "layout": layout, "height": max(320, 100 + 20 * len(cells))}


def _put_on(time: Timeline, traces: list[Spec], layout: Spec) -> None:
    """With a dated calendar, the days since the start become dates."""
    calendar = time.calendar
    for key, parts in behind(time).items():
        layout[key] += parts
    layout["xaxis"] |= {
        "title": {"text": calendar.axis}, "showgrid": False,
        "range": _placed(np.divide(time.limits, DAY), calendar),
    }  # fmt: skip
    if calendar.start:
        layout["xaxis"] |= {"type": "date", "hoverformat": "%a %-d %b %Y %H:%M"}
        for trace in traces:
            trace["x"] = _placed(trace["x"], calendar)
            if "width" in trace:
                trace["width"] = np.multiply(trace["width"], DAY * 1000).tolist()


def behind(time: Timeline) -> Spec:
    """The part of a layout that shades the timeline's entries, and names each once."""
    shapes, labels, calendar = list[Spec](), dict[str, float](), time.calendar
    whole = {"yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    for one in time.shaded:
        look: Spec = {"type": "line", "line": _DOTTED}
        if one["end"] is not None:
            look = {"type": "rect", "fillcolor": one["shade"], "line": {"width": 0}}
        x0, x1 = _placed([one["start"] / DAY, (one["end"] or one["start"]) / DAY], calendar)
        shapes.append(whole | look | {"x0": x0, "x1": x1})
        labels[one["name"]] = min(one["start"], labels.get(one["name"], math.inf))
    name, starts = time.ticks
    if starts:
        labels[f"{name} (ticks)"] = starts[0]
        # A path takes no space in a date.
        places = (str(x).replace(" ", "_") for x in _placed(np.divide(starts, DAY), calendar))
        path = "".join(f"M{x},0.975L{x},1" for x in places)
        shapes.append(
            {"type": "path", "path": path, "yref": "paper", "line": {"color": MUTED, "width": 0.7}}
        )
    annotations, free, (first, last) = [], -math.inf, time.span
    for name, start in sorted(list(labels.items())[:6], key=lambda one: one[1]):
        # A name goes above the chart, unless the one before it may still be in the way.
        if is_above := start >= free:
            free = start + (last - first) * (len(name[:30]) + 1) / _LETTERS_ACROSS
        annotations.append({
            "text": plain(shortened(name, 30)), "x": _placed([start / DAY], calendar)[0], "y": 1,
            "xanchor": "left", "yref": "paper", "yanchor": "bottom" if is_above else "top",
            "yshift": 0 if is_above else -6, "showarrow": False, "font": {"color": MUTED},
        })  # fmt: skip
    return {"shapes": shapes, "annotations": annotations}
