"""The outcome in plain sentences."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
from markupsafe import Markup

from .. import curves
from ..measures import area_under, detection
from ..run import WORLD, Run
from ..sources import peaks
from ..sweep import Sweep
from ..wording import counted, days, listed, number, percent, phrase
from .census import Census
from .page import sentence

_TOLD = 6
"""How many components get a sentence of their own."""


def status(run: Run) -> str:
    """Nothing for a finished run."""
    reached = f"{days(run.info['time'])} of {days(run.info['duration'])}"
    return {
        "running": f"This run had not finished: it had reached {reached}.",
        "interrupted": f"This run was interrupted after {reached}.",
        "failed": f"This run failed after {reached}: {run.info.get('error')}",
    }.get(run.status, "")


def of_run(census: Census) -> list[Markup]:
    run = census.run
    return [*of_headline(run), _crowd(census), *_detection(run), *_actions(census)]


def of_headline(run: Run) -> Iterator[Markup]:
    metric, is_low = _spoken(run.headline), run.headline in run.lower_is_better
    rows = _of_components(run.metrics, run.headline)
    if rows.empty:
        yield sentence("There is no {} to report. {}", metric, _why_none(run))
        return
    lines = {
        str(name): own.set_index("time")["value"]
        for name, own in rows.groupby("component", sort=False)
    }
    last = pd.Series({name: line.iloc[-1] for name, line in lines.items()})
    dips = {
        name: _worst(line, is_low) for name, line in lines.items() if curves.dipped(line, is_low)
    }
    finished, verb = run.status == "finished", "rose" if is_low else "fell"
    opening = Markup("")
    if dips:
        name = (max if is_low else min)(dips, key=lambda name: lines[name][dips[name]])
        opening = sentence(
            "{} {} to <b>{}</b>{} {}. ", phrase(metric), verb, number(lines[name][dips[name]]),
            _under(name), _moment(run, dips[name]),
        )  # fmt: skip
    yield opening + sentence(
        "{}, {} was {}.{}", "At the end" if finished else "At the last reading",
        "it" if dips else metric, _ranking(last, is_low), " Lower is better." if is_low else "",
    )  # fmt: skip
    for name, line in list(lines.items())[:_TOLD]:
        if name in dips or _moved(line):
            turn = ""
            if name in dips:
                turn = f", {verb} to {number(line[dips[name]])} after {days(dips[name])},"
            yield sentence(
                "<b>{}</b> began at {}{} and {} {}.", phrase(metric) if name == WORLD else name,
                number(line.iloc[0]), turn, "ended at" if finished else "reached",
                number(line.iloc[-1]),
            )  # fmt: skip


def _of_components(rows: pd.DataFrame, metric: str) -> pd.DataFrame:
    """A metric's finite values. The world's own count only if no component has any."""
    rows = rows[(rows["metric"] == metric) & (rows["value"].abs() < float("inf"))]
    judged = rows[rows["component"] != WORLD]
    return rows if judged.empty else judged


def _why_none(run: Run) -> str:
    if not run.info["components"]:
        return "The scenario has no component."
    if run.status != "finished":
        return "No component has measured it yet."
    knows_truth = any(rows["truth"].notna().any() for rows in run.chunks("items", ["truth"]))
    return "" if knows_truth else "The right answers are not known."


def of_runs(runs: Sequence[Run]) -> Iterator[Markup]:
    rows, keys, _ = curves.results(runs)
    for metric in dict.fromkeys(run.headline for run in runs):
        is_low = any(metric in run.lower_is_better for run in runs)
        own = _of_components(rows, metric)
        if own.empty:
            yield sentence("There is no {} to report.", _spoken(metric))
            continue
        each = own.groupby([*keys, "seed"], sort=False)["value"]
        last, worst = (
            values.groupby(keys, sort=False).mean()
            for values in (each.last(), each.max() if is_low else each.min())
        )
        if own["run"].nunique() == 1:
            seeds = own["seed"].nunique()
            yield sentence(
                "{}, {} was {}.",
                f"Over {seeds} seeds, on average at the end" if seeds > 1 else "At the end",
                _spoken(metric), _ranking(last.droplevel("run"), is_low),
            )  # fmt: skip
            yield sentence("At its worst it was {}.", _ranking(worst.droplevel("run"), is_low))
            continue
        best = last.sort_values(ascending=is_low, kind="stable")
        yield sentence(
            "At the end, {} ran from <b>{}</b> ({}) to <b>{}</b> ({}).", _spoken(metric),
            number(best.iloc[0]), ", ".join(best.index[0][::-1]),
            number(best.iloc[-1]), ", ".join(best.index[-1][::-1]),
        )  # fmt: skip
        for name in own["component"].unique()[:_TOLD]:
            yield sentence(
                "<b>{}</b> ended at {}. At its worst it was {}.", name,
                _ranking(last[name], is_low, "in"), _ranking(worst[name], is_low, "in"),
            )  # fmt: skip


def of_sweep(sweep: Sweep) -> Iterator[Markup]:
    metric, is_low = _spoken(sweep.headline), sweep.headline in sweep.lower_is_better
    components = _of_components(sweep.results, sweep.headline)["component"].unique()
    if not len(components):
        yield sentence("There is no {} to report.", metric)
        return

    def at(row: "pd.Series[Any]") -> str:
        return f"{number(row['mean'])} ({curves.described(dict(row[sweep.parameters]))})"

    for when in curves.moments(sweep):
        summary = curves.outcome(sweep, sweep.headline, when=when)
        summary = summary[summary["component"].isin(components)]
        ranked = summary.sort_values("mean", ascending=is_low, kind="stable")
        settings = summary["component"].value_counts().max()
        seeds = counted(summary["seeds"].max(), "seed")
        yield sentence(
            "Over {}, mean {} {} was {}.{}",
            f"{settings:,} settings and {seeds}" if settings > 1 else seeds, metric,
            "at the end" if when == "end" else "at its worst",
            _ranking(summary.groupby("component", sort=False)["mean"].mean(), is_low),
            " Lower is better." if is_low and when == "end" else "",
        )  # fmt: skip
        for name in components[:_TOLD] if settings > 1 else ():
            own = ranked[ranked["component"] == name]
            best, worst = own.iloc[0], own.iloc[-1]
            if number(best["mean"]) == number(worst["mean"]):
                yield sentence("<b>{}</b> had {} at every setting.", name, number(best["mean"]))
            else:
                yield sentence("<b>{}</b> ranged from {} to {}.", name, at(best), at(worst))


def _ranking(values: "pd.Series[float]", is_low: bool, word: str = "for") -> Markup:
    """Best first. Of many, only the best and the worst."""
    ranked = values.sort_values(ascending=is_low, kind="stable")
    if list(ranked.index) == [WORLD]:
        return sentence("<b>{}</b>", number(ranked.iloc[0]))
    parts = [
        sentence("<b>{}</b> {} {}", number(value), word, name) for name, value in ranked.items()
    ]
    if len(parts) > 4:
        return sentence("between {} and {}", parts[0], parts[-1])
    return Markup(listed(parts))


def _worst(line: "pd.Series[float]", is_low: bool) -> float:
    return float(line.index[int(line.argmax() if is_low else line.argmin())])


def _moved(line: "pd.Series[float]") -> bool:
    return bool(abs(line.iloc[0] - line.iloc[-1]) > curves.NOTICEABLE * line.abs().max())


def _moment(run: Run, time: float) -> str:
    for peak in peaks(run):
        if peak["end"] is not None and peak["start"] < time <= peak["end"]:
            start = days(peak["start"]).split()[0]
            return f"during “{peak['name']}”, {start} to {days(peak['end'])} into the run"
    return f"after {days(time)}"


def _under(component: str) -> str:
    return "" if component == WORLD else f" for {component}"


def _spoken(metric: str) -> str:
    return metric.replace("_", " ")


def _crowd(census: Census) -> Markup:
    answers, agents, recorded = census.by_intent.sum(), census.agents, _recorded(census.run)
    start, end = census.run.span
    said = sentence(
        "In {}, {} gave {}.", days(end - start),
        counted((~agents["agent"].isin(agents["owner"].dropna())).sum(), "agent"),
        counted(answers.sum(), "recorded answer" if recorded < 1 else "answer"),
    )  # fmt: skip
    shares = [
        f"{percent(answers[intent] / answers.sum())} came from {intent} agents"
        for intent in ("malicious", "careless")
        if answers.get(intent)
    ]
    if answers.sum():
        said += sentence(" Of those, {}.", listed(shares or ["all came from honest agents"]))
    if recorded < 1:
        said += sentence(" Only {} of the agents had their answers recorded.", percent(recorded))
    return said


def _recorded(run: Run) -> float:
    return float(run.settings.get("record", {}).get("answers", 1))


def _detection(run: Run) -> Iterator[Markup]:
    found, others = detection(run)
    areas = [f"{percent(area_under(curve))} ({name})" for name, curve in found.items()]
    if areas:
        yield sentence(
            "The chance that an honest agent was trusted more than a {} one was {}. "
            "Guessing gives 50%.", others, listed(areas[:_TOLD]),
        )  # fmt: skip


def _actions(census: Census) -> Iterator[Markup]:
    total = census.stints[["rejections", "bans"]].sum()
    honest = census.stints[census.stints["intent"] == "honest"][["rejections", "bans"]].sum()
    for column, noun in (("rejections", "rejection"), ("bans", "ban")):
        if total[column]:
            yield sentence(
                "Of {}, {} fell on honest agents.", counted(total[column], noun),
                f"{honest[column]:,}" if honest[column] else "none",
            )  # fmt: skip
