"""A plan's findings and its `report.html`."""

import pandas as pd
from markupsafe import Markup

from ..chart import Axis, Chart, Series
from ..palette import INTENT_COLOURS
from ..report.page import sentence
from ..wording import counted
from . import words
from .results import Option, PlanResults


def plan_findings(results: PlanResults) -> list[Markup]:
    job = results.job
    return [
        *_verdict(results),
        *words.already_there(job),
        _meaning(results),
        *words.low_bar(job, results.accuracy, "Ask for a higher --accuracy."),
        *words.doubts(job),
    ]


def plan_page(results: PlanResults) -> str:
    return words.render(
        "plan.html",
        results.job,
        results.steps,
        (one.setup.method for one in results.options),
        title=f"Plan for {results.job.name}",
        sentences=plan_findings(results),
        chart=_chart(results),
        options=_table(results),
    )


def _score(results: PlanResults, option: Option) -> float:
    """What must reach the wanted accuracy."""
    return min(option.accuracy, option.on_targets + results.leeway)


def _chart(results: PlanResults) -> Chart | None:
    def points(name: str, options: list[Option], intent: str, size: float) -> Series:
        costs, scores = [one.cost for one in options], [_score(results, one) for one in options]
        labels = [words.title(one.setup) for one in options]
        colour = INTENT_COLOURS[intent]
        return Series(name, costs, scores, colour, mark="points", size=size, labels=labels)

    held = [one for one in results.options if one.count.held]
    others = [one for one in results.options if not one.count.held]
    series = [points("Not safe", others, "malicious", 0.8), points("Safe", held, "honest", 2)]
    note = (
        "Each point is a set-up under the worst attack that it met. To be safe, it must stay above "
        "the dotted line in nearly every trial, and not only on average."
    )
    quality = Axis("Mean accuracy", percent=True, rule=results.accuracy)
    series = [one for one in series if len(one.y)]
    return Chart("", Axis("Cost of the job"), quality, series, note) if series else None


def _verdict(results: PlanResults) -> list[Markup]:
    """What is safe, what is not, and what to do."""
    job, best = results.job, results.best
    threat = (
        f"{counted(results.accounts, 'hostile account')} of "
        f"{counted(round(job.workload), 'answer')} each"
    )
    if not results.options:
        return [sentence("Every run failed, so there is no verdict.")]
    others = [one for one in results.options if one is not best]
    nearest = max(others, key=lambda one: _score(results, one), default=None)
    unsafe = sentence("No set-up is cheaper.")
    if nearest:
        unsafe = sentence(
            "None of the {} {}set-ups is safe, and the nearest, {}, gave way to a ring that {}.",
            f"{len(others):,}",
            "cheaper or equal " * bool(best),
            words.setup_name(nearest.setup),
            words.attack_does(nearest.attack),
        )
    if best is None:
        advice = "Ask for less, keep hostile accounts out, or plan from a batch with more answers."
        none = sentence("<b>Nothing that was tried holds</b> against {}.", threat)
        return [none, unsafe, sentence(advice)]
    setup = best.setup
    answers, checks = job.tasks * setup.redundancy, setup.gold + setup.audits
    checking = f", check {counted(checks, 'task')} yourself at {_money(results.check_price)} each"
    return [
        sentence(
            "<b>{}, at a cost of {}, is safe</b> against {}.",
            words.title(setup),
            _money(best.cost),
            threat,
        ),
        unsafe,
        sentence(
            "<b>For the next batch, buy {}</b> at {} each{}, and label with "
            "<code>--method {}</code>.",
            counted(answers, "answer"),
            _money(results.price),
            checking * bool(checks),
            words.without_folder(setup.method),
        ),
        sentence(
            "{} This set-up averages {} under the worst attack. {}",
            words.explained(setup),
            words.quality(job, best.accuracy),
            words.odds(results.counts),
        ),
    ]


def _meaning(results: PlanResults) -> Markup:
    job = results.job
    return sentence(
        "A trial fails if the job is worse than {}, or the tasks that a ring has chosen are worse "
        "than {}. {}",
        words.quality(job, results.accuracy),
        words.quality(job, max(results.accuracy - results.leeway, 0)),
        words.RULE,
    )


def _table(results: PlanResults) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Set-up": words.title(one.setup),
            "Cost": _money(one.cost),
            "All tasks, under attack": words.quality(results.job, one.accuracy),
            "The ring's chosen tasks": words.quality(results.job, one.on_targets),
            "Verdict": "Safe" if one.count.held else f"Not safe: {words.attack_name(one.attack)}",
            "Trials": words.failed(one.count),
        }
        for one in results.options
    )


def _money(amount: float) -> str:
    return f"{amount:,.2f}" if round(amount, 2) == amount or amount >= 1 else f"{amount:.3g}"
