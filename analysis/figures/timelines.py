"""Figures over time: metrics, and the load on the market or the queue."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, MultipleLocator

from ...core.units import DAY
from ..curves import NothingToDrawError, Where, over_time
from ..measures import Bins, answers_by_group, evenly, groups_in, thinned, without_comb
from ..run import Run
from ..series import Curves, whole_step, y_range
from ..sources import Source, colours_of
from ..wording import group_name, number, phrase
from .drawing import DASHES, MARKERS, axes, describe, legend, line_key, literal, time_axis

_LINES = 40


def metric_over_time(
    source: Source, metric: str | None = None, *, where: Where | None = None, ax: Axes | None = None
) -> Axes:
    """A metric (by default the headline) for each component, with the timeline's peaks shaded.

    `source` is a run, several runs or a sweep. Seeds of one scenario share a line and a band.
    """
    return draw_over_time(source, over_time(source, metric, where), ax=ax)


def draw_over_time(source: Source, curves: Curves, *, ax: Axes | None = None) -> Axes:
    ax = axes(ax)
    if curves.readings == 1:
        legend(ax, draw_curves(ax, curves.side_by_side()), curves.legend)
        return ax
    legend(ax, draw_curves(ax, curves) | time_axis(ax, source), curves.legend)
    return ax


def load_over_time(run: Run, *, ax: Axes | None = None) -> Axes:
    """How many answers came in from each population, in a shade of its intent's colour."""
    bins = Bins.whole_days(*run.span)
    counts, bins = without_comb(answers_by_group(run, bins), bins)
    if not (colours := colours_of(run, groups_in(counts))):
        raise NothingToDrawError(f"{run.path} has no recorded answers")
    ax, keys = axes(ax), dict[str, Artist]()
    edges, floor = bins.edges.clip(*run.span) / DAY, np.zeros(len(bins.edges))
    for group, colour in colours.items():
        top = floor + np.append(counts[group], 0)
        band = ax.fill_between(edges, floor, top, step="post", color=colour, linewidth=0)
        keys, floor = {group_name(*group): band} | keys, top
    legend(ax, keys | time_axis(ax, run))
    ax.set_ylim(bottom=0)
    ax.yaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    ax.yaxis.set_major_formatter("{x:,.0f}")
    answers = run.words.plural(run.words.answer)
    label = f"{phrase(answers)} per {bins.name}"
    return describe(ax, f"Who gave the {answers}", "", ax.get_xlabel(), label)


def draw_curves(ax: Axes, curves: Curves) -> dict[str, Artist]:
    """Returns the legend's entries."""
    keys: dict[str, Artist] = {}
    series = list(curves.series.items())[:_LINES]
    named = series[0][1]["x"].dtype.kind not in "iuf"
    names = list(dict.fromkeys(x for _, rows in series for x in rows["x"])) if named else []
    for place, (name, whole) in enumerate(series):
        rows, colour = thinned(whole, "mean", 4000), curves.colours[name]
        marker = MARKERS[place % len(MARKERS)] if len(rows) <= 60 else ""
        dashes = DASHES[curves.dashes.get(name, 0) % len(DASHES)]
        if not curves.joined:
            rows, marker = evenly(whole, 4000), MARKERS[place % len(MARKERS)]
            ax.plot(rows["x"], rows["mean"], marker, color=colour, mew=0, alpha=0.75)
        elif named or len(rows) == 1:
            aside = (place - (len(series) - 1) / 2) * min(0.12, 0.7 / len(series))
            aside *= len(names) < sum(len(one) for _, one in series)
            x = rows["x"].map(names.index) + aside if named else rows["x"]
            error = rows[["low", "high"]].sub(rows["mean"], axis=0).abs().fillna(0).to_numpy().T
            ax.errorbar(x, rows["mean"], error, fmt=marker or "o", color=colour, markersize=7)
        else:
            ax.fill_between(rows["x"], rows["low"], rows["high"], color=colour, alpha=0.16, lw=0)
            ax.plot(rows["x"], rows["mean"], color=colour, marker=marker, mew=0, linestyle=dashes)
        if name:
            label = f"{name} ({number(rows['mean'].iloc[0])})" if len(rows) == 1 else name
            keys[label] = line_key(
                colour, marker, linestyle=dashes if curves.joined and not named else ""
            )
    if named:
        is_tight = len(names) * max(map(len, names)) > 45
        ax.set_xticks(range(len(names)), [literal(name, 30) for name in names])
        ax.set_xlim(-0.5, len(names) - 0.5)
        for tick in ax.get_xticklabels() if is_tight else ():
            tick.set(rotation=30, horizontalalignment="right", rotation_mode="anchor")
        ax.grid(False, axis="x")
    ax.set_ylim(y_range([curves]))
    if step := whole_step([curves]):
        ax.yaxis.set_major_locator(MultipleLocator(step))
    else:  # Steps of 2.5 would give a count halves.
        ax.yaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    if ax.get_ylim()[1] >= 1000:
        ax.yaxis.set_major_formatter("{x:,.0f}")
    cut = (
        f" The first {_LINES} of {len(curves.series):,} lines."
        if len(curves.series) > _LINES
        else ""
    )
    describe(ax, curves.title, (curves.note + cut).strip(), curves.x, curves.y)
    return keys
