"""The outcome in plain sentences."""

from collections.abc import Iterator, Sequence

import pandas as pd
from markupsafe import Markup

from .. import curves
from ..measures import area_under, detection
from ..run import WORLD, Run
from ..sources import peaks
from ..sweep import Sweep
from ..wording import counted, days, listed, number, percent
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
        "failed": f"This run failed after {reached}: {run.info.get('error', 'no cause is recorded')}",
    }.get(run.status, "")


def of_run(census: Census) -> list[Markup]:
    run = census.run
    return [*of_headline(run), _crowd(census), *_detection(run), *_bans(census)]


def of_headline(run: Run) -> Iterator[Markup]:
    rows = run.metrics.query("metric == @run.headline").dropna(subset="value")
    metric, is_low = _spoken(run.headline), run.headline in run.lower_is_better
    if rows.empty:
        cause = "The scenario has no component" if not run.info["components"] else ""
        if not cause and run.status != "finished":
            cause = "No component has measured it yet"
        if not cause and not run.table("items", ["truth"])["truth"].notna().any():
            cause = "The right answers are not known"
        yield sentence("There is no {} to report. {}", metric, cause and f"{cause}.")
        return
    lines = {
        str(name): own.set_index("time")["value"]
        for name, own in rows.groupby("component", sort=False)
    }
    last = pd.Series({name: line.iloc[-1] for name, line in lines.items()})
    hit = {
        name: _worst(line, is_low) for name, line in lines.items() if curves.dipped(line, is_low)
    }
    closing = "At the end" if run.status == "finished" else "At its last reading"
    opening = Markup("")
    if hit:
        levels = pd.Series({name: lines[name][time] for name, time in hit.items()})
        name = str(levels.idxmax() if is_low else levels.idxmin())
        opening = sentence(
            "{} {} to <b>{}</b>{} {}. ", metric.capitalize(), "rose" if is_low else "fell",
            number(levels[name]), _under(name), _moment(run, hit[name]),
        )  # fmt: skip
    yield opening + sentence(
        "{}, {} was {}.{}", closing, "it" if hit else metric, _ranking(last, is_low),
        " Lower is better." if is_low else "",
    )  # fmt: skip
    for name, line in list(lines.items())[:_TOLD]:
        if name in hit or _moved(line):
            turn = ""
            if name in hit:
                turn = f", was at its worst ({number(line[hit[name]])}) after {days(hit[name])},"
            yield sentence(
                "<b>{}</b> began at {}{} and {} {}.", metric.capitalize() if name == WORLD else name,
                number(line.iloc[0]), turn, "ended at" if run.status == "finished" else "reached",
                number(line.iloc[-1]),
            )  # fmt: skip


def of_runs(runs: Sequence[Run]) -> Iterator[Markup]:
    rows, keys, _ = curves.results(runs)
    for metric in dict.fromkeys(run.headline for run in runs):
        is_low = any(metric in run.lower_is_better for run in runs)
        own = rows[rows["metric"] == metric].dropna(subset="value")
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
                "{} the end, {} was {}.", f"Over {seeds} seeds, on average at" if seeds > 1 else "At",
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
    if not (sweep.results["metric"] == sweep.headline).any():
        yield sentence("There is no {} to report.", metric)
        return
    for when in curves.moments(sweep):
        summary = curves.outcome(sweep, sweep.headline, when=when)
        means = summary.groupby("component", sort=False)["mean"].mean()
        settings = len(summary[sweep.parameters].drop_duplicates()) if sweep.parameters else 1
        over = counted(summary["seeds"].max(), "seed")
        yield sentence(
            "Averaged over {}, {} {} was {}.{}",
            f"{settings:,} settings and {over}" if settings > 1 else over, metric,
            "at the end" if when == "end" else "at its worst", _ranking(means, is_low),
            " Lower is better." if is_low and when == "end" else "",
        )  # fmt: skip
        for name in means.index[:_TOLD] if settings > 1 else ():
            own = summary[summary["component"] == name].sort_values(
                "mean", ascending=is_low, kind="stable"
            )
            ends = own.iloc[[0, -1]].to_dict("records")
            best, worst = (
                f"{number(row['mean'])} with {curves.described({key: row[key] for key in sweep.parameters})}"
                for row in ends
            )
            if number(ends[0]["mean"]) == number(ends[1]["mean"]):
                yield sentence("<b>{}</b> had {} at every setting.", name, number(ends[0]["mean"]))
            else:
                yield sentence("<b>{}</b> ranged from {} to {}.", name, best, worst)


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
    return float(line.idxmax() if is_low else line.idxmin())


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
    parts = [f"{percent(area_under(curve))} of the time by {name}" for name, curve in found.items()]
    if parts:
        yield sentence(
            "An honest agent was trusted above a {} one {}. Guessing would give 50%.",
            others, listed(parts[:_TOLD]),
        )  # fmt: skip


def _bans(census: Census) -> Iterator[Markup]:
    stints = census.stints
    for column, noun, verb in (("rejections", "piece", "rejected"), ("bans", "agent", "banned")):
        if total := stints[column].sum():
            honest = stints[column][stints["intent"] == "honest"].sum()
            yield sentence(
                "{}{} {} {}, {} of them {}.", counted(total, noun), " of work" * (noun == "piece"),
                "was" if total == 1 else "were", verb, f"{honest:,}" if honest else "none",
                "from honest agents" if noun == "piece" else "honest",
            )  # fmt: skip
