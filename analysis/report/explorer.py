"""The agent explorer: a sample of each run's agents, each with its trace."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..lives import is_short
from ..measures import OUTCOMES, fair_shares, sample_each
from ..palette import INTENT_COLOURS, OUTCOME_COLOURS, series_colours
from ..sources import components_of, timeline_of
from ..times import Calendar
from ..wording import role, shortened
from . import charts, traces
from .census import COUNTS, Census

RUNS = 6
"""How many runs an explorer holds."""
_AGENTS = 1_500
_ROWS = 160_000
_SCORES = 100_000
_COMPONENTS = 8


def explorer(censuses: Mapping[str, Census], share: float) -> tuple[dict[str, Any], list[str]]:
    """The explorer's data for some named runs, and sentences that say what it leaves out.

    `share` scales the samples.
    """
    runs, left_out = [], []
    colours = series_colours(components_of([census.run for census in censuses.values()]))
    for name, census in censuses.items():
        if not census.agents.empty:
            content, omissions = _content(census, share / len(censuses), colours)
            runs.append(content | {"name": shortened(name, 120), "sampled": " ".join(omissions)})
            left_out += [f"{name}: {text}" if len(censuses) > 1 else text for text in omissions]
    data = {"runs": runs, "intents": INTENT_COLOURS, "outcomes": OUTCOME_COLOURS}
    return data if runs else {}, left_out


def _content(
    census: Census, share: float, colours: Mapping[str, str]
) -> tuple[dict[str, Any], list[str]]:
    run, everyone, words = census.run, census.agents, census.run.words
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
    texts = traces.Texts()
    headings, listings = traces.listings(rows, run, census.dropped, texts)
    marks, later = traces.marks(rows, run), _later(census, agents)
    owners = set(everyone["owner"].dropna())  # Their names are the scenario's, and nobody's id.
    entries = [
        {
            "id": (agent := who["agent"]),
            "name": shortened(who["name"]) if agent in owners and pd.notna(who["name"]) else "",
            "population": _course(role(who), later["population"][agent]),
            "intent": _course(who["intent"], later["intent"][agent]),
            "traits": _traits(who),
            **{name: who[name] for name in ("joined", "earned", *COUNTS)},
            "trust": charts.values(last),
            "short": is_short(who["rows"], who["answers"], who["ended"] - who["began"]),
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
            f"The explorer holds a sample of {len(agents):,} of "
            f"{words.counted(len(everyone), words.agent)}: each population's busiest and most "
            "distrusted, and a spread of the rest, with more than their share of the banned."
        )
    if len(rows) < agents["rows"].sum():
        omissions.append(
            f"Traces list and mark {len(rows):,} of these agents' {agents['rows'].sum():,} events: "
            f"evenly over each one's life. The bars count every {words.answer}."
        )
    if is_thinned:
        omissions.append("Lines of trust are thinned, keeping their highs and lows.")
    if len(scorers) > _COMPONENTS:
        omissions.append(f"It shows the trust of {_COMPONENTS} of {len(scorers)} components.")
    calendar = Calendar.of(run.info)
    nouns = {key: getattr(words, key) for key in ("agent", "answer", "turn")}
    content = {
        "agents": entries,
        "total": len(everyone),
        "texts": list(texts),
        "headings": headings,
        "nouns": {key: [noun, words.plural(noun)] for key, noun in nouns.items()},
        "outcomes": {name: words.outcome(name) for name in OUTCOMES},
        "verdict": words.verdict,
        "byTurn": words.by_turn,
        "components": [
            {"name": shortened(name), "colour": colours[name]} for name in trust.columns
        ],
        "weekday": calendar.weekday,
        "date": run.info.get("start_date"),
        "timeline": charts.behind(timeline_of(run)),
    }
    return content, omissions


def _sample(census: Census, most: int) -> pd.DataFrame:
    """Populations share the room evenly. Each keeps its busiest and its most distrusted."""
    everyone = census.agents
    stints = everyone["agent"].map(census.stints["agent"].value_counts())
    # An agent's best place among those whom any one component trusted least.
    trust = census.trust.merge(everyone[["agent", "population"]].astype({"agent": "int64"}))
    places = trust.groupby(["component", "population"], dropna=False)["score"].rank(method="first")
    strata = everyone.assign(
        moved=stints > 1,
        banned=everyone["bans"] > 0,
        seen=stints > 0,
        distrust=everyone["agent"].map(places.groupby(trust["agent"]).min()).astype(float),
    )
    groups = [group for _, group in strata.groupby("population", sort=False, dropna=False)]
    chosen = []
    for group, share in zip(groups, fair_shares(list(map(len, groups)), most), strict=True):
        quarter = math.ceil(share / 4)
        busiest, distrusted = group.nlargest(quarter, "answers"), group.dropna(subset="distrust")
        first = busiest.index.union(distrusted.nsmallest(quarter, "distrust").index)
        room = max(share - len(first), 0)
        rest = sample_each(group.drop(first), ["moved", "banned", "seen"], room)
        chosen += [*first, *rest.index]
    return everyone.loc[sorted(chosen)].set_index("agent", drop=False).rename_axis(None)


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
