"""The readings of a metric in runs or a sweep, and its lines with their bands across seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice, product
from typing import Any, Literal

import pandas as pd

from ..core.errors import InputError, suggest
from ..core.units import DAY
from .arms import EFFECT, contrast
from .chart import DASHED, DOTTED, SYMBOLS, Axis, Chart, NothingToDrawError, Series, drawable
from .palette import MUTED, ordered_colours, series_colours, setting_colours
from .run import WORLD, Run
from .series import on_one_scale, smoothed
from .sources import Source, components_of, timeline_of, variants, words_of
from .statistics import summarize, summarize_outcomes
from .sweep import WHEN, Label, Sweep
from .sweep import outcomes as sweep_outcomes
from .wording import counted, label_text

Where = Mapping[str, Label]
"""A value for some of a sweep's parameters, or for `component`."""
When = Literal["end", "worst", "mean"]
MOMENTS = {"end": WHEN["last"], "worst": WHEN["worst"], "mean": WHEN["mean"]}
PANELS = 12
NOTICEABLE = 0.1
"""A change of this share of a metric's level is worth pointing out."""


def over_time(source: Source, metric: str | None = None, where: Where | None = None) -> Chart:
    """A line for each component and each setting, averaged over seeds."""
    rows, keys, first = results(source)
    metric, words = metric or first.headline, words_of(source)
    # A line is named by its setting even if the other settings lack this metric.
    varied = [key for key in keys[1:] if key not in (where or {}) and rows[key].nunique() > 1]

    def lines(name: str) -> Chart:
        own = _selected(rows, keys, name, where)
        summary = summarize(own.assign(x=own["time"] / DAY), [*keys, "x"])
        summary = summary.sort_values("x", kind="stable")
        return lines_of(summary, [*varied, "component"], source, name, "", Axis())

    chart, against = lines(metric), words.metric(metric).against
    series, name = list(chart.series), words.metric(metric).name
    if against and not varied and (beside := drawable(lines, against)):
        series += [
            replace(
                one, name=f"{one.name}: {words.spoken(against)}".removeprefix(": "), dash=DASHED
            )
            for one in beside.series
        ]
    if metric == EFFECT and not varied and isinstance(first, Run):
        effects = {found.effect for one in series if (found := contrast(first.settings, one.name))}
        if len(effects) == 1:
            x = max((one.x for one in series), key=len)
            series.append(Series("true effect", x, [*effects] * len(x), MUTED, dash=DASHED))
    if chart.readings == 1:
        series = [replace(one, x=[one.name]) for one in series]
        return on_one_scale([replace(chart, title=titled(name, where), series=series)])[0]
    has_bands = any(one.rows["low"].notna().any() for one in series)
    (series, step), note = smoothed(series), chart.note
    if step:
        band = "" if has_bands else ", in a band from the lowest to the highest"
        note = f"{note} Means for each {step}{band}.".strip()
    title, timeline = titled(f"{name} over time", where), timeline_of(source)
    return on_one_scale([replace(chart, title=title, series=series, note=note, timeline=timeline)])[
        0
    ]


def time_charts(source: Source, metric: str) -> dict[str, Chart]:
    """By name and on one scale. There are several for several components and settings."""
    found = {
        named(where): chart
        for where in line_panels(source, metric)
        if (chart := drawable(over_time, source, metric, where))
    }
    return dict(zip(found, on_one_scale(list(found.values())), strict=True))


def outcome(
    sweep: Sweep, metric: str, where: Where | None = None, when: When = "end"
) -> pd.DataFrame:
    """Each run's last or worst value, summarised over seeds."""
    rows = outcomes(sweep, metric, where, when)
    summary = summarize_outcomes(rows, ["component", *sweep.parameters, "metric"])
    return summary.drop(columns="metric")


def outcomes(
    sweep: Sweep, metric: str, where: Where | None = None, when: When = "end"
) -> pd.DataFrame:
    """Each run's last or worst value."""
    rows, keys, _ = results(sweep)
    harms = [metric] * words_of(sweep).is_harm(metric)
    rows, by = _selected(rows, keys, metric, where), "last" if when == "end" else when
    return sweep_outcomes(rows, [*keys, "seed"], by, harms)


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
        rows = source.readings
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


def named(where: Where) -> str:
    """For a panel's file."""
    return "-".join(map(str, where.values()))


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
    summary: pd.DataFrame, columns: list[str], source: Source, metric: str, title: str, x: Axis
) -> Chart:
    """`columns` tell the lines apart: the first by colour, and the rest by dashes."""
    if len(columns) > 1 and summary["component"].nunique() == 1:
        columns = [column for column in columns if column != "component"]
    palette = _palette(source, columns[0])
    order = {label: place for place, label in enumerate(palette)}
    groups = sorted(
        summary.sort_index().groupby(columns, sort=False), key=lambda one: order[str(one[0][0])]
    )
    series, rests = [], dict[tuple[Any, ...], int]()
    for place, (labels, rows) in enumerate(groups):
        pairs = zip(columns, labels, strict=True)
        name = str(labels[0]) if len(columns) == 1 else ", ".join(setting(*pair) for pair in pairs)
        name = "" if len(groups) == 1 and name == WORLD else name
        rows = summary[summary.index.isin(rows.index)]
        # The world's line often lies on a component's.
        dash = DOTTED if name == WORLD else rests.setdefault(labels[1:], len(rests))
        series.append(Series(
            name, rows["x"], rows["mean"], palette[str(labels[0])], low=rows["low"],
            high=rows["high"], dash=dash, symbol=SYMBOLS[place % len(SYMBOLS)],
        ))  # fmt: skip
    words, seeds = words_of(source), int(summary["seeds"].max())
    note = words.caption(metric)
    if metric in words.per_period and (summary["component"] == WORLD).any():
        note += f" The environment's readings each cover {words.period}."
    if seeds > 1:
        note += f" Means of {counted(seeds, 'seed')}, with 95% intervals."
    legend = short_path(columns[0]) if len(columns) == 1 and columns != ["component"] else ""
    chart = Chart(title, x, Axis(words.axis(metric)), series, note.strip(), legend=legend)
    return on_one_scale([chart])[0]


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
