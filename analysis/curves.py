"""Lines with their bands across seeds, ready for either Matplotlib or plotly to draw."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice, product
from math import nan
from typing import Any, Literal

import pandas as pd

from ..core.errors import InputError, suggest
from ..core.units import DAY
from .arms import EFFECT, contrast
from .palette import MUTED, ordered_colours, series_colours, setting_colours
from .run import WORLD, Run
from .series import Curves, smoothed
from .sources import Source, calendar_of, components_of, variants, words_of
from .statistics import summarize, summarize_outcomes
from .sweep import WHEN, Label, Sweep
from .wording import counted, label_text

Where = Mapping[str, Label]
"""A value for some of a sweep's parameters, or for `component`."""
When = Literal["end", "worst", "mean"]
MOMENTS = {"end": WHEN["last"], "worst": WHEN["worst"], "mean": WHEN["mean"]}
PANELS = 12
NOTICEABLE = 0.1
"""A change of this share of a metric's level is worth pointing out."""


class NothingToDrawError(InputError):
    """The run lacks what a figure shows, as when no component scored its agents."""


def over_time(source: Source, metric: str | None = None, where: Where | None = None) -> Curves:
    """A line for each component and each setting, averaged over seeds."""
    rows, keys, first = results(source)
    metric = metric or first.headline
    # A line is named by its setting even if the other settings lack this metric.
    varied = [key for key in keys[1:] if key not in (where or {}) and rows[key].nunique() > 1]
    rows = _selected(rows, keys, metric, where)
    summary = summarize(rows.assign(x=rows["time"] / DAY), [*keys, "x"])
    title = titled(f"{words_of(source).metric(metric).name} over time", where)
    summary = summary.sort_values("x", kind="stable")
    lines = lines_of(
        summary, [*varied, "component"], source, metric, title, calendar_of(source).axis
    )
    if not varied and (against := words_of(source).metric(metric).against):
        with suppress(NothingToDrawError):
            lines = lines.beside(
                over_time(source, against, where), words_of(source).spoken(against)
            )
    if metric == EFFECT and not varied and isinstance(first, Run):
        lines = _with_true_effect(lines, first)
    series, step = smoothed(lines.series)
    if not step:
        return lines
    band = "" if summary["seeds"].max() > 1 else ", in a band from the lowest to the highest"
    return replace(lines, series=series, note=f"{lines.note} Means for each {step}{band}.".strip())


def _with_true_effect(lines: Curves, run: Run) -> Curves:
    effects = {found.effect for name in lines.series if (found := contrast(run.settings, name))}
    if len(effects) != 1:
        return lines
    rows = max(lines.series.values(), key=len).assign(mean=effects.pop(), low=nan, high=nan)
    return lines.beside(replace(lines, series={"": rows}, colours={"": MUTED}), "true effect")


def along(
    sweep: Sweep,
    parameter: str | None = None,
    metric: str | None = None,
    where: Where | None = None,
    when: When = "end",
) -> Curves:
    """A metric against one parameter, with a line for each component and each other setting."""
    parameter, metric = parameter or main_parameter(sweep), metric or sweep.headline
    places, label = axis_of(sweep, parameter)
    summary = outcome(sweep, metric, where, when)
    order = {value: place for place, value in enumerate(sweep.info["values"][parameter])}
    summary["x"] = summary[parameter].map(places or str)
    summary = summary.loc[summary[parameter].map(places or order).sort_values(kind="stable").index]
    varied = [key for key in sweep.parameters if key != parameter and summary[key].nunique() > 1]
    title = titled(heading(sweep, metric, when), where)
    return lines_of(summary, ["component", *varied], sweep, metric, title, label)


def grid(
    sweep: Sweep, x: str, y: str, metric: str | None, where: Where | None, when: When = "end"
) -> pd.DataFrame:
    """The mean at each pair of values, `x` across. Either may be `component`."""
    summary = outcome(sweep, metric or sweep.headline, where, when)
    keys = ["component", *sweep.parameters]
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
    return means.reindex(index=ordered(y), columns=ordered(x))


def outcome(
    sweep: Sweep, metric: str, where: Where | None = None, when: When = "end"
) -> pd.DataFrame:
    """Each run's last or worst value, summarised over seeds."""
    rows = outcomes(sweep, metric, where, when).assign(metric=metric)
    summary = summarize_outcomes(rows, ["component", *sweep.parameters, "metric"])
    return summary.drop(columns="metric")


def outcomes(
    sweep: Sweep, metric: str, where: Where | None = None, when: When = "end"
) -> pd.DataFrame:
    """Each run's last or worst value."""
    rows, keys, _ = results(sweep)
    rows = _selected(rows, keys, metric, where)
    worst = "max" if words_of(sweep).is_harm(metric) else "min"
    how = {"end": "last", "worst": worst, "mean": "mean"}[when]
    return rows.groupby([*keys, "seed"], sort=False).agg({"value": how}).reset_index()


def moments(sweep: Sweep) -> list[When]:
    """What the sweep goes by, and beside the last value the worst, if runs dipped and recovered."""
    if sweep.by != "last":
        return ["worst" if sweep.by == "worst" else "mean"]
    if sweep.is_sampled:
        return ["end"]
    rows, keys, _ = results(sweep)
    rows = rows[rows["metric"] == sweep.headline].dropna(subset="value")
    means = rows.groupby([*keys, "time"])["value"].mean()
    is_low = sweep.headline in sweep.lower_is_better
    return (
        ["end", "worst"]
        if any(dipped(line, is_low) for _, line in means.groupby(keys))
        else ["end"]
    )


def dipped(line: "pd.Series[float]", lower_is_better: bool) -> bool:
    """Whether it was, in between, noticeably worse than at both ends."""
    worst = line.max() if lower_is_better else line.min()
    return bool((line.iloc[[0, -1]] - worst).abs().min() > NOTICEABLE * line.abs().max())


def heading(source: Source, metric: str, when: When) -> str:
    return f"{words_of(source).metric(metric).name} {MOMENTS[when]}"


def of_components(rows: pd.DataFrame, metric: str) -> pd.DataFrame:
    """A metric's finite values. The world's own count only if no component has any."""
    rows = rows[(rows["metric"] == metric) & (rows["value"].abs() < float("inf"))]
    judged = rows[rows["component"] != WORLD]
    return rows if judged.empty else judged


def redundant(source: Source) -> list[str]:
    """The metrics that need no chart over time of their own, as another's shows them."""
    rows, keys, _ = results(source)
    words = words_of(source)
    is_alone = all(rows[key].nunique() == 1 for key in keys[1:])
    yardsticks = [words.metric(key).against for key in rows["metric"].unique() if is_alone]
    return [*words.repeated(rows), *yardsticks]


def results(source: Source) -> tuple[pd.DataFrame, list[str], Run | Sweep]:
    """All metrics' rows, the columns that tell lines apart, and what names the headline."""
    if isinstance(source, Sweep):
        rows = source.results
        if source.info["design"]["study"] == "breakpoint" and len(rows):
            # Each seed narrows in on its own values, and a mean over some seeds would zigzag.
            seeds = rows.groupby(source.parameters)["seed"].transform("nunique")
            rows = rows[seeds == seeds.max()]
        return rows, ["component", *source.parameters], source
    runs = (source,) if isinstance(source, Run) else tuple(source)
    if not runs:
        raise InputError("give at least one run")
    return _metrics_of(runs), ["component", "run"], runs[0]


@lru_cache(maxsize=1)
def _metrics_of(runs: tuple[Run, ...]) -> pd.DataFrame:
    """Each chart of a report asks again, and a loaded run does not change."""
    groups = variants(runs).items()
    tables = [
        run.metrics.assign(run=name, seed=run.info["seed"]) for name, own in groups for run in own
    ]
    return pd.concat(tables, ignore_index=True)


def main_parameter(sweep: Sweep) -> str:
    """The one with the most values, numbers before names."""
    if not sweep.parameters:
        raise NothingToDrawError(f"{sweep.path} varies nothing but the seed")
    sizes = {name: len(sweep.info["values"][name]) for name in sweep.parameters}
    return max(sizes, key=lambda name: (sizes[name] > 1, bool(sweep.positions(name)), sizes[name]))


def choices(source: Source, metric: str) -> dict[str, list[Label]]:
    """The values of each column that has several for this metric."""
    rows, keys, _ = results(source)
    rows = rows[rows["metric"] == metric]
    return {key: list(rows[key].unique()) for key in keys if rows[key].nunique() > 1}


def panels(fixed: Mapping[str, Sequence[Label]], most: int = PANELS) -> list[Where]:
    """A `where` for each way to fix these columns, up to `most`."""
    return [dict(zip(fixed, one, strict=True)) for one in islice(product(*fixed.values()), most)]


def line_panels(source: Source, metric: str, x: str | None = None) -> list[Where]:
    """Panels that each leave one column free, to colour the lines."""
    free = {key: labels for key, labels in choices(source, metric).items() if key != x}
    # Along a parameter, a reader compares components. Over time, settings.
    ranked = sorted(free, key=lambda key: ((key == "component") == (x is None), -len(free[key])))
    return panels({key: labels for key, labels in free.items() if key != ranked[0]})


def heat_maps(sweep: Sweep) -> list[tuple[str, str, Where]]:
    """`x`, `y` and `where` for each map of the headline. There are none for a single parameter."""
    free, main = choices(sweep, sweep.headline), main_parameter(sweep)
    others = [name for name in free if name not in ("component", main)]
    if main not in free or not others:
        return []
    fixed = {key: labels for key, labels in free.items() if key not in (main, others[-1])}
    return [(main, others[-1], where) for where in panels(fixed)]


def setting(name: str, value: object) -> str:
    text = label_text(value)
    return text if name in ("component", "case", "run") else f"{short_path(name)} = {text}"


def short_path(path: str) -> str:
    """`populations.ring.share` is clear as `ring.share`."""
    return path.split(".", 1)[-1]


def described(where: Where | None) -> str:
    return ", ".join(setting(name, value) for name, value in (where or {}).items())


def titled(title: str, where: Where | None) -> str:
    return f"{title}: {described(where)}" if where else title


def axis_of(sweep: Sweep, parameter: str) -> tuple[dict[Label, float] | None, str]:
    """Where each value lies, if they are numbers or durations, and the axis's label."""
    places = sweep.positions(parameter)
    if places and any(re.match(r"\d{4}-\d\d-", str(label)) for label in places):
        first = min(places, key=places.__getitem__)
        days = {label: (at - places[first]) / DAY for label, at in places.items()}
        return days, f"{parameter} (days after {first})"
    if places and any(isinstance(label, str) and label[-1] in "ywdhms" for label in places):
        return {label: at / DAY for label, at in places.items()}, f"{parameter} (days)"
    return places, parameter


def _selected(
    rows: pd.DataFrame, keys: list[str], metric: str, where: Where | None
) -> pd.DataFrame:
    if not (is_metric := rows["metric"] == metric).any():
        hint = suggest(metric, rows["metric"].unique())
        raise NothingToDrawError(f"there is no value of '{metric}' to draw. {hint}")
    rows = rows[is_metric & (rows["value"].abs() < float("inf"))]
    for key, value in (where or {}).items():
        if key not in keys:
            raise InputError(f"'{key}' is not varied here. {suggest(key, keys)}")
        if not (matches := rows[key] == value).any():
            hint = suggest(value, map(str, rows[key].unique()))
            raise NothingToDrawError(f"there is no {metric} where {key} is {value!r}. {hint}")
        rows = rows[matches]
    if rows.empty:
        raise NothingToDrawError(f"{metric} has no finite value to draw")
    return rows


def lines_of(
    summary: pd.DataFrame, columns: list[str], source: Source, metric: str, title: str, x: str
) -> Curves:
    """`columns` tell the lines apart: the first by colour, and the rest by dashes."""
    if len(columns) > 1 and summary["component"].nunique() == 1:
        columns = [column for column in columns if column != "component"]
    palette = _palette(source, columns[0])
    order = {label: place for place, label in enumerate(palette)}
    groups = sorted(
        summary.sort_index().groupby(columns, sort=False), key=lambda one: order[str(one[0][0])]
    )
    series, colours, dashes, rests = {}, {}, {}, dict[tuple[Any, ...], int]()
    for labels, rows in groups:
        pairs = zip(columns, labels, strict=True)
        name = str(labels[0]) if len(columns) == 1 else ", ".join(setting(*pair) for pair in pairs)
        name = "" if len(groups) == 1 and name == WORLD else name
        series[name] = summary[summary.index.isin(rows.index)]
        colours[name] = palette[str(labels[0])]
        # The world's line often lies on a component's.
        dashes[name] = 2 if name == WORLD else rests.setdefault(labels[1:], len(rests))
    words, seeds = words_of(source), int(summary["seeds"].max())
    note = words.caption(metric)
    if metric in words.per_period and (summary["component"] == WORLD).any():
        note += f" The environment's readings each cover {words.period}."
    if seeds > 1:
        note += f" Means of {counted(seeds, 'seed')}, with 95% intervals."
    legend = short_path(columns[0]) if len(columns) == 1 and columns != ["component"] else ""
    return Curves(series, title, x, words.axis(metric), note.strip(), legend, colours, dashes)


def _palette(source: Source, column: str) -> dict[str, str]:
    """A colour for every value of a column, so that each has the same one in every chart."""
    rows, components = results(source)[0], components_of(source)
    if column == "component":
        others = [name for name in rows["component"].unique() if name != WORLD]
        return series_colours([*components, *others]) | {WORLD: MUTED}
    labels = list(rows[column].unique())
    if isinstance(source, Sweep) and (places := source.positions(column)):
        return ordered_colours(sorted(labels, key=places.__getitem__))
    return setting_colours(labels, components)
