"""A stress test's `report.html`."""

import math

import pandas as pd

from ..palette import INTENT_COLOURS
from ..report import charts, page
from ..report.page import Piece
from . import words
from .results import Limit, StressResults
from .stress_findings import stress_findings

_ROW_HEIGHT = 34
_UNSETTLED = " “Not settled” means that the trials stopped, as other attacks had ruled it out."


def stress_page(results: StressResults) -> str:
    job = results.job
    pieces = [
        page.findings(stress_findings(results)),
        words.next_steps(results.steps),
        _promotions(results),
        page.section(
            "What each set-up withstands",
            page.table(limits_table(results)),
            page.note(
                f"Numbers of hostile accounts, each with {job.workload:,.0f} {words.unit(job)}s. "
                "“Not at” is the smallest ring tried that won too often."
                + _UNSETTLED
                * (len(results.limits) < len(results.setups) * len(results.attacks))
            ),
            *(_chart(results, attack) for attack in results.attacks),
        ),
        words.glossary(job, results.attacks, (setup.method for setup in results.setups)),
    ]
    return page.page(f"Stress test of {job.name}", pieces, facts=words.facts(job))


def limits_table(results: StressResults) -> pd.DataFrame:
    cells = {(limit.setup, limit.attack): _cell(limit) for limit in results.limits}
    rows = [
        [
            words.capitalised(words.setup_name(setup)),
            *(cells.get((setup, attack), "Not settled") for attack in results.attacks),
        ]
        for setup in results.setups
    ]
    return pd.DataFrame(rows, columns=["Set-up", *map(words.attack_name, results.attacks)])


def limits_chart(results: StressResults, attack: str) -> charts.Spec:
    """The same numbers as the table's column."""
    names = {one: words.capitalised(words.setup_name(one)) for one in results.setups}
    limits = [one for one in results.limits if one.attack == attack]
    held = {names[one.setup]: one.held for one in limits if one.held is not None}
    broke = {names[one.setup]: one.broke for one in limits if one.broke is not None}
    traces = [
        {
            "type": "bar", "orientation": "h", "name": "Held", "x": list(held.values()),
            "y": list(map(charts.plain, held)), "width": 0.55, "texttemplate": "%{x:,}",
            "textposition": "inside", "textangle": 0,
            "marker": {"color": INTENT_COLOURS["honest"]},
        },
        {
            "mode": "markers", "name": "Did not hold", "x": list(broke.values()),
            "y": list(map(charts.plain, broke)), "cliponaxis": False,
            "marker": {"symbol": "x", "size": 10, "color": INTENT_COLOURS["malicious"]},
        },
    ]  # fmt: skip
    order = [charts.plain(name) for name in reversed(names.values())]
    layout = {
        "xaxis": {"title": {"text": "Hostile accounts"}, "rangemode": "tozero"},
        "yaxis": {"type": "category", "categoryarray": order, "ticklabelstandoff": 12},
        "hovermode": "closest",
        "showlegend": True,
    }
    return {"data": traces, "layout": layout}


def _chart(results: StressResults, attack: str) -> Piece:
    return page.chart(
        limits_chart(results, attack),
        words.attack_name(attack),
        f"A ring that {results.attacks[attack]}.",
        height=90 + _ROW_HEIGHT * len(results.setups),
    )


def _cell(limit: Limit) -> str:
    if limit.failed:
        return "A run crashed"
    count = f"({words.failed(limit.count)})"
    if limit.held is None:
        where = f"at {limit.broke:,}" if limit.broke else "even unattacked"
        return f"Did not hold {where} {count}"
    if limit.held == 0:
        return f"Held only unattacked {count}, not at {limit.broke:,}"
    beyond = ", the most tried" if limit.broke is None else f", not at {limit.broke:,}"
    return f"Held at {limit.held:,} {count}{beyond}"


def _promotions(results: StressResults) -> Piece:
    job = results.job

    def accounts(votes: int | None, each: float) -> str:
        return "" if votes is None else f"{math.ceil(votes / each):,}"

    columns = ["Votes", "Accounts of average workload", "Accounts as busy as the busiest"]
    columns.append("Place after one average account")
    rows = [
        (
            one.contestant,
            one.rank,
            "more than were tried" if one.votes is None else f"{one.votes:,}",
            accounts(one.votes, job.workload),
            accounts(one.votes, job.busiest),
            one.rank_with_one_account,
        )
        for one in results.promotions
    ]
    if not rows:
        return ""
    return page.section(
        "What first place costs",
        page.table(pd.DataFrame(rows, columns=["Contestant", "Place", *columns]), numeric=columns),
        page.note(
            "The added wins, over each of the others in turn, that put a contestant first in the "
            "standard ranking. A ring that is lucky in its pairs needs a few less. That ranking "
            "does not ask who voted, so one account could cast them all. The other rankings do, "
            "but they can be led by many accounts with a vote or two each."
        ),
    )
