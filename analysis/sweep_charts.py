"""Charts of a sweep's outcomes against its parameters."""

import math
import re
from dataclasses import replace
from typing import Any

import pandas as pd

from ..core.errors import InputError, suggest
from ..core.units import DAY
from . import curves
from .chart import DASHED, SYMBOLS, Axis, Chart, HeatMap, NothingToDrawError, Series, drawable
from .curves import When, Where, heading, outcome, short_path, titled
from .palette import MUTED, SERIES_COLOURS, series_colours
from .samples import sampled_paths
from .series import on_one_scale
from .sources import words_of
from .sweep import WHEN, Sweep


def along(
    sweep: Sweep,
    parameter: str | None = None,
    metric: str | None = None,
    where: Where | None = None,
    when: When = "end",
) -> Chart:
    """A metric against one parameter, with a line for each component and each other setting.

    A sample from ranges lies on no line, and has a point for each setting.
    """
    metric = metric or sweep.headline
    if sweep.is_sampled:
        return _scatter(sweep, parameter or sampled_paths(sweep)[0], metric, where)
    parameter = parameter or curves.main_parameter(sweep)
    (places, axis), summary = _axis_of(sweep, parameter), outcome(sweep, metric, where, when)
    order = {value: place for place, value in enumerate(sweep.info["values"][parameter])}
    summary["x"] = summary[parameter].map(places or str)
    summary = summary.loc[summary[parameter].map(places or order).sort_values(kind="stable").index]
    varied = [key for key in sweep.parameters if key != parameter and summary[key].nunique() > 1]
    title = titled(heading(sweep, metric, when), where)
    return curves.lines_of(summary, ["component", *varied], sweep, metric, title, axis)


def outcome_charts(sweep: Sweep, metric: str, when: When) -> dict[str, Chart]:
    """The panels that show a metric against the parameters, by name and on one scale."""
    if sweep.is_sampled:
        paths = sampled_paths(sweep)[: curves.PANELS]
        found = {short_path(path): drawable(along, sweep, path, metric) for path in paths}
    else:
        main = curves.main_parameter(sweep)
        found = {
            curves.named(where): drawable(along, sweep, main, metric, where, when)
            for where in curves.line_panels(sweep, metric, main)
        }
    kept = {name: chart for name, chart in found.items() if chart}
    return dict(zip(kept, on_one_scale(list(kept.values())), strict=True))


def _scatter(sweep: Sweep, parameter: str, metric: str, where: Where | None) -> Chart:
    when, (places, axis) = curves.moments(sweep)[0], _axis_of(sweep, parameter)
    summary = outcome(sweep, metric, where, when)
    summary = summary.assign(x=summary[parameter].map(places or str), low=math.nan, high=math.nan)
    columns = ["component", *(["case"] if "case" in sweep.parameters else [])]
    title = f"{heading(sweep, metric, when)} against {short_path(parameter)}"
    chart = curves.lines_of(summary.sort_values("x"), columns, sweep, metric, title, axis)
    note = f"{words_of(sweep).caption(metric)} A point for each setting of all the parameters."
    points = [replace(one, mark="points") for one in chart.series]
    return replace(chart, series=points, note=note.strip())


def _axis_of(sweep: Sweep, parameter: str) -> tuple[dict[Any, float] | None, Axis]:
    """Where each value lies, if they are numbers, dates or durations."""
    places = sweep.positions(parameter)
    if places and any(re.match(r"\d{4}-\d\d-", str(label)) for label in places):
        first = min(places, key=places.__getitem__)
        days = {label: (at - places[first]) / DAY for label, at in places.items()}
        return days, Axis(f"{parameter} (days after {first})")
    if places and any(isinstance(label, str) and label[-1] in "ywdhms" for label in places):
        return {label: at / DAY for label, at in places.items()}, Axis(f"{parameter} (days)")
    return places, Axis(parameter, percent=bool(places) and parameter.endswith(".share"))


def heat_map(
    sweep: Sweep, x: str, y: str, metric: str | None, where: Where | None, when: When
) -> HeatMap:
    """The mean at each pair of values. All maps of one sweep and metric share a colour scale."""
    metric, words, keys = (
        metric or sweep.headline,
        words_of(sweep),
        ["component", *sweep.parameters],
    )
    summary, everywhere = outcome(sweep, metric, where, when), outcome(sweep, metric, when=when)
    for name in (x, y):
        if name not in keys:
            raise InputError(f"the sweep does not vary '{name}'. {suggest(name, keys)}")
    if loose := [key for key in keys if key not in (x, y) and summary[key].nunique() > 1]:
        raise InputError(f"a cell would hold several settings. Choose the {loose[0]} with `where`.")

    def ordered(name: str) -> list[Any]:
        if name == "component":
            return list(summary[name].unique())
        places, labels = sweep.positions(name), sweep.info["values"][name]
        return sorted(labels, key=places.__getitem__) if places else list(labels)

    means = summary.pivot(index=y, columns=x, values="mean")
    return HeatMap(
        titled(heading(sweep, metric, when), where),
        means.reindex(index=ordered(y)[::-1], columns=ordered(x)).rename_axis(short_path(y)),
        "Means over seeds. Darker is worse.",
        colours="cividis_r" if words.is_harm(metric) else "cividis",
        limits=(everywhere["mean"].min(), everywhere["mean"].max()),
        scale=words.axis(metric),
    )


def heat_maps(sweep: Sweep, when: When) -> dict[str, HeatMap]:
    """Of the headline, by name. There are none for a single parameter, or for a sample."""
    free, main = curves.choices(sweep, sweep.headline), curves.main_parameter(sweep)
    others = [name for name in free if name not in ("component", main)]
    if sweep.is_sampled or main not in free or not others:
        return {}
    fixed = {key: labels for key, labels in free.items() if key not in (main, others[-1])}
    return {
        curves.named(where): found
        for where in curves.panels(fixed)
        if (found := drawable(heat_map, sweep, main, others[-1], None, where, when))
    }


def sensitivity(sweep: Sweep) -> dict[str, Chart]:
    """Each parameter's share of the headline's variance, for each case and component."""
    if sweep.sample != "sobol":
        return {}
    indices, found = sweep.sensitivity(sweep.headline), {}
    metric = f"{words_of(sweep).spoken(sweep.headline)} {WHEN[sweep.by]}"
    keys = [key for key in ("case", "component") if key in indices]
    for labels, own in list(indices.groupby(keys, sort=False))[: curves.PANELS]:
        rows, names = own.sort_values("total", ascending=False), list(map(str, labels))
        marks = ("first", "Alone"), ("total", "With interactions")
        series = [
            Series(
                name, rows["parameter"], rows[key], colour, symbol=symbol,
                low=rows[f"{key}_low"], high=rows[f"{key}_high"],
            )
            for (key, name), colour, symbol in zip(marks, SERIES_COLOURS, SYMBOLS, strict=False)
        ]  # fmt: skip
        found["-".join(names)] = Chart(
            f"{', '.join(names)}: what moves {metric}", Axis(),
            Axis("Share of the variance", rule=0), series, "Sobol' indices, with 95% intervals.",
            sideways=True,
        )  # fmt: skip
    return found


def susceptibility(
    first: pd.DataFrame, second: pd.DataFrame | None = None, labels: tuple[str, str] = ("", "")
) -> Chart:
    """Bars for one attack, or a point for each component under two."""
    sides = [side.set_index("component") for side in (first, second) if side is not None]
    if not all(side.index.is_unique for side in sides):
        raise InputError(
            "give one row for each component: choose a setting of the other parameters"
        )
    means = pd.concat([side["mean"] for side in sides], axis=1, keys=range(len(sides))).dropna()
    if means.empty:
        raise NothingToDrawError("there is no component with a susceptibility to each attack")
    ranked, colours = means.sort_values(list(means.columns)), series_colours(sides[0].index)
    title, note = "Susceptibility", "One minus the metric's mean over the swept range."

    def series(name: str, x: object, **look: Any) -> Series:
        mean, high = sides[-1].loc[name, ["mean", "high"]].to_numpy(float)
        shown = "" if second is None else name
        return Series(shown, [x], [mean], colours[name], low=[2 * mean - high], high=[high], **look)

    if second is None:
        bars = [series(name, name, mark="bars") for name in ranked.index]
        return Chart(title, Axis(), Axis(title), bars, f"{note} Shorter is better.", sideways=True)
    points = [
        series(str(name), x, mark="points", symbol=SYMBOLS[place % len(SYMBOLS)], size=1.3)
        for place, (name, x) in enumerate(means[0].items())
    ]
    best = ranked[ranked[1] < ranked[1].cummin().shift(fill_value=math.inf)]
    front = Series("unbeaten on both", best[0], best[1], MUTED, dash=DASHED, symbol="ring", size=3)
    note += " Bottom left is best."
    return Chart(title, Axis(labels[0]), Axis(labels[1]), [*points, front], note)
