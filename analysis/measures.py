"""What figures and reports work out from a run's tables. No large table is ever held whole."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Floats, Ints
from ..core.units import DAY, HOUR, MINUTE, WEEK
from .palette import OUTCOME_COLOURS
from .run import Run

OUTCOMES = tuple(OUTCOME_COLOURS)
"""Each answer has one. A disguised answer counts as that, whether it was right or wrong."""

_STEPS = {
    1.0: "second", 10.0: "10 seconds", MINUTE: "minute", 10 * MINUTE: "10 minutes", HOUR: "hour",
    3 * HOUR: "3 hours", 6 * HOUR: "6 hours", 12 * HOUR: "12 hours", DAY: "day", WEEK: "week",
}  # fmt: skip


@dataclass(frozen=True)
class Bins:
    """Equal stretches of time, of a length that people count in."""

    start: float
    step: float
    count: int

    @classmethod
    def over(cls, start: float, end: float, most: int) -> "Bins":
        least = (end - start) / most
        step = next((step for step in _STEPS if step >= least), math.ceil(least / WEEK) * WEEK)
        first = start // step * step
        return cls(first, step, max(math.ceil((end - first) / step), 1))

    @property
    def name(self) -> str:
        return _STEPS.get(self.step) or f"{self.step / WEEK:,.0f} weeks"

    @property
    def edges(self) -> Floats:
        return self.start + self.step * np.arange(self.count + 1)

    def of(self, times: Any) -> Ints:
        places: Ints = ((np.asarray(times) - self.start) / self.step).astype(np.int64)
        return places.clip(0, self.count - 1)


def outcomes(answers: pd.DataFrame) -> Ints:
    """Each answer's place in `OUTCOMES`."""
    right, wrong = right_and_wrong(answers)
    return np.select(
        [answers["disguised"].to_numpy(bool, na_value=False), right, wrong], [1, 0, 2], 3
    )


def right_and_wrong(answers: pd.DataFrame) -> tuple[Any, Any]:
    """An answer whose truth is not known is neither."""
    correct = answers["correct"]
    return correct.to_numpy(bool, na_value=False), ~correct.to_numpy(bool, na_value=True)


def gathered(pieces: Iterable[pd.DataFrame], keys: list[str], **how: str) -> pd.DataFrame:
    """Group the rows of many frames by `keys`, and reduce each column with `sum`, `last` or so."""

    def reduced(frame: pd.DataFrame) -> pd.DataFrame:
        groups = frame.groupby(keys, observed=True, sort=False, dropna=False)
        return groups.agg(dict(how)).reset_index()

    held: list[pd.DataFrame] = []
    for piece in pieces:
        small = reduced(piece)
        held.append(small.astype(dict.fromkeys(small.select_dtypes("category"), object)))
        if len(held) == 32:
            held = [reduced(pd.concat(held))]
    return reduced(pd.concat(held)) if held else pd.DataFrame(columns=[*keys, *how], dtype=int)


def event_counts(run: Run, bins: Bins) -> pd.DataFrame:
    """`bin`, `event`, `intent` and `count`."""
    pieces = (
        rows.assign(bin=bins.of(rows["time"]), count=1)
        for rows in run.chunks("events", ["time", "event", "intent"])
    )
    return gathered(pieces, ["bin", "event", "intent"], count="sum")


def answers_by_intent(counts: pd.DataFrame, bins: Bins) -> pd.DataFrame:
    """From `event_counts`: a row for each bin and a column for each intent."""
    answers = counts[counts["event"] == "answer"]
    table = answers.pivot_table("count", "bin", "intent", aggfunc="sum", fill_value=0)
    return table.reindex(range(bins.count), fill_value=0)


def last_trust(run: Run) -> pd.DataFrame:
    """Each `component`'s last `score` for each `agent`, with the agent's `intent` at that time."""
    pieces = run.chunks("scores", ["component", "agent", "score", "intent"])
    scored = (rows.dropna(subset="score") for rows in pieces)
    return gathered(scored, ["component", "agent"], score="last", intent="last")


def roc(trust: pd.DataFrame) -> pd.DataFrame | None:
    """The shares of honest (`false`) and of other agents (`true`) below each threshold of trust."""
    honest = trust["intent"] == "honest"
    if honest.all() or not honest.any():
        return None
    counts = pd.DataFrame({"false": honest, "true": ~honest}).groupby(trust["score"]).sum()
    shares = counts.cumsum() / counts.sum()
    return pd.concat([pd.DataFrame({"false": [0.0], "true": [0.0]}), shares], ignore_index=True)


def area_under(curve: pd.DataFrame) -> float:
    return float(np.trapezoid(curve["true"], curve["false"]))


def flips(run: Run, component: str) -> pd.DataFrame:
    """A row for each item that a component labelled and whose truth is known.

    An item is `flipped` if its last label is wrong, malicious accounts gave it a wrong answer,
    and the other answers were not mostly wrong. `malicious` is their share of its answers.
    """

    def tally(answers: pd.DataFrame) -> pd.DataFrame:
        hostile = (answers["intent"] == "malicious").to_numpy()
        right, wrong = right_and_wrong(answers)
        lead = (right.astype(int) - wrong) * ~hostile
        return answers.assign(answers=1, malicious=hostile, lies=hostile & wrong, lead=lead)

    estimates = run.chunks("estimates", ["item", "label"], component=component)
    labels = gathered(estimates, ["item"], label="last")
    answers = run.chunks("events", ["item", "correct", "intent"], event="answer")
    sums = dict.fromkeys(("answers", "malicious", "lies", "lead"), "sum")
    items = run.table("items", ["item", "name", "truth", "targeted_by"]).dropna(subset="truth")
    items = items.merge(labels.dropna()).merge(gathered(map(tally, answers), ["item"], **sums))
    wrong = items["label"] != items["truth"]
    return items.assign(
        malicious=items["malicious"] / items["answers"],
        wrong=wrong,
        flipped=wrong & (items["lies"] > 0) & (items["lead"] >= 0),
    ).drop(columns=["lies", "lead"])


def fair_shares(sizes: Any, total: int) -> Ints:
    """Split `total` evenly, giving none more than its size and the others what is left over."""
    wanted = np.asarray(sizes, dtype=np.int64)
    shares = np.zeros_like(wanted)
    for served, place in enumerate(np.argsort(wanted, kind="stable")):
        shares[place] = min(wanted[place], total // (len(wanted) - served))
        total -= shares[place]
    return shares


def evenly(rows: pd.DataFrame, most: int) -> pd.DataFrame:
    return rows if len(rows) <= most else rows.iloc[np.linspace(0, len(rows) - 1, most, dtype=int)]


def sample_each(rows: pd.DataFrame, keys: list[str], most: int) -> pd.DataFrame:
    """At most so many rows, spread evenly over the groups, so that a small group is kept whole."""
    if len(rows) <= most:
        return rows
    groups = [group for _, group in rows.groupby(keys, observed=True, sort=False, dropna=False)]
    shares = fair_shares([len(group) for group in groups], most)
    return pd.concat(map(evenly, groups, shares.tolist())).sort_index()


def thinned(rows: pd.DataFrame, column: str, most: int) -> pd.DataFrame:
    """At most so many rows of a line: both ends, and the lowest and highest of each stretch."""
    if len(rows) <= most:
        return rows
    heights = rows[column].reset_index(drop=True).dropna()
    stretches = heights.groupby(heights.index * (most // 2 - 1) // len(rows))
    return rows.iloc[np.unique([0, *stretches.idxmin(), *stretches.idxmax(), len(rows) - 1])]
