"""What figures and reports work out from a run's tables. No large table is ever held whole."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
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

    @classmethod
    def whole_days(cls, start: float, end: float) -> "Bins":
        """Past three weeks they are days, and past four months weeks, so rhythms make no comb."""
        length = end - start
        return cls.over(start, end, 120 if length <= 3 * WEEK else min(int(length // DAY) + 1, 120))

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
        held.append(uncoded(reduced(piece)))
        if len(held) == 32:
            held = [reduced(pd.concat(held))]
    return reduced(pd.concat(held)) if held else pd.DataFrame(columns=[*keys, *how], dtype=int)


def uncoded(rows: pd.DataFrame) -> pd.DataFrame:
    """With text in place of categories, which differ from one piece of a table to the next."""
    return rows.astype(dict.fromkeys(rows.select_dtypes("category"), object))


def answers_by_group(run: Run, bins: Bins) -> pd.DataFrame:
    """A row for each bin, and a column for each population and intent."""
    pieces = (
        rows.assign(bin=bins.of(rows["time"]), answers=1)
        for rows in run.chunks("events", ["time", "population", "intent"], event="answer")
    )
    counts = gathered(pieces, ["bin", "population", "intent"], answers="sum")
    counts = counts.fillna({"population": ""})
    totals = counts.groupby(["bin", "population", "intent"])["answers"].sum()
    table = pd.DataFrame(totals.unstack(["population", "intent"], fill_value=0))
    return table.reindex(range(bins.count), fill_value=0)


def without_comb(counts: pd.DataFrame, bins: Bins) -> tuple[pd.DataFrame, Bins]:
    """Counts by bin, summed for each day if much of each day is empty, as with opening hours."""
    start, end = bins.edges[[0, -1]]
    totals = counts.sum(axis=1)
    if bins.step >= DAY or end - start < 5 * DAY or (totals > totals.mean() / 10).mean() > 0.7:
        return counts, bins
    daily = Bins(start // DAY * DAY, DAY, math.ceil(end / DAY) - int(start // DAY))
    return counts.groupby(daily.of(bins.edges[:-1])).sum().reindex(range(daily.count)), daily


def last_labels(run: Run) -> pd.DataFrame:
    """Each `component`'s last `label` for each `item`. One that was withdrawn is missing."""
    columns = ["component", "item", "label"]
    last = run.table("estimates", columns, item=[])
    for rows in run.chunks("estimates", columns):
        last = pd.concat([last, uncoded(rows)]).drop_duplicates(columns[:2], keep="last")
    return last


def known_items(run: Run, items: Any = None) -> pd.DataFrame:
    """The `item`, `name`, `truth` and `targeted_by` of those items whose truth is known."""
    rows = run.table("items", ["item", "name", "truth", "targeted_by"], item=items)
    return rows.drop_duplicates("item", keep="last").dropna(subset="truth")


def flips(run: Run, component: str) -> pd.DataFrame:
    """A row for each item that a component labelled and whose truth is known.

    `wrong` is for its last label, and `malicious` is the share of its `answers` that came from
    malicious accounts. `flipped` marks a suspect, and proves no cause: the item is wrong, one of
    those accounts lied about it, its first label was not wrong before that, and the other answers
    were not mostly wrong. The slips of a truthful strategy and of a disguise are no lies.
    """
    estimates = run.chunks("estimates", ["time", "item", "label"], component=component)
    pieces = (rows.assign(first=rows["label"]).dropna() for rows in estimates)
    labels = gathered(pieces, ["item"], label="last", first="first", time="min")
    items = known_items(run).merge(labels).merge(_votes(run))
    wrong = items["label"] != items["truth"]
    already = (items["first"] != items["truth"]) & (items["time"] <= items["lied"])
    return items.assign(
        malicious=items["malicious"] / items["answers"],
        wrong=wrong,
        flipped=wrong & ~already & (items["lied"] < np.inf) & (items["lead"] >= 0),
    ).drop(columns=["first", "time", "lied", "lead"])


@lru_cache(maxsize=1)
def _votes(run: Run) -> pd.DataFrame:
    """Each item's answers, summed up. They are the same for every component."""

    def tally(answers: pd.DataFrame) -> pd.DataFrame:
        hostile = (answers["intent"] == "malicious").to_numpy()
        right, wrong = right_and_wrong(answers)
        sincere = answers["disguised"].to_numpy(bool, na_value=False)
        sincere = sincere | (answers["strategy"] == "truthful").to_numpy()
        return answers.assign(
            answers=1,
            malicious=hostile,
            lied=answers["time"].where(hostile & wrong & ~sincere, np.inf),
            lead=(right.astype(int) - wrong) * ~hostile,
        )

    columns = ["time", "item", "correct", "disguised", "intent", "strategy"]
    answers = map(tally, run.chunks("events", columns, event="answer"))
    votes = gathered(answers, ["item"], answers="sum", malicious="sum", lied="min", lead="sum")
    return votes.dropna(subset="item").astype({"item": "int64"})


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


def thinned(rows: pd.DataFrame, column: str, most: int, by: Sequence[str] = ()) -> pd.DataFrame:
    """At most so many rows of a line: both ends, and the lowest and highest of each stretch.

    The columns `by` tell several lines apart.
    """
    if len(rows) <= most:
        return rows
    rows = rows.dropna(subset=column).reset_index(drop=True)
    line = rows.groupby(list(by), observed=True).ngroup() if by else pd.Series(0, rows.index)
    place, length = line.groupby(line).cumcount(), line.groupby(line).transform("size")
    stretches = rows[column].groupby([line, place * (most // 2 - 1) // length])
    ends = rows.index[(place == 0) | (place == length - 1)]
    return rows.iloc[np.unique(np.concatenate([ends, stretches.idxmin(), stretches.idxmax()]))]
