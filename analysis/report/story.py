"""The outcome of one run, or of several, in plain sentences."""

from collections.abc import Iterator, Sequence

import pandas as pd
from markupsafe import Markup

from .. import curves
from ..curves import of_components
from ..populations import split_metrics
from ..run import WORLD, Run
from ..times import Calendar
from ..wording import days, listed, number
from ..words import TEST_SET, Words
from .page import sentence

TOLD = 6
"""How many components get a sentence of their own."""


def status(run: Run) -> str:
    """Nothing for a finished run."""
    reached = f"{days(run.info['time'])} of {days(run.info['duration'])}"
    return {
        "running": f"This run had not finished: it had reached {reached}.",
        "interrupted": f"This run was interrupted after {reached}.",
        "failed": f"This run failed after {reached}: {run.info.get('error')}",
    }.get(run.status, "")


def of_headline(run: Run, *, courses: bool = True) -> Iterator[Markup]:
    """With `courses`, also how it went for each component whose line moved."""
    words, metric, calendar = run.words, run.headline, Calendar.of(run.info)
    rows, is_low = of_components(run.metrics, metric), words.is_harm(metric)
    if rows.empty:
        yield sentence("There is no {} to report. {}", words.spoken(metric), _why_none(run))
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
            "{} {} to <b>{}</b>{} {}. ", words.metric(metric).name, verb,
            number(lines[name][dips[name]]), "" if name == WORLD else f" for {name}",
            calendar.at(dips[name]),
        )  # fmt: skip
    yield opening + sentence(
        "{}, {} was {}.", "At the end" if finished else "At the last reading",
        "it" if dips else words.spoken(metric), ranking(last, words, metric),
    )  # fmt: skip
    yield from meaning(words, metric)
    for name, line in list(lines.items())[: TOLD if courses else 0]:
        if name in dips or _moved(line):
            turn = ""
            if name in dips:
                turn = f", {verb} to {number(line[dips[name]])} {calendar.at(dips[name])},"
            yield sentence(
                "<b>{}</b> began at {}{} and {} {}.",
                words.metric(metric).name if name == WORLD else name, number(line.iloc[0]), turn,
                "ended at" if finished else "reached", number(line.iloc[-1]),
            )  # fmt: skip


def of_populations(run: Run) -> Iterator[Markup]:
    """The headline as each population sees the truth, for the components where they differ."""
    rows, words, metric = split_metrics(run), run.words, run.headline
    for name, own in list(rows[rows["metric"] == metric].groupby("component", sort=False))[:TOLD]:
        if own["value"].nunique() > 1:
            yield sentence(
                "As each population sees the truth, the {} of {} ended at {}.",
                words.spoken(metric), name,
                ranking(own.set_index("population")["value"], words, metric),
            )  # fmt: skip


def of_test_sets(run: Run) -> Iterator[Markup]:
    """A backdoor hides in the overall score, and shows in a test set of its own."""
    last, words = run.metrics.drop_duplicates(["component", "metric"], keep="last"), run.words
    rows = last.join(last["metric"].astype(str).str.extract(TEST_SET)).dropna()
    for (name, metric), own in list(rows.groupby(["component", 0], sort=False))[:TOLD]:
        yield sentence(
            "The {} of the model that {} trained was {}.", words.spoken(str(metric)), name,
            ranking(own.set_index(1)["value"], words, str(metric), "on the test set"),
        )  # fmt: skip


def meaning(words: Words, metric: str) -> Iterator[Markup]:
    if caption := words.caption(metric):
        yield sentence("<small>{}: {}</small>", words.axis(metric), caption)


def of_further_metrics(runs: Sequence[Run], told: Sequence[str] = ()) -> Iterator[Markup]:
    """The last values of the metrics that lead beside the headline, but for those `told`."""
    rows, words = curves.results(runs)[0], runs[0].words
    several = rows["run"].nunique() > 1
    for metric in leading(rows[~rows["metric"].isin(told)], words, runs[0].headline):
        own = of_components(rows, metric)
        each = own.groupby(["component", "run", "seed"], sort=False)["value"].last()
        last = each.groupby(["component", "run"], sort=False).mean()
        names = [f"{component} in {run}" if several else component for component, run in last.index]
        yield sentence(
            "{} ended at {}{}.", words.axis(metric), ranking(last.set_axis(names), words, metric),
            ", on average" if len(each) > len(last) else "",
        )  # fmt: skip


def leading(rows: pd.DataFrame, words: Words, headline: str) -> list[str]:
    measured = rows["metric"][rows["value"].abs() < float("inf")].unique()
    left_out = [headline, *words.repeated(rows)]
    return [name for name in measured if name not in left_out and words.metric(name).leads][:TOLD]


def _why_none(run: Run) -> str:
    if not run.info["components"]:
        return "The scenario has no component."
    if run.status != "finished":
        return "No component has measured it yet."
    knows_truth = any(rows["truth"].notna().any() for rows in run.chunks("items", ["truth"]))
    return "" if knows_truth else "The right answers are not known."


def of_runs(runs: Sequence[Run]) -> Iterator[Markup]:
    rows, keys, _ = curves.results(runs)
    for metric, words in {run.headline: run.words for run in runs}.items():
        is_low, spoken = words.is_harm(metric), words.spoken(metric)
        own = of_components(rows, metric)
        if own.empty:
            yield sentence("There is no {} to report.", spoken)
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
                spoken, ranking(last.droplevel("run"), words, metric),
            )  # fmt: skip
            yield from meaning(words, metric)
            yield sentence(
                "At its worst it was {}.", ranking(worst.droplevel("run"), words, metric)
            )
            continue
        best = last.sort_values(ascending=is_low, kind="stable")
        yield sentence(
            "At the end, {} ran from <b>{}</b> ({}) to <b>{}</b> ({}).", spoken,
            number(best.iloc[0]), ", ".join(best.index[0][::-1]),
            number(best.iloc[-1]), ", ".join(best.index[-1][::-1]),
        )  # fmt: skip
        yield from meaning(words, metric)
        for name in own["component"].unique()[:TOLD]:
            ended, dipped = (ranking(one[name], words, metric, "in") for one in (last, worst))
            dip = "" if dipped == ended else sentence(" At its worst it was {}.", dipped)
            yield sentence("<b>{}</b> ended at {}.{}", name, ended, dip)


def ranking(values: "pd.Series[float]", words: Words, metric: str, word: str = "for") -> Markup:
    """Best first. Of many, only the best and the worst."""
    ranked = values.sort_values(ascending=words.is_harm(metric), kind="stable")
    if list(ranked.index) == [WORLD]:
        return sentence("<b>{}</b>", words.number(metric, ranked.iloc[0]))
    if 1 < len(ranked) <= TOLD and ranked.nunique() == 1:
        names = listed(map(str, ranked.index))
        return sentence("<b>{}</b> {} {}", words.number(metric, ranked.iloc[0]), word, names)
    parts = [
        sentence("<b>{}</b> {} {}", words.number(metric, value), word, name)
        for name, value in ranked.items()
    ]
    if len(parts) > 4:
        return sentence("between {} and {}", parts[0], parts[-1])
    return Markup(listed(parts))


def _worst(line: "pd.Series[float]", is_low: bool) -> float:
    return float(line.index[int(line.argmax() if is_low else line.argmin())])


def _moved(line: "pd.Series[float]") -> bool:
    return bool(abs(line.iloc[0] - line.iloc[-1]) > curves.NOTICEABLE * line.abs().max())
