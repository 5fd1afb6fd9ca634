"""Sampled agents' traces, in the compact form that the page's script reads."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from ...core.units import DAY
from ..measures import OUTCOMES, Bins, fair_shares, gathered, outcomes, thinned, uncoded
from ..run import Run
from ..wording import number, shortened
from .charts import values

ByAgent = dict[Any, Any]
_BARS = 120
_SCORES_HELD = 2_000_000
_NOT_DETAILS = (
    "time", "agent", "event", "item", "answer", "correct", "disguised", "assignment", "field",
    "value",
)  # fmt: skip


class Words(dict[str, int]):
    """Each text is stored once, and rows give its place."""

    def places(self, texts: pd.Series) -> Any:
        codes, found = pd.factorize(texts.astype(object).fillna(""))
        return np.array([self.setdefault(shortened(one, 100), len(self)) for one in found])[codes]


def read_events(run: Run, agents: pd.DataFrame, most: int) -> tuple[ByAgent, pd.DataFrame]:
    """Bars that count all of each agent's answers, and at most so many rows to list."""
    agents = agents[agents["rows"] > 0]
    spans = agents[["joined", "last"]].itertuples(False, None)
    lives = [Bins.over(joined, last, _BARS) for joined, last in spans]
    scales = np.array([(life.start, life.step, life.count) for life in lives]).reshape(-1, 3)
    # A ban or a change says more than another answer, so those may take half of an agent's share.
    share, answers = fair_shares(agents["rows"], most), agents["answers"].to_numpy()
    others = np.minimum(agents["rows"] - answers, share - np.minimum(share // 2, answers))
    room = np.concatenate([others, share - others])
    kept, counts = [run.table("events", agent=[])], []
    for rows in run.chunks("events", agent=agents.index):
        places = agents.index.get_indexer(pd.Index(rows["agent"].astype("int64")))
        is_answer = (rows["event"] == "answer").to_numpy()
        queue = places + is_answer * len(agents)
        if room[queue].any():
            kept.append(uncoded(rows[rows.groupby(queue).cumcount() < room[queue]]))
            room = (room - np.bincount(queue, minlength=len(room))).clip(0)
        start, step, count = scales[places].T
        bins = ((rows["time"] - start) // step).clip(0, count - 1).astype(int)
        cells = pd.DataFrame({"place": places, "outcome": outcomes(rows), "bin": bins, "count": 1})
        counts.append(gathered([cells[is_answer]], ["place", "outcome", "bin"], count="sum"))
        if len(counts) == 32:
            counts = [gathered(counts, ["place", "outcome", "bin"], count="sum")]
    bars: ByAgent = {}
    totals = gathered(counts, ["place", "outcome", "bin"], count="sum")
    columns = totals[["bin", "count"]].to_numpy()
    for (place, outcome), own in sorted(_groups(totals, ["place", "outcome"]).items()):
        life = lives[place]
        empty = {"start": life.start, "step": life.step, "per": life.name, "counts": {}}
        bars.setdefault(agents.index[place], empty)["counts"][OUTCOMES[outcome]] = columns[
            own
        ].T.tolist()
    return bars, pd.concat(kept[1:] or kept, ignore_index=True)


def listings(rows: pd.DataFrame, run: Run, words: Words) -> ByAgent:
    """For each agent: seconds since its last row, event, item, its name, answer, outcome, rest."""
    if rows.empty:
        return {}
    items = run.table("items", ["item", "name"], item=rows["item"].dropna().unique())
    seconds = rows["time"].astype("int64")
    columns = np.column_stack([
        seconds - seconds.groupby(rows["agent"]).shift(fill_value=0),
        words.places(rows["event"]),
        rows["item"].to_numpy("int64", na_value=-1),
        words.places(rows["item"].map(items.groupby("item")["name"].last())),
        words.places(rows["answer"]),
        np.where(rows["event"] == "answer", outcomes(rows), -1),
        words.places(_details(rows)),
    ])  # fmt: skip
    return {
        agent: {"length": len(own), "columns": list(map(_packed, columns[own].T))}
        for agent, own in _groups(rows, "agent").items()
    }


def marks(rows: pd.DataFrame) -> ByAgent:
    """When each event other than an answer happened to each agent."""
    rows = rows[rows["event"] != "answer"].drop_duplicates(["agent", "event", "time"])
    found: ByAgent = defaultdict(dict)
    days = rows["time"].to_numpy() / DAY
    for (agent, event), own in _groups(rows, ["agent", "event"]).items():
        found[agent][shortened(event, 20)] = days[own].round(5).tolist()
    return found


def trust_lines(run: Run, components: list[str], each: int) -> tuple[ByAgent, bool]:
    """Each agent's lines by the component's place, and whether any had over `each` points."""
    keys, held, is_thinned = ["agent", "component"], list[pd.DataFrame](), False

    def thin(pieces: list[pd.DataFrame]) -> pd.DataFrame:
        nonlocal is_thinned
        whole = pd.concat(pieces, ignore_index=True)
        is_long = whole.groupby(keys, observed=True)["score"].transform("size") > each
        is_thinned |= bool(is_long.any())
        return pd.concat([whole[~is_long], thinned(whole[is_long], "score", each, by=keys)])

    for piece in run.chunks("scores", component=components):
        held.append(piece.dropna(subset="score"))
        if sum(map(len, held)) > _SCORES_HELD:
            held = [thin(held)]
    lines: ByAgent = defaultdict(dict)
    if held:
        scores = thin(held)
        days, trust = scores["time"].to_numpy() / DAY, scores["score"].to_numpy().round(3)
        for (agent, component), own in _groups(scores, keys).items():
            lines[agent][components.index(component)] = [values(days[own]), values(trust[own])]
    return lines, is_thinned


def _groups(rows: pd.DataFrame, keys: str | list[str]) -> dict[Any, Any]:
    """Each group's positions. With thousands of groups, this is far faster than their frames."""
    return rows.groupby(keys, observed=True).indices if len(rows) else {}


def _packed(column: Any) -> Any:
    """A column that holds one value throughout is stored as that value."""
    return column.tolist() if (column != column[0]).any() else int(column[0])


def _details(rows: pd.DataFrame) -> pd.Series:
    """The remaining columns, an environment's own included, as one line of text."""
    text = pd.Series("", rows.index, dtype=object)

    def add(said: pd.Series) -> None:
        if len(said):
            text[said.index] += ", " + said.astype(object)

    for column in rows.columns.difference(list(_NOT_DETAILS), sort=False):
        cells = rows[column].dropna()
        if column == "seconds":
            add(cells.map("{:.0f} s".format))
        else:
            shown = cells.astype(object).map(number if cells.dtype.kind == "f" else str)
            add(shown.map(("by " if column == "component" else f"{column}: ").__add__))
    changes = rows[["field", "value"]].dropna().astype(str)
    add(changes["field"] + " → " + changes["value"])
    return text.str[2:]
