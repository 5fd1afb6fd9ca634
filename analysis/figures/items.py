"""Figures of the items that a component got wrong."""

import math

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..curves import NothingToDrawError
from ..measures import flips, last_labels
from ..palette import INK, MUTED
from ..run import Run
from ..wording import number, phrase
from .defences import first_in
from .drawing import axes, describe, legend, line_key

_ITEMS_READ = 500_000
_ITEMS_DRAWN = 4_000
_PALE = "#B8C1CB"


def flipped_items(run: Run, component: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The items that end with a wrong label, by their share of answers from malicious accounts.

    For scales, numbers and ranks, each estimate against the truth. One run cannot show who caused
    an error: `explain` does, by running it again without them.
    """
    component = component or first_in(run, "estimates")
    view, sampled = run, ""
    if (step := math.ceil(run.rows("items") / _ITEMS_READ)) > 1:
        ids = pd.concat(rows["item"].iloc[::step] for rows in run.chunks("items", ["item"]))
        view, sampled = run.where(item=ids), f" From 1 {run.words.item} in {step:,}."
    items = (last_labels if has_numbers(run) else flips)(view, component)
    if items.empty:
        raise NothingToDrawError(
            f"{component} labelled no answered item of known truth in {run.path}"
        )
    if has_numbers(run):
        return _estimates(axes(ax), run, component, items, sampled)
    if not items["malicious"].any():
        raise NothingToDrawError(f"no malicious account answered those items in {run.path}")
    return _labels(axes(ax), run, component, items, sampled)


def has_numbers(run: Run) -> bool:
    """Whether labels are nearer to the truth or further, rather than right or wrong."""
    return run.words.ranks or run.table("estimates", ["label"], item=[])["label"].dtype.kind == "f"


def _labels(ax: Axes, run: Run, component: str, items: pd.DataFrame, sampled: str) -> Axes:
    words, targeted = run.words, items["targeted_by"].notna()
    # Shares of a few answers fall on a few values, so the dots are spread a little.
    spread = np.random.default_rng(0).uniform(-1, 1, len(items))
    items["y"] = items["malicious"] + spread * min(0.2 / items["answers"].median(), 0.04)
    items["x"] = (~targeted).rank(method="first") if targeted.any() else items["item"]
    legend(ax, _dots(ax, items, items["wrong"], "right", "wrong"))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    if targeted.any():
        blocks = items.groupby(np.where(targeted, "targeted", "not targeted"))
        labels = [f"{name}\n{own['wrong'].sum():,} of {len(own):,} wrong" for name, own in blocks]
        ax.set_xticks(blocks["x"].mean(), labels)
        ax.axvline(targeted.sum() + 0.5, color=INK, linewidth=0.8)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10], integer=True))
        ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.grid(False, axis="x")
    total = words.counted(len(items), words.item)
    title = f"{component} ends wrong on {items['wrong'].sum():,} of {total}"
    note = f"This does not say who caused an error: crowdproof explain does.{sampled}"
    share = f"{phrase(words.plural(words.answer))} from malicious {words.plural(words.agent)}"
    return describe(ax, title, note, phrase(words.plural(words.item)) + _drawn(items), share)


def _estimates(ax: Axes, run: Run, component: str, items: pd.DataFrame, sampled: str) -> Axes:
    items["x"], items["y"] = items["truth"].astype(float), items["label"].astype(float)
    errors = items["y"] - items["x"]
    if len(points := np.unique(items["x"])) in range(2, 12):
        spread = np.random.default_rng(0).uniform(-0.2, 0.2, len(items))
        items["x"] += spread * np.diff(points).min()
    keys = _dots(ax, items, items["targeted_by"].notna(), "not targeted", "targeted")
    (keys["exactly right"],) = ax.plot(points[[0, -1]], points[[0, -1]], ":", color=MUTED)
    legend(ax, keys)
    noun = "rank" if run.words.ranks else "value"
    note = f"The mean gap is {number(errors.abs().mean())}.{sampled}"
    title = f"{component}: the last {noun}s against the truth"
    return describe(ax, title, note, f"True {noun}{_drawn(items)}", f"Estimated {noun}")


def _dots(
    ax: Axes, items: pd.DataFrame, marked: "pd.Series[bool]", usual: str, unusual: str
) -> dict[str, Artist]:
    """The items at their `x` and `y`, pale unless marked. Returns the legend's entries."""
    shown = items.sample(min(len(items), _ITEMS_DRAWN), random_state=0)
    colours = np.where(marked[shown.index], INK, _PALE)
    ax.scatter(shown["x"], shown["y"], 9 if len(shown) > 1000 else 22, colours, linewidth=0)
    counts = {usual: ((~marked).sum(), _PALE), unusual: (marked.sum(), INK)}
    return {
        f"{name} ({count:,})": line_key(colour, "o", linewidth=0)
        for name, (count, colour) in counts.items()
        if count
    }


def _drawn(items: pd.DataFrame) -> str:
    return f" ({_ITEMS_DRAWN:,} drawn)" if len(items) > _ITEMS_DRAWN else ""
