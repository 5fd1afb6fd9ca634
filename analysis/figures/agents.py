"""Many agents' answers, side by side."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from ...core.units import DAY
from ..chart import NothingToDrawError
from ..measures import Bins, gathered, right_and_wrong, sample_each
from ..palette import INK, INTENT_COLOURS, MUTED
from ..run import Run
from ..sources import timeline_of
from ..words import Words
from .drawing import axes, describe, legend, line_key, literal, time_axis

_PALEST = 0.22
_SPARSE = 0.04
"""With fewer cells than this share filled, they are made wider, lest they be specks."""


def agent_raster(run: Run, *, most: int = 150, ax: Axes | None = None) -> Axes:
    """A row for each of `most` agents, by the population it joined: when it answered, how well."""
    agents = run.table("agents", ["agent", "population", "owner", "intent"])
    agents = agents[~agents["agent"].isin(agents["owner"].dropna())]
    order = pd.factorize(agents["population"], use_na_sentinel=False)[0]
    shown = sample_each(agents.assign(order=order), ["population"], most)
    shown = shown.sort_values(["order", "agent"])
    bins = Bins.whole_days(*run.span)

    def tally(answers: pd.DataFrame) -> pd.DataFrame:
        right, wrong = right_and_wrong(answers)
        return answers.assign(bin=bins.of(answers["time"]), scored=right | wrong, wrong=wrong)

    columns = ["time", "agent", "correct", "intent"]
    answers = run.chunks("events", columns, event="answer", agent=shown["agent"])
    cells = gathered(
        map(tally, answers), ["agent", "bin"], intent="last", scored="sum", wrong="sum"
    )
    if cells.empty:
        raise NothingToDrawError(f"{run.path} has no recorded answers")

    if len(cells) < _SPARSE * len(shown) * bins.count:
        fine, bins = bins, Bins.over(*run.span, most=30)
        cells["bin"] = bins.of(fine.edges[cells["bin"]])
        cells = gathered([cells], ["agent", "bin"], intent="last", scored="sum", wrong="sum")

    gap = max(len(shown) // 40, 1)
    rows = pd.Series(np.arange(len(shown)) + gap * shown["order"].to_numpy(), shown["agent"])
    colours = np.array([to_rgb(INTENT_COLOURS.get(intent, MUTED)) for intent in cells["intent"]])
    strength = (_PALEST + (1 - _PALEST) * cells["wrong"] / cells["scored"]).fillna(0.6)
    image = np.zeros((rows.max() + 1, bins.count, 4))
    image[rows[cells["agent"]], cells["bin"]] = np.column_stack(
        [1 - (1 - colours) * strength.to_numpy()[:, None], np.ones(len(cells))]
    )
    ax = axes(ax)
    extent = (bins.edges[0] / DAY, bins.edges[-1] / DAY, len(image) - 0.5, -0.5)
    ax.imshow(image, extent=extent, aspect="auto", interpolation="nearest", zorder=2)
    blocks = rows.groupby(shown["population"].astype(str).to_numpy(), sort=False)
    ax.set_yticks(blocks.mean(), [literal(name, 24) for name in blocks.mean().index])
    for last in blocks.max().iloc[:-1]:
        ax.axhline(last + (gap + 1) / 2, color=MUTED, linewidth=0.6)
    keys = _raster_keys(cells, run.words) | time_axis(ax, timeline_of(run))
    for key in ax.patches:
        # A tint would pass for a pale cell.
        key.set(facecolor="none", edgecolor=INK, linewidth=0.9, linestyle="--", zorder=3)
    ax.grid(False)
    legend(ax, keys)
    some = "" if len(shown) == len(agents) else f"{len(shown):,} of "
    everyone = run.words.counted(len(agents), run.words.agent)
    note = f"A row for each of {some}{everyone}, and a cell for each {bins.name}."
    title = "Who answered when" + (", and how well" if cells["scored"].any() else "")
    return describe(ax, title, f"{note} {run.words.verdict}".strip(), ax.get_xlabel())


def _raster_keys(cells: pd.DataFrame, words: Words) -> dict[str, Artist]:
    judged = {f", all {words.right}": _PALEST, f", all {words.wrong}": 1.0}
    shades = judged if cells["scored"].any() else {"": 0.6}
    return {
        intent + name: line_key(colour, "s", linewidth=0, markersize=9, alpha=strength, mew=0)
        for intent, colour in INTENT_COLOURS.items()
        if (cells["intent"] == intent).any()
        for name, strength in shades.items()
    }
