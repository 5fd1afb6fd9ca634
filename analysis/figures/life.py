"""One agent's life: over time, or as a sequence of events if it was short."""

from textwrap import wrap

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from ...core.errors import InputError
from ...core.units import DAY
from ..lives import in_words, is_short
from ..measures import OUTCOMES, Bins, evenly, fair_shares, outcomes
from ..palette import INK, INTENT_COLOURS, MUTED, OUTCOME_COLOURS, SHADE, series_colours
from ..run import Run
from ..sources import timeline_of
from ..times import Calendar
from ..wording import phrase, role, shortened
from .drawing import MARKERS, axes, describe, legend, line_key, literal, room, time_axis

_LANE = 0.24
"""The height of a lane of answers or events, where trust runs from 0 to 1."""
_EVENT_MARKERS = {"reject": "x", "ban": "X", "flag": "^", "change": "D", "leave": ">"}
_ROW_INCHES = 0.32
_ROWS = 60


def agent_life(run: Run, agent: int | str, *, ax: Axes | None = None) -> Axes:
    """One agent: the trust put in it, its answers by outcome, and what happened to it.

    A short life, such as one visit, is drawn as its events in order.
    """
    own = run.where(agent=agent)
    if (known := own.agents).empty:
        raise InputError(f"{run.path} has no agent {agent}")
    who, events = known.iloc[0], own.events
    moves = events["value"][(events["event"] == "change") & (events["field"] == "population")]
    name = "" if pd.isna(who["name"]) else f" ({who['name']})"
    title = f"{phrase(run.words.agent)} {who['agent']}{name}: {', then '.join([role(who), *moves])}"
    draw = _in_order if _is_short(events) else _over_time
    return draw(axes(ax), own, who, events, title)


def life_height(run: Run, agent: int | str) -> float:
    """The inches that a short life needs for a row for each event. 0 for a long one."""
    events = run.table("events", ["time", "event"], agent=agent)
    return 1.6 + _ROW_INCHES * (min(len(events), _ROWS) + 1) if _is_short(events) else 0


def _is_short(events: pd.DataFrame) -> bool:
    times = events["time"][events["event"] == "answer"]
    return is_short(len(events), len(times), times.max() - times.min())


def _in_order(ax: Axes, run: Run, who: pd.Series, events: pd.DataFrame, title: str) -> Axes:
    (width, height), words = room(ax), run.words
    fitting = int(np.clip((height - 1.6) / _ROW_INCHES - 0.5, 3, _ROWS))
    note = f"Its intent was {who['intent']}." if pd.notna(who["intent"]) else ""
    for component, score in run.scores.groupby("component", sort=False)["score"].last().items():
        note += f" Last trust of {component}: {score:.2f}."
    if len(events) > fitting:
        note += f" These are {fitting} of its {len(events):,} events."
        events = evenly(events, fitting)
    said = in_words(events, run)
    when = events["time"].map(Calendar.of(run.info).instant)
    said.insert(0, "When", when.where(when != when.shift(), ""), allow_duplicates=True)
    said = said.loc[:, (said != "").any().to_numpy()]

    # Short columns get the room that they need, and long ones share the rest, on two lines.
    size = 0.8 * mpl.rcParams["font.size"]
    letters = int((width - 0.6) * 72 / (0.56 * size))
    needed = [
        max(cells.str.len().max(), len(str(heading)) * 2 // 3 + 1, *map(len, str(heading).split()))
        + 3
        for heading, cells in said.items()
    ]
    shares = fair_shares(needed, letters)
    for (heading, cells), left, share in zip(
        said.items(), shares.cumsum() - shares, shares, strict=True
    ):
        for row, text in enumerate([str(heading), *cells]):
            lines = wrap(shortened(text, 600), max(share - 2, 2), max_lines=2, placeholder="…")
            ax.text(
                left, row, "\n".join(literal(line, 600) for line in lines), fontsize=size,
                va="center", fontweight="normal" if row else "bold", in_layout=False,
            )  # fmt: skip
    rows, is_answer = np.arange(1, len(events) + 1), (events["event"] == "answer").to_numpy()
    colours = np.array(list(OUTCOME_COLOURS.values()))[outcomes(events)]
    ax.plot([-2, -2], [1, len(events)], color=MUTED, linewidth=0.8)
    ax.scatter(
        np.full(len(rows), -2),
        rows,
        45,
        np.where(is_answer, colours, "white"),
        edgecolors=MUTED,
        zorder=3,
    )
    for row in rows[::2]:
        ax.axhspan(row - 0.5, row + 0.5, color=SHADE, alpha=0.5, linewidth=0)
    ax.set(xlim=(-4, letters), ylim=(len(events) + 0.5, -0.7), xticks=[], yticks=[])
    return describe(ax, title, f"{note} {words.verdict}".strip())


def _over_time(ax: Axes, run: Run, who: pd.Series, events: pd.DataFrame, title: str) -> Axes:
    scores, words = run.scores, run.words
    times = pd.concat([events["time"], scores["time"]])
    span = max(who["joined"], run.span[0]), times.max() if len(times) else run.span[1]
    bins = Bins.over(*span, most=120)

    ticks = {} if scores.empty else {0.0: "0", 0.5: "trust  0.5", 1.0: "1"}
    keys = _trust_lines(ax, scores, run.info["components"])
    answers = events[events["event"] == "answer"]
    counts = np.zeros((len(OUTCOMES), bins.count), dtype=int)
    np.add.at(counts, (outcomes(answers), bins.of(answers["time"])), 1)
    floor = -0.06
    for outcome, heights in zip(OUTCOMES, counts, strict=True):
        if heights.any() or (outcome in ("right", "wrong") and answers["correct"].notna().any()):
            floor -= _LANE
            ticks[floor] = f"{literal(words.outcome(outcome), 20)} ({heights.sum():,})"
            some = heights > 0
            ax.bar(
                bins.edges[:-1][some] / DAY, heights[some] / counts.max() * _LANE * 0.9,
                bins.step / DAY, floor, align="edge", color=OUTCOME_COLOURS[outcome], linewidth=0,
            )  # fmt: skip
    for event, rows in events[events["event"] != "answer"].groupby("event", sort=False):
        floor -= _LANE * 0.6
        ticks[floor] = f"{literal(words.event(str(event)), 20)} ({len(rows):,})"
        moments = rows["time"].unique() / DAY
        marker = _EVENT_MARKERS.get(str(event), "o")
        ax.scatter(moments, np.full(len(moments), floor), 40, INK, marker=marker, zorder=3)

    floor -= _LANE * 0.6
    ticks[floor] = "intent"
    keys |= _intent_strip(ax, floor, who, events, span)
    keys |= time_axis(ax, timeline_of(run, (bins.edges[0], bins.edges[-1])))
    ax.set_yticks(list(ticks), list(ticks.values()))
    ax.set_ylim(floor - 0.1, 0 if scores.empty else 1.06)
    legend(ax, keys)
    noun = words.plural(words.answer)
    note = f"It has no recorded {noun}."
    if len(answers):
        note = f"Bars count its {noun} per {bins.name}; the tallest is {counts.max():,}."
    return describe(ax, title, f"{note} {words.verdict}".strip(), ax.get_xlabel())


def _trust_lines(ax: Axes, scores: pd.DataFrame, components: list[str]) -> dict[str, Artist]:
    keys: dict[str, Artist] = {}
    for place, (component, colour) in enumerate(series_colours(components).items()):
        if not (rows := scores[scores["component"] == component]).empty:
            marker = MARKERS[place % len(MARKERS)] if len(rows) <= 60 else ""
            ax.plot(rows["time"] / DAY, rows["score"], color=colour, marker=marker, markersize=5)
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
