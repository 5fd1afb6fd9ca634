"""A stress test's `report.html`."""

import math

import pandas as pd

from ..chart import Axis, Chart, Series
from ..palette import INTENT_COLOURS, MUTED
from . import words
from .results import Limit, Setup, StressResults, weakest
from .stress_findings import stress_findings


def stress_page(results: StressResults) -> str:
    return words.render(
        "stress.html",
        results.job,
        results.steps,
        (setup.method for setup in results.setups),
        title=f"Stress test of {results.job.name}",
        sentences=stress_findings(results),
        chart=_chart(results),
        setups=pd.DataFrame(_row(results, one) for one in results.setups if results.of(one)),
        limits=pd.DataFrame(map(_limit_row, results.limits)),
        promotions=_promotions(results),
    )


def _safe(results: StressResults) -> dict[Setup, int]:
    """Only these have met the search."""
    advice, usual = results.advice, results.breaking
    found = {usual.setup: usual.safe} if usual else {}
    return found | ({advice.setup: advice.accounts} if advice else {})


def _row(results: StressResults, setup: Setup) -> dict[str, str]:
    limit, safe, score = weakest(results.of(setup)), _safe(results), results.unattacked.get(setup)
    end = "No ring that was tried" if limit.broke is None else f"{limit.broke:,}"
    return {
        "Set-up": words.title(setup),
        "Without attackers": "" if score is None else words.quality(results.job, score),
        "Safe against": f"{safe[setup]:,}" if setup in safe else "",
        "Gave way to": "A run crashed" if limit.failed else end,
        "Under": words.attack_name(limit.attack) if limit.broke else "",
    }


def _limit_row(limit: Limit) -> dict[str, object]:
    return {
        "Set-up": words.title(limit.setup),
        "Attack": words.attack_name(limit.attack),
        "Held against": ""
        if limit.held is None
        else f"{limit.held:,} ({words.failed(limit.count)})",
        "Gave way to": "" if limit.broke is None else f"{limit.broke:,}",
    }


def _chart(results: StressResults) -> Chart | None:
    """One measure for all set-ups, so that they can be compared."""
    ends = {one: weakest(results.of(one)).broke for one in results.setups if results.of(one)}
    advised = results.advice and results.advice.setup
    series = [
        Series(name, [*map(words.title, some)], [ends[one] for one in some], colour, mark="bars")
        for name, colour in (("Advised", INTENT_COLOURS["honest"]), ("Others", MUTED))
        if (some := [one for one in ends if ends[one] and (one == advised) == (name == "Advised")])
    ]
    note = (
        "The smallest ring that won too often; longer is safer. Set-ups that could not be advised "
        "had fewer trials, so a still smaller ring may beat them."
    )
    if not series or (advised and not ends[advised]):
        return None
    axis = Axis("Hostile accounts")
    return Chart("What it takes to break each", Axis(), axis, series, note, sideways=True)


def _promotions(results: StressResults) -> pd.DataFrame:
    def accounts(votes: int | None, each: float) -> str:
        return "" if votes is None else f"{math.ceil(votes / each):,}"

    return pd.DataFrame(
        {
            "Contestant": one.contestant,
            "Place": one.rank,
            "Votes": "more than were tried" if one.votes is None else f"{one.votes:,}",
            "Accounts of average workload": accounts(one.votes, results.job.workload),
            "Accounts as busy as the busiest": accounts(one.votes, results.job.busiest),
            "Place after one average account": one.rank_with_one_account,
        }
        for one in results.promotions
    )
