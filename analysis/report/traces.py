"""Sampled agents' traces, in the compact form that the page's script reads."""

from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...core.arrays import Bools, Ints
from ...core.units import DAY
from ..lives import in_words
from ..measures import OUTCOMES, Bins, fair_shares, gathered, outcomes, thinned, uncoded
from ..run import Run
from ..wording import shortened
from .charts import values
from .private import may_show

ByAgent = dict[Any, Any]
_BARS = 120
_SCORES_HELD = 2_000_000


class Texts(dict[str, int]):
    """Each text is stored once, and rows give its place."""

    def places(self, texts: pd.Series) -> Any:
        codes, found = pd.factorize(texts.astype(object).fillna(""))
        return np.array([self.setdefault(shortened(one, 400), len(self)) for one in found])[codes]


def spread_over(place: Ints, count: Ints, share: Ints) -> Bools:
    """Whether a `place` among `count` is one of `share` evenly spaced ones, with both ends."""
    gap = np.maximum(count - 1, 1) / np.maximum(np.minimum(share, count) - 1, 1)
    chosen: Bools = np.round(np.round(place / gap) * gap) == place
    chosen &= (share > 1) | ((share == 1) & (place == count - 1))
    return chosen


def read_events(run: Run, agents: pd.DataFrame, most: int) -> tuple[ByAgent, pd.DataFrame]:
    """Bars that count all of each agent's answers, and about so many rows to list.

    The rows are spread over each agent's whole life, in whole turns where those belong together.
    Each has its `_turn`, counted from 1, or 0 if it is no answer.
    """
    agents, by_turn = agents[agents["rows"] > 0], run.words.by_turn
    spans = agents[["joined", "last"]].itertuples(False, None)
    lives = [Bins.over(joined, last, _BARS) for joined, last in spans]
    scales = np.array([(life.start, life.step, life.count) for life in lives]).reshape(-1, 3)
    # A change or a rejection says more than another answer, so those may take half of the share.
    share, answers = fair_shares(agents["rows"], most), agents["answers"].to_numpy()
    others = agents["rows"].to_numpy() - answers
    for_others = np.minimum(others, share - np.minimum(share // 2, answers))
    units = agents["turns"].to_numpy() if by_turn else answers
    for_answers = np.maximum((share - for_others) * units // np.maximum(answers, 1), 1)
    # Each agent has two queues: its other events, and its answers or turns.
    sizes, shares = np.concatenate([others, units]), np.concatenate([for_others, for_answers])
    seen = np.zeros_like(sizes)
    kept, counts = [run.table("events", agent=[]).assign(_turn=0)], []
    for rows in run.chunks("events", agent=agents.index):
        places = agents.index.get_indexer(pd.Index(rows["agent"].astype("int64")))
        is_answer = (rows["event"] == "answer").to_numpy()
        queue, opens = places + is_answer * len(agents), np.ones(len(rows), int)
        if by_turn:
            opens[is_answer] = ~rows["assignment"][is_answer].duplicated()
        ordinal = seen[queue] + pd.Series(opens).groupby(queue).cumsum().to_numpy()
        seen += np.bincount(queue, opens, len(seen)).astype(int)
        chosen = spread_over(ordinal - 1, sizes[queue], shares[queue]) | (rows["event"] == "ban")
        kept.append(uncoded(rows.assign(_turn=ordinal * is_answer * by_turn)[chosen]))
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


def listings(
    rows: pd.DataFrame, run: Run, dropped: "pd.Series[str]", texts: Texts
) -> tuple[list[str], ByAgent]:
    """The headings of the columns of text, and each agent's rows.

    A row has the seconds since the last, its outcome, its turn, who dropped that, and the texts.
    """
    if rows.empty:
        return [], {}
    said = in_words(rows.drop(columns="_turn"), run, partial(may_show, run))
    seconds = rows["time"].astype("int64")
    columns = np.column_stack([
        seconds - seconds.groupby(rows["agent"]).shift(fill_value=0),
        np.where(rows["event"] == "answer", outcomes(rows), -1),
        rows["_turn"],
        texts.places(rows["assignment"].where(rows["_turn"] > 0).map(dropped)),
        *(texts.places(cells) for _, cells in said.items()),
    ])  # fmt: skip
    return [shortened(heading) for heading in said.columns], {
        agent: {"length": len(own), "columns": list(map(_packed, columns[own].T))}
        for agent, own in _groups(rows, "agent").items()
    }


def marks(rows: pd.DataFrame, run: Run) -> ByAgent:
    """When each event other than an answer happened to each agent."""
    rows = rows[rows["event"] != "answer"].drop_duplicates(["agent", "event", "time"])
    found: ByAgent = defaultdict(dict)
    days = rows["time"].to_numpy() / DAY
    for (agent, event), own in _groups(rows, ["agent", "event"]).items():
        found[agent][shortened(run.words.event(event), 20)] = days[own].round(5).tolist()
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
