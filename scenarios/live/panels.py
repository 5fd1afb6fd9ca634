"""The figures of the live page."""

import base64
from collections import Counter
from io import BytesIO

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...analysis.figures.drawing import date_ticks, literal
from ...analysis.palette import MUTED, SHADE, population_colours, series_colours
from ...analysis.times import Calendar
from ...analysis.words import Words
from ...core.units import DAY
from ..recording import described
from ..timeline import intervals
from .watched import Watched

_MOST_DOTS = 2_000
_MOST_REPEATS = 30


def words_of(run: Watched) -> Words:
    return Words.of(described(run.settings), run.settings.plain(), run.world.crowd.groups)


def draw(run: Watched, metrics: pd.DataFrame, metric: str) -> Figure:
    figure = Figure(figsize=(11, 6), layout="constrained")
    axes = figure.subplot_mosaic([["metric", "metric"], ["sizes", "accounts"]])
    words, groups = words_of(run), run.world.crowd.groups
    intents = {name: str(group.settings.intent) for name, group in groups.items()}
    by_pair = population_colours(intents.items(), list(groups), intents)
    colours = {name: by_pair[name, intent] for name, intent in intents.items()}
    _metric(axes["metric"], run, metrics[metrics["metric"] == metric])
    axes["metric"].set_ylabel(literal(words.axis(metric)))
    _sizes(axes["sizes"], run, colours)
    axes["sizes"].set_ylabel(literal(f"{words.plural(words.agent).capitalize()} in each step"))
    _accounts(axes["accounts"], run, colours)
    axes["accounts"].set_xlabel(literal(f"{words.plural(words.turn).capitalize()} so far"))
    for one in axes.values():
        one.spines[["top", "right"]].set_visible(False)
    return figure


def as_address(figure: Figure) -> str:
    """The figure as an image's `src`, which needs no script to show."""
    figure.savefig(content := BytesIO(), format="png", dpi=100)
    return f"data:image/png;base64,{base64.b64encode(content.getvalue()).decode()}"


def _metric(axes: Axes, run: Watched, rows: pd.DataFrame) -> None:
    colours = series_colours([*run.settings.components, *rows["component"]])
    lines = {
        name: axes.plot(own["time"] / DAY, own["value"], ".-", color=colours[str(name)])[0]
        for name, own in rows.groupby("component", sort=False)
    }
    if lines:
        axes.legend(lines.values(), map(literal, lines), frameon=False, loc="best")
    else:
        axes.text(0.5, 0.5, "Not measured yet", ha="center", color=MUTED, transform=axes.transAxes)
    _time_axis(axes, run)


def _sizes(axes: Axes, run: Watched, colours: dict[str, str]) -> None:
    counts = pd.DataFrame(run.headcounts).T
    layers = axes.stackplot(
        counts.index / DAY,
        counts[list(colours)].to_numpy().T,
        colors=[*colours.values()],
        step="pre",
    )
    labels = [f"{literal(name)}: {counts[name].iloc[-1]:,}" for name in colours]
    axes.legend(layers, labels, loc="lower right", frameon=True)
    axes.set_ylim(0, max(axes.get_ylim()[1], 5))
    _time_axis(axes, run)


def _accounts(axes: Axes, run: Watched, colours: dict[str, str]) -> None:
    """A dot for each account, at the first component's trust in it, or else at its fallibility."""
    scores = run.table("scores")
    judge = scores["component"].iloc[0] if len(scores) else None
    trust = scores[scores["component"] == judge].groupby("agent")["score"].last()
    shown = {name: own[:: len(own) // _MOST_DOTS + 1] for name, own in run.accounts.items()}
    if not trust.index.isin([one.unique_id for own in shown.values() for one in own]).any():
        judge = None
    for name, members in shown.items():
        heights = (
            trust.reindex([one.unique_id for one in members]).tolist()
            if judge
            else [one.fallibility for one in members]
        )
        axes.scatter([one.turns for one in members], heights, 14, color=colours[name], alpha=0.7)
    axes.set(ylim=(-0.03, 1.03), ylabel=f"Trust, by {literal(judge)}" if judge else "Fallibility")
    axes.set_xlim(0, max(axes.get_xlim()[1], 5))


def _time_axis(axes: Axes, run: Watched) -> None:
    marks = intervals(run.settings.timeline, run.duration)
    repeats = Counter((one["name"], one["description"]) for one in marks)
    for one in marks:
        if repeats[one["name"], one["description"]] > _MOST_REPEATS:
            continue  # They would be a comb. The page lists every entry.
        if one["end"]:
            axes.axvspan(one["start"] / DAY, one["end"] / DAY, color=SHADE, zorder=0)
        else:
            axes.axvline(one["start"] / DAY, color=MUTED, linestyle=":", linewidth=1)
    calendar = Calendar.of(described(run.settings))
    if calendar.start:
        date_ticks(axes, calendar.start, 0, run.duration / DAY)
    axes.set(xlim=(0, run.duration / DAY), xlabel=calendar.axis)
