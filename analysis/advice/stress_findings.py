"""What a stress test found, in plain words: what is safe, what is not, what to do, and the rest."""

from markupsafe import Markup

from ..report.page import sentence
from ..wording import counted, listed, percent
from . import words
from .results import Breaking, StressResults, weakest

_CLEARLY_BETTER = 0.02


def stress_findings(results: StressResults) -> list[Markup]:
    if results.breaking is None:
        return opening(results)
    crashed = dict.fromkeys(words.setup_name(one.setup) for one in results.limits if one.failed)
    return [
        *opening(results),
        what_to_do(results),
        *words.already_there(results.job),
        *_about_the_advice(results),
        *_free_gain(results),
        *_busier(results),
        *_one_account(results),
        _meaning(results),
        *words.low_bar(
            results.job, results.baseline - results.drop, "A smaller --drop is stricter."
        ),
        *words.doubts(results.job),
        *([sentence("Runs of {} failed, and are left out.", listed(crashed))] if crashed else []),
    ]


def opening(results: StressResults) -> list[Markup]:
    """What is safe and what is not, under the usual method."""
    job, breaking = results.job, results.breaking
    if breaking is None:
        return [sentence("Runs of the usual method failed, so there is no verdict.")]
    safe = f"against {counted(breaking.safe, 'hostile account')}"
    first = sentence(
        "<b>The {} is safe {}</b>, taking each to be as busy as your average {} ({}).",
        words.method_name(breaking.setup.method),
        safe if breaking.safe else "only without hostile accounts",
        words.person(job),
        counted(round(job.workload), words.unit(job)),
    )
    if breaking.broke is None:
        return [first, sentence("No ring that was tried could break it.")]
    doubt = f"From {breaking.broke:,} ({percent(job.share(breaking.broke))} of all accounts)"
    mostly = f"we cannot show that it is, and {breaking.mostly or 0:,} usually win"
    if breaking.mostly in (None, breaking.broke):
        mostly = "they usually win" if breaking.mostly else "we cannot show that it is"
    return [first, sentence("<b>{} {}</b>: {}.", doubt, mostly, _harm(results, breaking))]


def _harm(results: StressResults, breaking: Breaking) -> str:
    job = results.job
    if job.form == "votes":
        return (
            f"such a ring can move {results.contestant} from place {results.baseline:.0f} to first"
        )
    if breaking.overall is None:
        return "such a ring can spoil the job as a whole"
    before, after = (words.quality(job, one) for one in (results.baseline, breaking.overall))
    return (
        "such a ring can spoil the tasks that it has chosen, a fifth of all, while the job as a "
        f"whole goes from {before} to {after}"
    )


def what_to_do(results: StressResults) -> Markup:
    advice = results.advice
    if advice is None:
        return sentence(
            "<b>Keep hostile accounts out</b>, as nothing that was tried is safe from one."
        )
    name = words.setup_name(advice.setup)
    if advice.setup == results.setups[0]:
        return sentence("<b>Keep the {}</b>, as nothing that was tried is clearly safer.", name)
    accounts = counted(advice.accounts, "hostile account")
    return sentence("<b>Switch to {}</b>, which is safe against {}.", name, accounts)


def _about_the_advice(results: StressResults) -> list[Markup]:
    job, advice = results.job, results.advice
    if advice is None:
        return []
    limit = weakest(results.of(advice.setup))
    end = "No larger ring was tried."
    if limit.broke:
        ring = words.attack_does(limit.attack)
        end = f"It gave way to {counted(limit.broke, 'account')}, in a ring that {ring}."
    found = [sentence("{} {} {}", words.explained(advice.setup), words.odds(advice.counts), end)]
    if job.form != "votes":
        return found
    single = "".join(
        f" {counted(one.broke, 'account')} with one vote each can still put it first."
        for one in results.single_votes
        if one.broke
    )
    text = (
        "<b>That only keeps {} out of first place.</b> In those trials it came as high as place "
        "{}.{} A contestant nearer the top takes fewer accounts: test one with --contestant."
    )
    return [*found, sentence(text, results.contestant, f"{advice.lowest:.0f}", single)]


def _free_gain(results: StressResults) -> list[Markup]:
    job, scores = results.job, results.unattacked
    best = max((one for one in scores if not (one.gold or one.audits)), key=scores.__getitem__)
    if job.form == "votes" or job.inferred or scores[best] < results.baseline + _CLEARLY_BETTER:
        return []
    return [
        sentence(
            "<b>Without attackers, the {} lifts this job from {} to {}</b>, at no cost "
            "(<code>--method {}</code>).",
            words.method_name(best.method),
            words.quality(job, results.baseline),
            words.quality(job, scores[best]),
            words.without_folder(best.method),
        )
    ]


def _busier(results: StressResults) -> list[Markup]:
    job, limit = results.job, weakest(results.busy)
    if limit.failed or limit.broke is None or job.busiest * job.workers == job.answers:
        return []
    return [
        sentence(
            "If they are as busy as your busiest {} ({}), {} can break the {}.",
            words.person(job),
            counted(job.busiest, words.unit(job)),
            counted(limit.broke, "account"),
            words.method_name(limit.setup.method),
        )
    ]


def _one_account(results: StressResults) -> list[Markup]:
    # The furthest climb that ends in first place, or else the furthest.
    best = max(
        results.promotions,
        key=lambda one: (one.rank_with_one_account == 1, one.rank - one.rank_with_one_account),
        default=None,
    )
    if best is None or best.rank_with_one_account >= best.rank:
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


def _meaning(results: StressResults) -> Markup:
    job = results.job
    targets = " For a ring that lies on chosen tasks, both figures are taken on those tasks alone."
    if job.form == "votes":
        failure, targets = f"{results.contestant} comes first", ""
    elif job.form == "ratings":
        failure = (
            f"the typical error is {results.drop * job.span:.3g} ({percent(results.drop)} of the "
            f"range) above the {(1 - results.baseline) * job.span:.3g} that the plain average "
            "has without attackers"
        )
    else:
        failure = (
            f"the share of right labels is more than {results.drop * 100:g} points below the "
            f"{percent(results.baseline)} that the vote gets without attackers"
        )
    return sentence("A trial fails if {}.{} {}", failure, targets, words.RULE)
