"""Figures of whom components trusted."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from ...core.errors import suggest
from ...core.units import DAY
from ..curves import NothingToDrawError
from ..detection import Detection, area_under
from ..measures import sample_each
from ..palette import MUTED, series_colours
from ..run import Run
from ..series import smoothed
from ..sources import colours_of
from ..wording import group_name
from .drawing import DASHES, axes, describe, legend, line_key, time_axis

_SCORES = 1_000_000


def trust_by_intent(run: Run, component: str | None = None, *, ax: Axes | None = None) -> Axes:
    """How far a component (by default the first) trusted each population, under each intent."""
    component, words = component or first_in(run, "scores"), run.words
    view, note, agents = run.where(component=component), "", words.plural(words.agent)
    if (rows := run.rows("scores")) > _SCORES:
        known = run.table("agents", ["agent", "population"])
        sample = sample_each(known, ["population"], max(len(known) * _SCORES // rows, 30))
        view = view.where(agent=sample["agent"])
        note = f" From {len(sample):,} of {words.counted(len(known), words.agent)}."
    scores = view.table("scores", ["time", "score", "population", "intent"])
    scores = scores.dropna(subset=["score", "intent"]).astype({"population": object})
    if scores.empty:
        raise NothingToDrawError(f"{component} scored no agent in {run.path}")
    fits = scores["time"].unique()
    if len(fits) < 3:
        scores = scores[scores["time"] == fits.max()]
    grouped = scores.fillna({"population": ""}).groupby(["population", "intent"], observed=True)
    groups = {(str(population), str(intent)): own for (population, intent), own in grouped}
    colours = colours_of(run, groups)
    keys: dict[str, Artist] = {group_name(*group): line_key(one) for group, one in colours.items()}
    ax, title = axes(ax), f"Whom {component} trusted"
    if len(fits) < 3:
        for group, colour in colours.items():
            counts, edges = np.histogram(groups[group]["score"], 25, (0, 1))
            ax.stairs(counts / counts.sum(), edges, color=colour, fill=True, alpha=0.2)
            ax.stairs(counts / counts.sum(), edges, color=colour, linewidth=1.5)
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        legend(ax, keys)
        share = f"Share of those {agents}"
        return describe(ax, title, f"At its last fit.{note}", "Trust (0 to 1)", share)
    lines, step = smoothed({group_name(*group): _spread(groups[group], fits) for group in colours})
    for line, colour in zip(lines.values(), colours.values(), strict=True):
        marker = "o" if line["mean"].count() <= 60 else ""
        ax.fill_between(line["x"], line["low"], line["high"], color=colour, alpha=0.2, linewidth=0)
        ax.plot(line["x"], line["mean"], color=colour, marker=marker, mew=0)
    legend(ax, keys | time_axis(ax, run))
    ax.set_ylim(-0.03, 1.03)
    averaged = f", averaged over each {step}" if step else ""
    note = f"Lines are medians, and bands hold the middle half of the {agents}{averaged}.{note}"
    return describe(ax, title, note, ax.get_xlabel(), "Trust (0 to 1)")


def _spread(scores: pd.DataFrame, fits: np.ndarray) -> pd.DataFrame:
    """Quartiles by day. A fit from which the population is absent leaves a gap."""
    quartiles = scores.groupby("time")["score"].quantile(np.array([0.25, 0.5, 0.75])).unstack()
    spread = pd.DataFrame(quartiles.reindex(fits)).set_axis(["low", "mean", "high"], axis=1)
    return spread.assign(x=fits / DAY).reset_index(drop=True)


def detection_roc(run: Run, *, population: str | None = None, ax: Axes | None = None) -> Axes:
    """What each threshold on each component's trust would catch, and at what cost.

    Each population that is not honest has its own curves, or only the one named: pooled, many
    who are easy to catch would hide a ring that is not.
    """
    return draw_detection(run, Detection.of(run), population, ax=ax)


def draw_detection(
    run: Run, detection: Detection, population: str | None, *, ax: Axes | None = None
) -> Axes:
    suspects = detection.suspects
    if population is not None and population not in suspects:
        hint = suggest(population, suspects)
        raise NothingToDrawError(f"no careless or malicious '{population}' was scored. {hint}")
    chosen = list(suspects) if population is None else [population]
    found = {name: curves for name in chosen if (curves := detection.curves(name))}
    if not found:
        raise NothingToDrawError(f"no component scored both honest and other agents in {run.path}")
    ax, colours = axes(ax), series_colours(run.info["components"])
    keys: dict[str, Artist] = {}
    for place, (name, curves) in enumerate(found.items()):
        dashes = DASHES[place % len(DASHES)]
        for component, curve in curves.items():
            label = component if len(found) == 1 else f"{component}, {name}"
            (keys[f"{label} (AUC {area_under(curve):.2f})"],) = ax.plot(
                curve["false"], curve["true"], color=colours[component], ls=dashes
            )
    keys["chance"] = ax.plot([0, 1], [0, 1], color=MUTED, linestyle=":", linewidth=1)[0]
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    legend(ax, keys)
    first, agents = next(iter(found)), run.words.plural(run.words.agent)
    whom = group_name(first, suspects[first]) if len(found) == 1 else "each population"
    note = "Distrusting every score below a threshold, over all fits. Top left is best."
    caught = f"Share of {first if len(found) == 1 else 'the population'} caught"
    return describe(ax, f"Detecting {whom}", note, f"Honest {agents} wrongly caught", caught)


def first_in(run: Run, table: str) -> str:
    """The first component with a row in a table."""
    for rows in run.chunks(table, ["component"]):
        return str(rows["component"].iloc[0])
    raise NothingToDrawError(f"{run.path} has no {table}")
