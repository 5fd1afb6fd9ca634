"""The agent explorer's data: a sample of agents, each with its trace."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from ...core.units import DAY, WEEKDAYS
from ..measures import (
    OUTCOMES,
    Bins,
    fair_shares,
    gathered,
    outcomes,
    sample_each,
    thinned,
)
from ..palette import INTENT_COLOURS, OUTCOME_COLOURS, series_colours
from ..run import Run
from ..sources import peaks
from ..wording import counted, number, shortened
from . import charts
from .census import Census
from .page import embedded, template

_COMPONENTS = 8
_BARS = 120
_SHOWN_APART = ("time", "agent", "event", "item", "answer", "correct", "disguised", "assignment")


@dataclass(frozen=True)
class Allowance:
    """How much of one run goes into the page."""

    agents: int
    rows: int
    """Events that are listed one by one."""
    points: int
    """Scores."""

    @classmethod
    def scaled(cls, share: float) -> "Allowance":
        return cls(*(max(int(most * share), 10) for most in (1_500, 160_000, 100_000)))


def explorer(censuses: Mapping[str, Census], allowance: Allowance) -> tuple[Markup, list[str]]:
    """The explorer for some named runs, and sentences that say what it leaves out."""
    runs, left_out = [], []
    for name, census in censuses.items():
        if not census.agents.empty:
            content, omissions = _content(census, allowance)
            runs.append(content | {"name": shortened(name), "sampled": " ".join(omissions)})
            left_out += [f"{name}: {text}" if len(censuses) > 1 else text for text in omissions]
    if not runs:
        return Markup(""), []
    data = {"runs": runs, "intents": INTENT_COLOURS, "outcomes": OUTCOME_COLOURS}
    return template("explorer.html").format(data=embedded(data)), left_out


def _content(census: Census, allowance: Allowance) -> tuple[dict[str, Any], list[str]]:
    run, everyone = census.run, census.agents
    stints = census.stints.groupby("agent").size().reindex(everyone["agent"]).to_numpy()
    strata = everyone.assign(moved=stints > 1, banned=everyone["bans"] > 0, seen=stints > 0)
    agents = sample_each(strata, ["population", "moved", "banned", "seen"], allowance.agents)
    agents = agents.set_index("agent", drop=False)
    view = run if len(agents) == len(everyone) else run.where(agent=agents.index)
    scorers = [name for name in run.info["components"] if name in set(census.trust["component"])]
    trust = census.trust.pivot(index="agent", columns="component", values="score")
    trust = trust.reindex(index=agents.index, columns=scorers[:_COMPONENTS])

    bars, rows = _events(view, agents, allowance.rows)
    lines, is_thinned = _trust_lines(view, list(trust.columns), allowance.points)
    words = _Words()
    changes = rows[rows["event"] == "change"].groupby(["agent", "field"])["value"].agg(list)
    marks = dict(list(rows[rows["event"] != "answer"].groupby("agent")))
    listed = _listed(rows, run, words)
    entries = []
    for who, scores in zip(agents.to_dict("records"), trust.to_numpy(), strict=True):
        agent = who["agent"]
        later = changes.get(agent, {})
        entries.append({
            "id": agent,
            "name": "" if pd.isna(who["name"]) else shortened(who["name"]),
            **{
                trait: [shortened(one) for one in (who[trait], *later.get(trait, ())[:5]) if pd.notna(one)]
                for trait in ("population", "intent")
            },
            "traits": _traits(who),
            "joined": who["joined"],
            **{name: who[name] for name in ("answers", "right", "wrong", "rejections", "bans", "rows")},
            "trust": charts.values(scores),
            "bars": bars.get(agent),
            "lines": lines.get(agent, {}),
            "marks": _marks(marks[agent]) if agent in marks else {},
            "listed": listed.get(agent),
        })  # fmt: skip

    omissions = []
    if len(agents) < len(everyone):
        omissions.append(
            f"The explorer holds a sample of {len(agents):,} of {counted(len(everyone), 'agent')}. "
            "Small populations, and moved and banned agents, have more than their share of it."
        )
    if len(rows) < agents["rows"].sum():
        omissions.append(
            f"Traces list {len(rows):,} of these agents' {counted(agents['rows'].sum(), 'event')}: "
            "for each its earliest, with answers the first to go. The bars count every answer."
        )
    if is_thinned:
        omissions.append("Lines of trust are thinned, keeping their highs and lows.")
    if len(scorers) > _COMPONENTS:
        omissions.append(f"It shows the trust of {_COMPONENTS} of {len(scorers)} components.")
    colours = series_colours(run.info["components"])
    content = {
        "agents": entries,
        "words": list(words),
        "components": [{"name": shortened(name), "colour": colours[name]} for name in trust],
        "weekday": WEEKDAYS.index(run.info["start"]),
        "timeline": charts.timeline(peaks(run)),
    }
    return content, omissions


class _Words(dict[str, int]):
    """Each text is stored once, and rows give its place."""

    def places(self, texts: pd.Series) -> Any:
        codes, found = pd.factorize(texts.astype(object).fillna(""))
        return np.array([self.setdefault(shortened(one, 100), len(self)) for one in found])[codes]


def _events(view: Run, agents: pd.DataFrame, most: int) -> tuple[dict[int, Any], pd.DataFrame]:
    """Each agent's answers counted in bins of its own life, and the rows to list."""
    active = agents[agents["rows"] > 0]
    lives = {
        agent: Bins.over(joined, last, _BARS)
        for agent, joined, last in active[["agent", "joined", "last"]].itertuples(False, None)
    }
    scales = pd.DataFrame(lives.values(), active.index, ["start", "step", "count"])
    quota = pd.Series(fair_shares(active["rows"], most), active.index)
    # Bans and changes matter more than one more answer, so they are served first.
    others = (active["rows"] - active["answers"]).clip(
        upper=quota - (quota // 2).clip(upper=active["answers"])
    )
    room = pd.concat({False: others, True: quota - others})
    kept, counts = [], []
    for rows in view.chunks("events"):
        rows = rows[rows["agent"].isin(active.index)].astype({"agent": "int64"})
        is_answer = (rows["event"] == "answer").to_numpy()
        if room.any():
            groups = rows.groupby([is_answer, "agent"])
            left = room.reindex(pd.MultiIndex.from_arrays([is_answer, rows["agent"]]))
            kept.append(rows[groups.cumcount().to_numpy() < left.to_numpy()])
            room = (room - groups.size().reindex(room.index, fill_value=0)).clip(lower=0)
        answers = rows[is_answer]
        start, step, count = scales.loc[answers["agent"]].to_numpy().T
        cells = answers.assign(
            bin=((answers["time"] - start) // step).clip(0, count - 1).astype(int),
            outcome=outcomes(answers),
            count=1,
        )
        counts.append(gathered([cells], ["agent", "outcome", "bin"], count="sum"))
    bars: dict[Any, Any] = {}
    totals = gathered(counts, ["agent", "outcome", "bin"], count="sum")
    for (agent, outcome), cells in totals.groupby(["agent", "outcome"]):
        life = lives[agent]
        own = bars.setdefault(
            agent, {"start": life.start, "step": life.step, "per": life.name, "counts": {}}
        )
        own["counts"][OUTCOMES[int(str(outcome))]] = [
            cells["bin"].tolist(),
            cells["count"].tolist(),
        ]
    if not kept:
        return bars, view.table("events", agent=[])
    rows = pd.concat(kept, ignore_index=True)
    return bars, rows.astype(dict.fromkeys(rows.select_dtypes("category"), object))


def _listed(rows: pd.DataFrame, run: Run, words: _Words) -> dict[Any, Any]:
    """For each agent: seconds since its last row, event, item, its name, answer, outcome, details."""
    if rows.empty:
        return {}
    names = run.table("items", ["item", "name"], item=rows["item"].dropna().unique()).dropna()
    name = rows["item"].map(names.drop_duplicates("item").set_index("item")["name"])
    is_answer = rows["event"] == "answer"
    seconds = rows["time"].astype("int64")
    columns = np.column_stack([
        seconds - seconds.groupby(rows["agent"]).shift(fill_value=0),
        words.places(rows["event"]),
        rows["item"].to_numpy("int64", na_value=-1),
        words.places(name),
        words.places(rows["answer"].astype(object).map(str, na_action="ignore")),
        np.where(is_answer, outcomes(rows), -1),
        words.places(_details(rows)),
    ])  # fmt: skip
    places = rows.groupby("agent").indices
    return {
        agent: {"length": len(own), "columns": list(map(_packed, columns[own].T))}
        for agent, own in places.items()
    }


def _packed(column: Any) -> Any:
    """A column that holds one value throughout is stored as that value."""
    return column.tolist() if (column != column[0]).any() else int(column[0])


def _details(rows: pd.DataFrame) -> pd.Series:
    """The remaining columns, an environment's own included, as one line of text."""
    text = pd.Series("", rows.index, dtype=object)
    for column in rows.columns.difference([*_SHOWN_APART, "field", "value"], sort=False):
        cells = rows[column].dropna()
        if column == "seconds":
            said = cells.round().astype("int64").astype(str) + " s"
        else:
            shown = cells.map(number) if cells.dtype.kind == "f" else cells.astype(str)
            said = ("by " if column == "component" else f"{column}: ") + shown.astype(str)
        text[said.index] += ", " + said.astype(object)
    changes = rows[rows["field"].notna()]
    text[changes.index] += (
        ", " + changes["field"].astype(str) + " → " + changes["value"].astype(str)
    )
    return text.str[2:]


def _marks(rows: pd.DataFrame) -> dict[str, list[float | None]]:
    times = rows.groupby("event", sort=False)["time"].unique()
    return {shortened(event, 20): charts.values(when / DAY) for event, when in times.items()}


def _trust_lines(view: Run, components: list[str], most: int) -> tuple[dict[int, Any], bool]:
    """Each agent's line for each component, by the component's place."""
    each = max(most // max(len(view.agents) * len(components), 1), 6)
    keys, held, is_thinned = ["agent", "component"], list[pd.DataFrame](), False

    def thin(pieces: list[pd.DataFrame]) -> pd.DataFrame:
        nonlocal is_thinned
        whole = pd.concat(pieces, ignore_index=True)
        sizes = whole.groupby(keys, observed=True)["score"].transform("size")
        long = whole[sizes > each].groupby(keys, observed=True)
        is_thinned |= len(long) > 0
        return pd.concat(
            [whole[sizes <= each], *(thinned(rows, "score", each) for _, rows in long)]
        )

    for piece in view.chunks("scores", component=components):
        held.append(piece)
        if sum(map(len, held)) > 4_000_000:
            held = [thin(held)]
    lines: dict[int, Any] = defaultdict(dict)
    if held:
        scores = thin(held)
        days, trust = scores["time"].to_numpy() / DAY, scores["score"].to_numpy().round(3)
        groups: dict[Any, Any] = scores.groupby(keys, observed=True).indices
        for (agent, component), own in groups.items():
            line = [charts.values(days[own]), charts.values(trust[own])]
            lines[agent][components.index(component)] = line
    return lines, is_thinned


def _traits(who: Mapping[Any, Any]) -> str:
    said = [
        f"{trait} {f'{who[trait]:.2g}' if isinstance(who[trait], float) else who[trait]}"
        for trait in ("strategy", "fallibility", "disguise", "knowledge", "owner")
        if pd.notna(who[trait])
    ]
    return shortened(", ".join(said), 200)
