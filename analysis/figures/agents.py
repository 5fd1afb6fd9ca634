"""Figures of what agents did: one agent's life, and many side by side."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from ...core.errors import InputError
from ...core.units import DAY
from ..curves import NothingToDrawError
from ..measures import OUTCOMES, Bins, gathered, outcomes, right_and_wrong, sample_each
from ..palette import INK, INTENT_COLOURS, MUTED, OUTCOME_COLOURS, series_colours
from ..run import Run
from ..wording import counted, role
from .drawing import MARKERS, axes, describe, legend, line_key, literal, time_axis

_LANE = 0.24
"""The height of a lane of answers or events, where trust runs from 0 to 1."""
_EVENT_MARKERS = {"reject": "x", "ban": "X", "flag": "^", "change": "D", "leave": ">"}
_PALEST = 0.22
_SPARSE = 0.04
"""With fewer cells than this share filled, they are made wider, lest they be specks."""


def agent_life(run: Run, agent: int | str, *, ax: Axes | None = None) -> Axes:
    """One agent: the trust put in it, its answers by outcome, and what happened to it."""
    own = run.where(agent=agent)
    if (known := own.agents).empty:
        raise InputError(f"{run.path} has no agent {agent}")
    who = known.iloc[0]
    events = own.table("events", ["time", "event", "correct", "disguised", "field", "value"])
    scores = own.scores
    times = pd.concat([events["time"], scores["time"]])
    span = max(who["joined"], run.span[0]), times.max() if len(times) else run.span[1]
    bins = Bins.over(*span, most=120)
    ax = axes(ax)

    ticks = {} if scores.empty else {0.0: "0", 0.5: "trust  0.5", 1.0: "1"}
    keys = _trust_lines(ax, scores, run.info["components"])
    answers = events[events["event"] == "answer"]
    counts = np.zeros((len(OUTCOMES), bins.count), dtype=int)
    np.add.at(counts, (outcomes(answers), bins.of(answers["time"])), 1)
    floor = -0.06
    for outcome, heights in zip(OUTCOMES, counts, strict=True):
        if heights.any() or (outcome in ("right", "wrong") and answers["correct"].notna().any()):
            floor -= _LANE
            ticks[floor] = f"{outcome} ({heights.sum():,})"
            some = heights > 0
            ax.bar(
                bins.edges[:-1][some] / DAY, heights[some] / counts.max() * _LANE * 0.9,
                bins.step / DAY, floor, align="edge", color=OUTCOME_COLOURS[outcome], linewidth=0,
            )  # fmt: skip
    for event, rows in events[events["event"] != "answer"].groupby("event", sort=False):
        floor -= _LANE * 0.6
        ticks[floor] = f"{literal(event, 20)} ({len(rows):,})"
        moments = rows["time"].unique() / DAY
        marker = _EVENT_MARKERS.get(str(event), "o")
        ax.scatter(moments, np.full(len(moments), floor), 40, INK, marker=marker, zorder=3)

    floor -= _LANE * 0.6
    ticks[floor] = "intent"
    keys |= _intent_strip(ax, floor, who, events, span)
    keys |= time_axis(ax, run, (bins.edges[0], bins.edges[-1]))
    ax.set_yticks(list(ticks), list(ticks.values()))
    ax.set_ylim(floor - 0.1, 0 if scores.empty else 1.06)
    legend(ax, keys)
    moves = events["value"][(events["event"] == "change") & (events["field"] == "population")]
    name = "" if pd.isna(who["name"]) else f" ({who['name']})"
    title = f"Agent {who['agent']}{name}: {', then '.join([role(who), *moves])}"
    note = "It has no recorded answers."
    if len(answers):
        note = f"Bars count its answers per {bins.name}; the tallest is {counts.max():,}."
    return describe(ax, title, note, "Time (days)")


def _trust_lines(ax: Axes, scores: pd.DataFrame, components: list[str]) -> dict[str, Artist]:
    keys: dict[str, Artist] = {}
    for place, (component, colour) in enumerate(series_colours(components).items()):
        if not (rows := scores[scores["component"] == component]).empty:
            marker = MARKERS[place % len(MARKERS)] if len(rows) <= 60 else ""
            sns.lineplot(
                x=rows["time"] / DAY, y=rows["score"], estimator=None, color=colour, marker=marker,
                markersize=5, ax=ax,
            )  # fmt: skip
            keys[f"{component}'s trust"] = line_key(colour, marker)
    return keys


def _intent_strip(
    ax: Axes, height: float, who: pd.Series, events: pd.DataFrame, span: tuple[float, float]
) -> dict[str, Artist]:
    changes = events[(events["event"] == "change") & (events["field"] == "intent")]
    starts, intents = [span[0], *changes["time"]], [str(who["intent"]), *changes["value"]]
    colours = [INTENT_COLOURS.get(intent, MUTED) for intent in intents]
    gone = events["time"][events["event"].isin(["leave", "ban"])]
    edges = np.array([*starts, min([*gone, span[1]])]) / DAY
    ax.hlines([height] * len(starts), edges[:-1], edges[1:], colours, linewidth=7, capstyle="round")
    return {
        name: line_key(colour, linewidth=7) for name, colour in zip(intents, colours, strict=True)
    }


def agent_raster(run: Run, *, most: int = 150, ax: Axes | None = None) -> Axes:
    """A row for each of `most` agents, by the population it joined: when it answered, how well."""
    agents = run.table("agents", ["agent", "population", "owner", "intent"])
    agents = agents[~agents["agent"].isin(agents["owner"].dropna())]
    order = pd.factorize(agents["population"], use_na_sentinel=False)[0]
    shown = sample_each(agents.assign(order=order), ["population"], most)
    shown = shown.sort_values(["order", "agent"])
    bins = Bins.over(*run.span, most=140)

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
    keys = _raster_keys(cells) | time_axis(ax, run)
    for key in ax.patches:
        # A tint would pass for a pale cell.
        key.set(facecolor="none", edgecolor=INK, linewidth=0.9, linestyle="--", zorder=3)
    ax.grid(False)
    legend(ax, keys)
    some = "" if len(shown) == len(agents) else f"{len(shown):,} of "
    note = (
        f"A row for each of {some}{counted(len(agents), 'agent')}, and a cell for each {bins.name}."
    )
    return describe(ax, "Who answered when, and how well", note, "Time (days)")


def _raster_keys(cells: pd.DataFrame) -> dict[str, Artist]:
    shades = {", all right": _PALEST, ", all wrong": 1.0} if cells["scored"].any() else {"": 0.6}
    return {
        intent + name: line_key(colour, "s", linewidth=0, markersize=9, alpha=strength, mew=0)
        for intent, colour in INTENT_COLOURS.items()
        if (cells["intent"] == intent).any()
        for name, strength in shades.items()
    }
