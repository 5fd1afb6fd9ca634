"""Figures of how components fared: whom they trusted, and which items they got wrong."""

import math

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ...core.units import DAY
from ..curves import NothingToDrawError
from ..measures import area_under, detection, flips, sample_each
from ..palette import INK, INTENT_COLOURS, MUTED, series_colours
from ..run import Run
from ..wording import counted
from .drawing import axes, describe, legend, line_key, time_axis

_SCORES = 1_000_000
_ITEMS_READ = 500_000
_ITEMS_DRAWN = 4_000


def trust_by_intent(run: Run, component: str | None = None, *, ax: Axes | None = None) -> Axes:
    """How far a component trusted honest, careless and malicious agents. By default, the first."""
    component = component or _first_in(run, "scores")
    view, note = run.where(component=component), ""
    if (rows := run.rows("scores")) > _SCORES:
        agents = run.table("agents", ["agent", "intent"])
        sample = sample_each(agents, ["intent"], max(len(agents) * _SCORES // rows, 30))
        view = view.where(agent=sample["agent"])
        note = f" From {len(sample):,} of {counted(len(agents), 'agent')}."
    scores = view.table("scores", ["time", "score", "intent"]).dropna()
    if scores.empty:
        raise NothingToDrawError(f"{component} scored no agent in {run.path}")
    colours = {
        name: colour for name, colour in INTENT_COLOURS.items() if name in set(scores["intent"])
    }
    ax = axes(ax)
    title = f"Trust by intent: {component}"
    if scores["time"].nunique() < 3:
        last = scores[scores["time"] == scores["time"].max()].astype({"intent": str})
        sns.histplot(
            last, x="score", hue="intent", palette=colours, bins=25, binrange=(0, 1),
            stat="percent", common_norm=False, element="step", legend=False, ax=ax,
        )  # fmt: skip
        ax.yaxis.set_major_formatter(PercentFormatter(decimals=0))
        legend(ax, {name: line_key(colour) for name, colour in colours.items()})
        return describe(ax, title, f"At its last fit.{note}", "Trust", "Share of those agents")
    for intent, colour in colours.items():
        by_time = scores[scores["intent"] == intent].groupby("time")["score"]
        # An intent that is absent from a fit leaves a gap.
        spread = by_time.quantile(np.array([0.25, 0.5, 0.75])).unstack()
        spread = spread.reindex(scores["time"].unique())
        day, marker = spread.index / DAY, "o" if len(spread) <= 60 else ""
        ax.fill_between(day, spread[0.25], spread[0.75], color=colour, alpha=0.2, linewidth=0)
        ax.plot(day, spread[0.5], color=colour, marker=marker, markersize=4, linewidth=2)
    keys: dict[str, Artist] = {name: line_key(colour) for name, colour in colours.items()}
    legend(ax, keys | time_axis(ax, run))
    ax.set_ylim(-0.03, 1.03)
    note = f"Lines are medians, and bands hold the middle half of the agents.{note}"
    return describe(ax, title, note, "Time (days)", "Trust")


def detection_roc(run: Run, *, ax: Axes | None = None) -> Axes:
    """What each threshold on each component's trust would catch, and at what cost."""
    curves, others = detection(run)
    colours = series_colours(run.info["components"])
    if not curves:
        raise NothingToDrawError(f"no component scored both honest and other agents in {run.path}")
    ax = axes(ax)
    keys: dict[str, Artist] = {}
    for name, curve in curves.items():
        sns.lineplot(
            curve, x="false", y="true", estimator=None, sort=False,
            color=colours[name], linewidth=2, ax=ax,
        )  # fmt: skip
        keys[f"{name} (AUC {area_under(curve):.2f})"] = line_key(colours[name])
    keys["chance"] = ax.plot([0, 1], [0, 1], color=MUTED, linestyle=":", linewidth=1)[0]
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    legend(ax, keys)
    note = "Distrusting every score below a threshold, over all fits. Top left is best."
    return describe(
        ax,
        "Detection (ROC)",
        note,
        "Honest agents wrongly caught",
        f"{others.capitalize()} agents caught",
    )


def flipped_items(run: Run, component: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The items whose label malicious accounts turned, by their share of each item's answers."""
    component = component or _first_in(run, "estimates")
    view, sampled = run, ""
    if (step := math.ceil(run.rows("items") / _ITEMS_READ)) > 1:
        ids = pd.concat(rows["item"].iloc[::step] for rows in run.chunks("items", ["item"]))
        view, sampled = run.where(item=ids), f" (1 item in {step:,})"
    items = flips(view, component)
    if items.empty:
        raise NothingToDrawError(
            f"{component} labelled no answered item of known truth in {run.path}"
        )
    if not items["malicious"].any():
        raise NothingToDrawError(f"no malicious account answered those items in {run.path}")
    # Shares of a few answers fall on a few values, so the dots are spread a little.
    spread = np.random.default_rng(0).uniform(-1, 1, len(items))
    items["height"] = items["malicious"] + spread * min(0.2 / items["answers"].median(), 0.04)
    targeted = items["targeted_by"].notna()
    items["place"] = (~targeted).rank(method="first") if targeted.any() else items["item"]
    items["fate"] = np.select(
        [items["flipped"], items["wrong"]], ["flipped", "wrong anyway"], "right"
    )
    shown = items.sample(min(len(items), _ITEMS_DRAWN), random_state=0)
    colours = {"right": "#C9D0D8", "wrong anyway": INK, "flipped": INTENT_COLOURS["malicious"]}
    markers = {"right": "o", "wrong anyway": "X", "flipped": "o"}
    ax, size = axes(ax), 9 if len(shown) > 1000 else 24
    sns.scatterplot(
        shown, x="place", y="height", hue="fate", style="fate", palette=colours, markers=markers,
        s=size, linewidth=0, legend=False, ax=ax,
    )  # fmt: skip
    keys: dict[str, Artist] = {
        f"{fate} ({(items['fate'] == fate).sum():,})": line_key(colour, markers[fate], linewidth=0)
        for fate, colour in colours.items()
    }
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    if targeted.any():
        blocks = items.groupby(np.where(targeted, "targeted", "not targeted"))
        labels = [f"{name}\n{own['flipped'].sum():,} of {len(own):,}" for name, own in blocks]
        ax.set_xticks(blocks["place"].mean(), labels)
        ax.axvline(targeted.sum() + 0.5, color=INK, linewidth=0.8)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(7, integer=True))
        ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.grid(False, axis="x")
    legend(ax, keys)
    title = (
        f"{component}: {items['flipped'].sum():,} of {counted(len(items), 'item')} flipped{sampled}"
    )
    note = "Flipped: labelled wrongly since a lie, though the other answers were not mostly wrong."
    drawn = f" ({len(shown):,} drawn)" if len(shown) < len(items) else ""
    return describe(ax, title, note, f"Items{drawn}", "Malicious answers")


def _first_in(run: Run, table: str) -> str:
    for rows in run.chunks(table, ["component"]):
        return str(rows["component"].iloc[0])
    raise NothingToDrawError(f"{run.path} has no {table}")
