"""A plan's findings and its `report.html`."""

import html

import pandas as pd
from markupsafe import Markup

from ..palette import INK, INTENT_COLOURS, MUTED
from ..report import charts, page
from ..report.page import sentence
from ..wording import counted, percent
from . import words
from .results import Option, PlanResults
from .rule import CONFIDENCE, RISK

_RISK = "Failure rate, at most"
_SCORES = ("All tasks, under attack", "The ring's chosen tasks")


def plan_findings(results: PlanResults) -> list[Markup]:
    job = results.job
    return [
        *words.already_there(job),
        *_verdict(results),
        _meaning(results),
        *words.low_bar(job, results.accuracy, "Ask for a higher --accuracy."),
        *words.doubts(job),
    ]


def plan_page(results: PlanResults) -> str:
    job = results.job
    pieces = [
        page.findings(plan_findings(results)),
        words.next_steps(results.steps),
        page.section(
            "Cost against risk",
            page.chart(
                plan_chart(results),
                caption=f"Each point is a set-up. Its height is the most that its failure rate can "
                f"be, with {percent(CONFIDENCE)} confidence; at or below the dotted line, it held. "
                "A point that rests on few trials lies higher for that reason. The search ends "
                "soon after the first set-up that holds.",
                height=420,
            ),
            page.table(_table(results), numeric=["Cost", *_SCORES, _RISK]),
        ),
        words.glossary(job, results.attacks, (one.setup.method for one in results.options)),
    ]
    return page.page(f"Plan for {job.name}", pieces, facts=words.facts(job))


def plan_chart(results: PlanResults) -> charts.Spec:
    def points(name: str, options: list[Option], **marker: object) -> charts.Spec:
        return {
            "name": name, "mode": "markers", "marker": marker, "cliponaxis": False,
            "x": [one.cost for one in options],
            "y": [round(one.count.failure_at_most, 4) for one in options],
            "text": [html.escape(f"{_name(one)}: {words.failed(one.count)}") for one in options],
            "hovertemplate": "%{text}<extra></extra>",
        }  # fmt: skip

    held = [one for one in results.options if one.count.held]
    others = [one for one in results.options if not one.count.held]
    blue, red = INTENT_COLOURS["honest"], INTENT_COLOURS["malicious"]
    traces = [
        points("Did not hold", others, symbol="x", size=8, color=red, opacity=0.6),
        points("Held", held[1:], size=10, color=blue),
        points(
            "Cheapest that held", held[:1], symbol="star", size=18, color=blue, line={"color": INK}
        ),
    ]
    bar = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": RISK, "y1": RISK}
    layout = {
        "xaxis": {"title": {"text": "Cost of the job"}},
        "yaxis": {"title": {"text": _RISK}, "tickformat": ".0%", "range": [0, 1.03]},
        "shapes": [bar | {"line": {"color": MUTED, "dash": "dot", "width": 1.2}}],
        "hovermode": "closest",
        "showlegend": True,
    }
    return {"data": [trace for trace in traces if trace["x"]], "layout": layout}


def _verdict(results: PlanResults) -> list[Markup]:
    job, best = results.job, results.best
    threat = (
        f"{counted(results.accounts, 'hostile account')} of "
        f"{counted(round(job.workload), 'answer')} each"
    )
    if not results.options:
        return [sentence("Every run failed, so there is no verdict.")]
    if best is None:
        nearest = max(
            results.options, key=lambda one: min(one.accuracy, one.on_targets + results.leeway)
        )
        return [
            sentence(
                "<b>Nothing that was tried holds</b> against {}. Of {}, the nearest was {}, "
                "with {} on average, and {} on a ring's chosen tasks, but {}.",
                threat,
                counted(len(results.options), "set-up"),
                words.setup_name(nearest.setup),
                words.quality(job, nearest.accuracy),
                words.quality(job, nearest.on_targets),
                words.failed(nearest.count),
            ),
            sentence(
                "Ask for less, or keep hostile accounts out. More answers a task than your file "
                "holds could not be tried."
            ),
        ]
    setup = best.setup
    answers, checks = job.tasks * setup.redundancy, setup.gold + setup.audits
    return [
        sentence(
            "<b>The cheapest set-up that holds: {}, at a cost of {}.</b> It held against every "
            "attack by {}, with {} on average under the worst.",
            words.setup_name(setup),
            _money(best.cost),
            threat,
            words.quality(job, best.accuracy),
        ),
        sentence("{} {}", words.odds(results.counts.values()), words.explained(setup)),
        sentence(
            "The cost is that of {} at {} each{}.",
            counted(answers, "answer"),
            _money(results.price),
            f", and {counted(checks, 'checked task')} at {_money(results.check_price)} each"
            if checks
            else "",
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
    rows = [
        (
            _name(one),
            _money(one.cost),
            words.quality(results.job, one.accuracy),
            words.quality(results.job, one.on_targets),
            "Held" if one.count.held else f"Did not hold: {words.attack_name(one.attack).lower()}",
            words.failed(one.count),
            f"{one.count.failure_at_most:.1%}",
        )
        for one in results.options
    ]
    return pd.DataFrame(rows, columns=["Set-up", "Cost", *_SCORES, "Verdict", "Trials", _RISK])


def _name(option: Option) -> str:
    return words.capitalised(words.setup_name(option.setup))


def _money(amount: float) -> str:
    return f"{amount:,.2f}" if round(amount, 2) == amount or amount >= 1 else f"{amount:.3g}"
