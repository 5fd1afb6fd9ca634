"""What a stress test found, in plain words."""

import math

from markupsafe import Markup

from ..report.page import sentence
from ..wording import counted, listed, percent
from . import words
from .results import Limit, StressResults, weakest


def stress_findings(results: StressResults) -> list[Markup]:
    usual = results.of(results.setups[0])
    if any(limit.failed for limit in usual) or math.isnan(results.unattacked):
        name = words.method_name(usual[0].setup.method)
        return [sentence("Runs of the {} failed, so there is no verdict.", name)]
    crashed = dict.fromkeys(words.setup_name(one.setup) for one in results.limits if one.failed)
    return [
        *words.already_there(results.job),
        *_what_breaks(results, weakest(usual)),
        *_busier(results),
        *_one_account(results),
        _what_holds(results),
        *_where_it_ends(results),
        *_what_still_works(results),
        _meaning(results),
        *words.low_bar(
            results.job, results.unattacked - results.drop, "A smaller --drop is stricter."
        ),
        *words.doubts(results.job),
        *([sentence("Runs of {} failed, and are left out.", listed(crashed))] if crashed else []),
    ]


def _what_breaks(results: StressResults, limit: Limit) -> list[Markup]:
    job, method = results.job, words.method_name(limit.setup.method)
    workers = counted(job.workers, words.person(job))
    if limit.broke is None or results.at_breaking is None:
        text = "<b>No attack broke this job</b>, even with {} beside your {}, under the {}."
        return [sentence(text, counted(limit.held or 0, "hostile account"), workers, method)]
    accounts = counted(limit.broke, "hostile account")
    harm = f"{accounts} can break this job"
    if job.form == "votes":
        votes = counted(limit.broke * round(job.workload), "vote")
        place = f"from place {results.unattacked:.0f} to the top"
        harm = f"{accounts}, with {votes} in all, can move {results.contestant} {place}"
    below = f" It held against {limit.held:,}: {words.failed(limit.count)}." if limit.held else ""
    odds = words.failed(results.at_breaking)
    if results.mostly:
        size, count = results.mostly
        odds += f". With {size:,} accounts, most failed ({words.out_of(count)})"
    return [
        sentence("<b>{}</b> under the {}: {}.", harm, method, odds),
        sentence(
            "That is {} of all accounts, each as busy as the average of your {} ({}). The cheapest "
            "attack is a ring that {}.{}",
            percent(job.share(limit.broke)),
            workers,
            counted(round(job.workload), words.unit(job)),
            results.attacks[limit.attack],
            below,
        ),
    ]


def _busier(results: StressResults) -> list[Markup]:
    job, limit = results.job, weakest(results.busy)
    if any(one.failed for one in results.busy):
        return []
    busiest = f"your busiest {words.person(job)} ({counted(job.busiest, words.unit(job))})"
    if job.busiest * job.workers == job.answers:
        return [sentence("All were equally busy, so this also holds for {}.", busiest)]
    if limit.broke is None:
        held = counted(limit.held or 0, "account")
        return [sentence("It held against {} as busy as {}.", held, busiest)]
    accounts = counted(limit.broke, "account")
    return [sentence("<b>It takes {}</b> as busy as {}.", accounts, busiest)]


def _one_account(results: StressResults) -> list[Markup]:
    if not results.promotions:
        return []
    # The furthest climb that ends in first place, or else the furthest.
    best = max(
        results.promotions,
        key=lambda one: (one.rank_with_one_account == 1, one.rank - one.rank_with_one_account),
    )
    if best.rank_with_one_account >= best.rank:
        return []
    return [
        sentence(
            "<b>One account with {} can move {} from place {} to place {}</b>, if it gets to pick "
            "its pairs. The table “What first place costs” has other contestants.",
            counted(round(results.job.workload), "vote"),
            best.contestant,
            best.rank,
            best.rank_with_one_account,
        )
    ]


def _what_still_works(results: StressResults) -> list[Markup]:
    if results.job.form != "votes" or results.advice is None:
        return []
    single = "".join(
        f" {counted(one.broke, 'account')} with one vote each can still put it first."
        for one in results.single_votes
        if one.broke
    )
    return [
        sentence(
            "<b>That only keeps {} out of first place.</b> In those trials it came as high as "
            "place {}.{} A contestant nearer the top takes fewer accounts: test one with "
            "--contestant.",
            results.contestant,
            f"{results.advice.lowest:.0f}",
            single,
        )
    ]


def _what_holds(results: StressResults) -> Markup:
    job, advice = results.job, results.advice
    if advice is None:
        return sentence(
            "<b>Nothing that was tried holds</b> against every attack, so there is no set-up to "
            "recommend. The table shows where each gave way."
        )
    is_usual = advice.setup == results.setups[0]
    return sentence(
        "<b>{} {}.</b> It held against every attack by {} of average workload ({} of all). {} {}",
        "Nothing did clearly better than the" if is_usual else "What would hold:",
        words.setup_name(advice.setup),
        counted(advice.accounts, "hostile account"),
        percent(job.share(advice.accounts)),
        words.odds(advice.counts.values()),
        words.explained(advice.setup),
    )


def _where_it_ends(results: StressResults) -> list[Markup]:
    """The smallest ring that beat the advised set-up."""
    if results.advice is None or results.advice.setup == results.setups[0]:
        return []
    limit = weakest(results.of(results.advice.setup))
    if limit.broke is None:
        return [sentence("No larger ring was tried against it.")]
    text = "It did not hold against a ring of {} that {}."
    return [sentence(text, counted(limit.broke, "account"), results.attacks[limit.attack])]


def _meaning(results: StressResults) -> Markup:
    job = results.job
    targets = " For a ring that lies on chosen tasks, both figures are taken on those tasks alone."
    if job.form == "votes":
        failure, targets = f"{results.contestant} comes first", ""
    elif job.form == "ratings":
        failure = (
            f"the typical error is {results.drop * job.span:.3g} ({percent(results.drop)} of the "
            f"range) above the {(1 - results.unattacked) * job.span:.3g} that the plain average "
            "has without attackers"
        )
    else:
        failure = (
            f"the share of right labels is more than {results.drop * 100:g} points below the "
            f"{percent(results.unattacked)} that the vote gets without attackers"
        )
    return sentence("A trial fails if {}.{} {}", failure, targets, words.RULE)
