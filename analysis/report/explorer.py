"""The agent explorer: a sample of each run's agents, each with its trace."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pandas as pd
from markupsafe import Markup

from ...core.units import WEEKDAYS
from ..measures import sample_each
from ..palette import INTENT_COLOURS, OUTCOME_COLOURS, series_colours
from ..sources import peaks
from ..wording import counted, role, shortened
from . import charts, traces
from .census import COUNTS, Census
from .page import embedded, template

RUNS = 6
"""How many runs an explorer holds."""
_AGENTS = 1_500
_ROWS = 160_000
_SCORES = 100_000
_COMPONENTS = 8


def explorer(censuses: Mapping[str, Census], share: float) -> tuple[Markup, list[str]]:
    """The explorer for some named runs, and sentences that say what it leaves out.

    `share` scales the samples.
    """
    runs, left_out = [], []
    for name, census in censuses.items():
        if not census.agents.empty:
            content, omissions = _content(census, share / len(censuses))
            runs.append(content | {"name": shortened(name, 120), "sampled": " ".join(omissions)})
            left_out += [f"{name}: {text}" if len(censuses) > 1 else text for text in omissions]
    if not runs:
        return Markup(""), []
    data = {"runs": runs, "intents": INTENT_COLOURS, "outcomes": OUTCOME_COLOURS}
    return template("explorer.html").format(data=embedded(data)), left_out


def _content(census: Census, share: float) -> tuple[dict[str, Any], list[str]]:
    run, everyone = census.run, census.agents
    agents = _sample(census, max(int(_AGENTS * share), 10))
    view = run.where(agent=agents.index)
    scoring = set(census.trust["component"].unique())
    scorers = [name for name in run.info["components"] if name in scoring]
    scores = census.trust[census.trust["agent"].isin(agents.index)]
    trust = scores.pivot(index="agent", columns="component", values="score")
    trust = trust.reindex(index=agents.index, columns=scorers[:_COMPONENTS])
    # The chart runs to the last score, which for a short visit is long after the last event.
    agents["last"] = pd.concat([agents["last"], scores.groupby("agent")["time"].max()], axis=1).max(
        axis=1
    )

    bars, rows = traces.read_events(view, agents, int(_ROWS * share))
    points = max(int(_SCORES * share) // max(trust.notna().sum().sum(), 1), 6)
    lines, is_thinned = traces.trust_lines(view, list(trust.columns), points)
    words = traces.Words()
    listings, marks, later = (
        traces.listings(rows, run, words),
        traces.marks(rows),
        _later(census, agents),
    )
    entries = [
        {
            "id": (agent := who["agent"]),
            "name": "" if pd.isna(who["name"]) else shortened(who["name"]),
            "population": _course(role(who), later["population"][agent]),
            "intent": _course(who["intent"], later["intent"][agent]),
            "traits": _traits(who),
            **{name: who[name] for name in ("joined", *COUNTS)},
            "trust": charts.values(last),
            "bars": bars.get(agent),
            "lines": lines[agent],
            "marks": marks[agent],
            "listed": listings.get(agent),
        }
        for who, last in zip(agents.to_dict("records"), trust.to_numpy(float), strict=True)
    ]

    omissions = []
    if len(agents) < len(everyone):
        omissions.append(
            f"The explorer holds a sample of {len(agents):,} of {counted(len(everyone), 'agent')}. "
            "Small populations, and moved and banned agents, have more than their share of it."
        )
    if len(rows) < agents["rows"].sum():
        omissions.append(
            f"Traces list and mark {len(rows):,} of these agents' {agents['rows'].sum():,} events: "
            "the earliest of each, with answers the first to go. The bars count every answer."
        )
    if is_thinned:
        omissions.append("Lines of trust are thinned, keeping their highs and lows.")
    if len(scorers) > _COMPONENTS:
        omissions.append(f"It shows the trust of {_COMPONENTS} of {len(scorers)} components.")
    colours = series_colours(run.info["components"])
    content = {
        "agents": entries,
        "words": list(words),
        "components": [
            {"name": shortened(name), "colour": colours[name]} for name in trust.columns
        ],
        "weekday": WEEKDAYS.index(run.info["start"]),
        "timeline": charts.timeline(peaks(run)),
    }
    return content, omissions


def _sample(census: Census, most: int) -> pd.DataFrame:
    everyone = census.agents
    stints = everyone["agent"].map(census.stints["agent"].value_counts())
    strata = everyone.assign(moved=stints > 1, banned=everyone["bans"] > 0, seen=stints > 0)
    agents = sample_each(strata, ["population", "moved", "banned", "seen"], most)
    return agents.set_index("agent", drop=False).rename_axis(None)


def _later(census: Census, agents: pd.DataFrame) -> dict[str, dict[int, list[str]]]:
    """The values that each trait of each agent changed to."""
    later: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    columns = ["agent", "field", "value"]
    changes = census.run.table("events", columns, event="change", agent=agents.index)
    for agent, trait, value in changes.itertuples(False, None):
        later[trait][agent].append(value)
    return later


def _course(first: object, later: list[str]) -> list[str]:
    """Of an agent that went back and forth, each value once."""
    course = [first, *later]
    return [shortened(one) for one in (course if len(course) <= 4 else dict.fromkeys(course))]


def _traits(who: Mapping[Any, Any]) -> str:
    said = [
        f"{trait} {f'{who[trait]:.2g}' if isinstance(who[trait], float) else who[trait]}"
        for trait in ("strategy", "fallibility", "disguise", "knowledge", "owner")
        if pd.notna(who[trait])
    ]
    return shortened(", ".join(said), 200)
