"""Who took part in a run, and what components made of them: in sentences and a table."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd
from markupsafe import Markup

from ..arms import SIGNIFICANT
from ..detection import area_under
from ..run import Run
from ..times import Calendar
from ..wording import days, group_name, listed, percent, phrase
from .census import Census
from .page import sentence

_TOLD = 6
"""How many populations or components a sentence names."""


def told(census: Census) -> Iterator[Markup]:
    yield _answers(census)
    yield from _followed(census)
    yield from _kept(census)
    yield from _priced_out(census.run)
    yield from _discarded(census.run)
    yield from _roles(census.run)
    yield from _detection(census)
    yield from _actions(census)


def _answers(census: Census) -> Markup:
    run, words, accounts = census.run, census.run.words, census.accounts
    totals, recorded = (
        census.stints.groupby(["population", "intent"])["answers"].sum(),
        _recorded(run),
    )
    (start, end), active = run.span, int((accounts["answers"] > 0).sum())
    said = sentence(
        "In {}, {} gave {}.", days(end - start), words.counted(active, words.agent),
        words.counted(totals.sum(), words.answer),
    )  # fmt: skip
    shares = [
        f"{percent(totals[group] / totals.sum())} came from {group_name(*group)}"
        for group in totals.sort_values(ascending=False).index
        if group[1] != "honest" and totals[group]
    ]
    if totals.sum():
        honest = f"all came from honest {words.plural(words.agent)}"
        said += sentence(" Of those, {}.", listed(shares[:_TOLD] or [honest]))
    if recorded < 1:
        said += sentence(
            " These are the recorded ones only: {} of the {} had their {} recorded.",
            percent(recorded), words.plural(words.agent), words.plural(words.answer),
        )  # fmt: skip
    elif idle := len(accounts) - active:
        said += sentence(" Another {} gave none.", words.counted(idle, words.agent))
    return said


def _recorded(run: Run) -> float:
    return float(run.settings.get("record", {}).get("answers", 1))


def _followed(census: Census) -> Iterator[Markup]:
    words, rows = census.run.words, census.populations()
    for row in rows[rows["shown"] > 0][:_TOLD].to_dict("records"):
        yield sentence(
            "For {} of their {}, {} from {} were shown one first, and gave the same <b>{}</b> of "
            "the time. That counts those who would have agreed anyway.",
            percent(row["shown"] / row["answers"]), words.plural(words.answer),
            words.plural(words.agent), group_name(row["population"], row["intent"]),
            percent(row["followed"] / row["shown"]),
        )  # fmt: skip


def _kept(census: Census) -> Iterator[Markup]:
    words, rows = census.run.words, census.populations()
    rows = rows[rows["turns"] > 0].sort_values("intent", key=lambda one: one != "malicious")
    for row in rows[: _TOLD if words.by_turn else 0].to_dict("records"):
        yield sentence(
            "From {}, <b>{}</b> of the {} who took part had work kept. "
            "Of their {}, {} got through and {} did not.",
            group_name(row["population"], row["intent"]), f"{row['through']:,}",
            words.counted(row["active"], words.agent), words.counted(row["turns"], words.turn),
            f"{row['turns'] - row['dropped']:,}", f"{row['dropped']:,}",
        )  # fmt: skip


def _priced_out(run: Run) -> Iterator[Markup]:
    if (rows := run.metrics.query("metric == 'priced_out'"))["value"].any():
        most = rows.iloc[int(rows["value"].argmax())]
        yield sentence(
            "As many as <b>{}</b> stayed away because the work paid too little, {}. At the end, {} "
            "did.", run.words.counted(most["value"], run.words.agent),
            Calendar.of(run.info).at(most["time"]), f"{rows['value'].iloc[-1]:,.0f}",
        )  # fmt: skip


def _discarded(run: Run) -> Iterator[Markup]:
    """Work that is thrown out after payment leaves no event, so only its total is known."""
    metrics = run.metrics
    totals = metrics[metrics["metric"] == "discarded"].groupby("component")["value"].last()
    if totals.sum():
        yield sentence(
            "Of the work that this page counts as kept, <b>{}</b> had been paid for and could not "
            "be rejected, but a component later threw that work out.",
            run.words.counted(totals.sum(), run.words.turn),
        )


def _roles(run: Run) -> Iterator[Markup]:
    """Which components act on work, at any time, and which only watch."""
    words, settings = run.words, run.settings
    turns, agents = words.plural(words.turn), words.plural(words.agent)
    does = {
        "reject": f"rejects the {turns} that it distrusts",
        "suspend": f"suspends the {agents} that it distrusts, and rejects their {turns}",
        "ban": f"bans the {agents} that it distrusts, and rejects their {turns}",
    }
    acting, watching, metrics = [], [], run.metrics
    testing = set(metrics["component"][metrics["metric"] == SIGNIFICANT])
    for name, component in (settings.get("components") or {}).items():
        key = f"components.{name}.action"
        later = [entry.get("set", {}).get(key) for entry in settings.get("timeline") or ()]
        if first := does.get(component.get("action")):
            acting.append(sentence("<b>{}</b> {}.", name, first))
        elif action := next((does[one] for one in later if one in does), None):
            acting.append(sentence("<b>{}</b> {}, once the timeline says so.", name, action))
        elif name not in testing:
            watching.append(str(name))
    if watching and words.watching:
        verb = "watches" if len(watching) == 1 else "watch"
        acting.append(sentence("{} only {}. {}", listed(watching), verb, words.watching))
    elif watching and acting:
        acting.append(sentence("Nothing is rejected for {}.", listed(watching)))
    if acting:
        yield Markup(" ").join(acting[: 2 * _TOLD])


def _detection(census: Census) -> Iterator[Markup]:
    detection, agent = census.detection, census.run.words.agent
    for place, (population, intent) in enumerate(list(detection.suspects.items())[:_TOLD]):
        curves = list(detection.curves(population).items())[:_TOLD]
        if areas := [f"{percent(area_under(curve))} for {name}" for name, curve in curves]:
            yield sentence(
                "The chance that an honest {} was trusted more than one from <b>{}</b> was {}.{}",
                agent, group_name(population, intent), listed(areas),
                "" if place else " Guessing gives 50%.",
            )  # fmt: skip


def _actions(census: Census) -> Iterator[Markup]:
    words, rows = census.run.words, census.populations()
    honest = rows[rows["intent"] == "honest"]
    for noun in ("rejection", "suspension", "ban"):
        column = f"{noun}s"
        total, unfair = rows[column].sum(), honest[column].sum()
        if total and not (words.by_turn and column == "rejections"):
            most = honest.nlargest(_TOLD, column)[[column, "population"]].itertuples(False, None)
            each = [f"{f'{count:,}' if count else 'none'} on {name}" for count, name in most]
            yield sentence(
                "Of {}, {} fell on honest {}{}.", words.counted(total, noun),
                f"{unfair:,}" if unfair else "none", words.plural(words.agent),
                f": {listed(each)}" if unfair and len(each) > 1 else "",
            )  # fmt: skip


def populations_table(censuses: Mapping[str, Census]) -> tuple[pd.DataFrame, list[str], str]:
    """With the columns that hold numbers as text, and a caption."""
    words = next(iter(censuses.values())).run.words
    rows = pd.concat({name: one.populations() for name, one in censuses.items()}, names=["run"])
    rows = rows.reset_index("run").reset_index(drop=True)
    answers, turns = words.plural(words.answer), words.plural(words.turn)
    columns: dict[str, Any] = {"Run": rows["run"]} if len(censuses) > 1 else {}
    columns |= {
        "Population": rows["population"],
        "Intent": rows["intent"],
        phrase(words.plural(words.agent)): rows["agents"],
    }
    if (rows["active"] != rows["agents"]).any():
        columns["Who took part"] = rows["active"]
    if words.by_turn or rows["dropped"].any():
        columns["With work kept"] = rows["through"]
        columns[f"{phrase(turns)} handed in"] = rows["turns"]
        columns |= {"Kept": rows["turns"] - rows["dropped"], "Rejected": rows["dropped"]}
    if not words.by_turn:
        columns[phrase(answers)] = rows["answers"]
    shares = {
        f"{phrase(answers)} {words.right}": rows["right"] / (rows["right"] + rows["wrong"]),
        "Disguised": (rows["disguised"] / rows["answers"]).where(rows["disguised"] > 0),
        "Same as shown": rows["followed"] / rows["shown"],
    }
    for name, share in shares.items():
        if share.notna().any():
            columns[name] = share.map(percent, na_action="ignore")
    if rows["earned"].any():
        columns["Earned"] = rows["earned"]
    if rows["bans"].any():
        columns["Banned"] = rows["bans"]
    note = words.verdict
    if not note and 0 < (rows["right"] + rows["wrong"]).sum() < rows["answers"].sum():
        note = f"Only {words.plural(words.item)} of known truth count as {words.right} or not."
    return pd.DataFrame(columns), list(shares), note
