"""Figures over time: metrics, and the load on the market or the queue."""

import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from ...core.units import DAY
from ..curves import Curves, NothingToDrawError, Where, over_time, y_range
from ..measures import Bins, answers_by_intent, event_counts, thinned
from ..palette import INTENT_COLOURS
from ..run import WORLD, Run
from ..sources import Source
from ..wording import number
from .drawing import MARKERS, axes, describe, legend, line_key, literal, time_axis

_LINES = 40


def metric_over_time(
    source: Source, metric: str | None = None, *, where: Where | None = None, ax: Axes | None = None
) -> Axes:
    """A metric (by default the headline) for each component, with the timeline's peaks shaded.

    `source` is a run, several runs or a sweep. Seeds of one scenario share a line and a band.
    """
    curves = over_time(source, metric, where)
    ax = axes(ax)
    legend(ax, draw_curves(ax, curves) | time_axis(ax, source), curves.legend)
    return ax


def load_over_time(run: Run, *, ax: Axes | None = None) -> Axes:
    """How many answers came in, from agents of each intent."""
    bins = Bins.over(*run.span, most=120)
    counts = answers_by_intent(event_counts(run.where(event="answer"), bins), bins)
    colours = {name: colour for name, colour in INTENT_COLOURS.items() if name in counts}
    if not colours:
        raise NothingToDrawError(f"{run.path} has no recorded answers")
    ax = axes(ax)
    rows = counts.set_axis((bins.edges[:-1] + bins.step / 2) / DAY).rename_axis("day")
    sns.histplot(
        rows.reset_index().melt("day"), x="day", weights="value", hue="intent",
        hue_order=list(colours)[::-1], palette=colours, bins=list(bins.edges / DAY),
        multiple="stack", element="step", alpha=1, linewidth=0, legend=False, ax=ax,
    )  # fmt: skip
    keys: dict[str, Artist] = {name: Patch(color=colours[name]) for name in reversed(colours)}
    legend(ax, keys | time_axis(ax, run))
    ax.yaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    ax.yaxis.set_major_formatter("{x:,.0f}")
    return describe(ax, "Who gave the answers", "", "Time (days)", f"Answers per {bins.name}")


def draw_curves(ax: Axes, curves: Curves) -> dict[str, Artist]:
    """Returns the legend's entries."""
    keys: dict[str, Artist] = {}
    series = list(curves.series.items())[:_LINES]
    named = series[0][1]["x"].dtype.kind not in "iuf"
    names = list(dict.fromkeys(x for _, rows in series for x in rows["x"])) if named else []
    for place, (name, whole) in enumerate(series):
        rows, colour = thinned(whole, "mean", 4000), curves.colours[name]
        marker = MARKERS[place % len(MARKERS)] if len(rows) <= 60 else ""
        dashes = ":" if name == WORLD else "-"  # It often lies on a component's line.
        if named or len(rows) == 1:
            aside = (place - (len(series) - 1) / 2) * min(0.12, 0.7 / len(series))
            x = rows["x"].map(names.index) + aside if named else rows["x"]
            error = (rows["high"] - rows["mean"]).fillna(0)
            ax.errorbar(x, rows["mean"], error, fmt=marker or "o", color=colour, markersize=7)
        else:
            ax.fill_between(rows["x"], rows["low"], rows["high"], color=colour, alpha=0.16, lw=0)
            sns.lineplot(
                rows, x="x", y="mean", estimator=None, color=colour, linewidth=2, marker=marker,
                markersize=5, markeredgewidth=0, linestyle=dashes, ax=ax,
            )  # fmt: skip
        if name:
            label = f"{name} ({number(rows['mean'].iloc[0])})" if len(rows) == 1 else name
            keys[label] = line_key(colour, marker, linewidth=0 if named else 2, linestyle=dashes)
    if named:
        is_tight = len(names) * max(map(len, names)) > 45
        ax.set_xticks(range(len(names)), [literal(name, 30) for name in names])
        ax.set_xlim(-0.5, len(names) - 0.5)
        for tick in ax.get_xticklabels() if is_tight else ():
            tick.set(rotation=30, horizontalalignment="right", rotation_mode="anchor")
        ax.grid(False, axis="x")
    ax.set_ylim(y_range([curves]))
    if ax.get_ylim()[1] >= 1000:
        ax.yaxis.set_major_formatter("{x:,.0f}")
    cut = (
        f" The first {_LINES} of {len(curves.series):,} lines."
        if len(curves.series) > _LINES
        else ""
    )
    describe(ax, curves.title, (curves.note + cut).strip(), curves.x, curves.y)
    return keys
