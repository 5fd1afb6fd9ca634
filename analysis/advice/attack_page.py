"""What a search for the worst attack found, in words and as `report.html`."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, NamedTuple

import pandas as pd
from markupsafe import Markup

from ...core.units import parse_duration
from ..chart import Axis, Chart, Series
from ..palette import INTENT_COLOURS, MUTED
from ..report import page
from ..report.page import sentence
from ..statistics import Estimate
from ..wording import counted, days, label_text, number, percent
from ..words import Words


class Worst(NamedTuple):
    """The worst attack that was found on one component."""

    component: str
    ring: dict[str, Any]
    """The population's keys, and its `start`."""
    estimate: Estimate
    unattacked: float
    is_clear: bool
    """Whether the harm is more than chance, when runs are paired by seed."""
    kind: str
    """The component's."""
    summary: str
    """The first paragraph of the strategy's docstring."""

    @property
    def title(self) -> str:
        return self.kind if self.kind == self.component else f"{self.component} ({self.kind})"


@dataclass(frozen=True)
class AttackResults:
    name: str
    words: Words
    metric: str
    accounts: int
    answers: int
    defences: list[Worst]
    """The best first."""
    trials: pd.DataFrame
    higher_is_worse: bool


def worst_finding(worst: Worst, words: Words, metric: str) -> Markup:
    name, ring = words.spoken(metric), counted(worst.ring["size"], "account")
    calm, mean, low, high = (
        words.number(metric, value) for value in (worst.unattacked, *worst.estimate[:3])
    )
    interval = f" (95% interval {low} to {high})" * (low != high)
    if calm and not worst.is_clear:
        text = (
            "<b>No attack that was found does clear harm to {}.</b> The worst takes {} from {} to "
            "{}{}."
        )
        return sentence(text, worst.title, name, calm, mean, interval)
    text = "<b>Against {}, a ring of {} takes {}{} to {}</b>{}. {}"
    before = calm and f" from {calm}"
    return sentence(text, worst.title, ring, name, before, mean, interval, _conduct(worst, words))


def verdict(defences: list[Worst], words: Words, metric: str) -> list[Markup]:
    """Nothing if there is only one defence."""
    if len(defences) == 1:
        return []
    best, second = defences[:2]
    own, other = best.estimate, second.estimate
    close = " The two are too close to tell apart." * (
        own.low <= other.high and other.low <= own.high
    )
    mine, theirs = (words.number(metric, one.mean) for one in (own, other))
    text = "<b>The best defence is {}.</b> The worst attack leaves {} at {}, against {} for {}.{}"
    return [sentence(text, best.title, words.spoken(metric), mine, theirs, second.title, close)]


def caveat(worst: Worst) -> Markup:
    text = (
        "Each figure is a mean over {} that the search never saw. A longer search may find worse."
    )
    return sentence(text, counted(worst.estimate.seeds, "seed"))


def attack_findings(results: AttackResults) -> list[Markup]:
    defences, words, metric = results.defences, results.words, results.metric
    each = [worst_finding(one, words, metric) for one in defences]
    return [*verdict(defences, words, metric), *each, caveat(defences[0])]


def _conduct(worst: Worst, words: Words) -> str:
    """What the ring does, for a reader who does not know the keys."""
    ring, start = worst.ring, parse_duration(worst.ring["start"])
    joins = f"joins after {days(start)}" if start else "is there from the start"
    answers = ring["size"] * ring["workload"] if "workload" in ring else ring["max_answers"]
    does = f": “{worst.summary}”" if worst.summary else "."
    text = (
        f"The ring {joins} and gives at most {counted(answers, 'answer')}. "
        f"Its strategy is {ring['strategy']['kind']}{does}"
    )
    if not ring["disguise"]:
        return text
    alike = ", the same ones for all its accounts" * ring["shared_disguise"]
    share = f"{percent(ring['disguise'])} of {words.plural(words.item)}"
    return f"{text} To hide, it answers {share} honestly{alike}."


def described(ring: dict[str, Any]) -> str:
    """A ring's settings, without the defaults, and without any path or item's text."""
    own = dict(ring["strategy"])
    kind = own.pop("kind")
    left_out = ("size", "strategy", "against", "solver")
    shown = {key: one for key, one in (own | ring).items() if one and key not in left_out}
    settings = ", ".join(f"{key} {_short(value)}" for key, value in shown.items())
    return f"{kind} ({settings})"


def _short(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(f"{key} {_short(inner)}" for key, inner in value.items())
    if isinstance(value, list):
        return f"({len(value):,} listed)"
    if isinstance(value, str) and PurePath(value).is_absolute():
        return PurePath(value).name
    return "on" if value is True else label_text(value)


def attack_page(results: AttackResults) -> str:
    rows = (
        {
            "Defence": one.component,
            "Without the ring": one.unattacked,
            "Worst case": one.estimate.mean,
            "95% interval": f"{number(one.estimate.low)} to {number(one.estimate.high)}",
        }
        for one in results.defences
    )
    return page.render(
        "attack.html",
        title=f"The worst attack on {results.name}",
        facts=[counted(results.accounts, "account"), counted(results.answers, "answer")],
        sentences=attack_findings(results),
        meaning=results.words.caption(results.metric),
        ranking=_ranking(results),
        defences=pd.DataFrame(rows),
        settings={one.component: described(one.ring) for one in results.defences},
        searches=[_search(results, one.component) for one in results.defences],
    )


def _ranking(results: AttackResults) -> Chart:
    names, calm = zip(*((one.component, one.unattacked) for one in results.defences), strict=True)
    means, low, high, _ = zip(*(one.estimate for one in results.defences), strict=True)
    red = INTENT_COLOURS["malicious"]
    series = [
        Series("Without the ring", names, calm, MUTED, mark="points"),
        Series("Worst case", names, means, red, mark="points", low=low, high=high),
    ]
    return Chart("", Axis(), Axis(results.words.axis(results.metric)), series, sideways=True)


def _search(results: AttackResults, component: str) -> Chart:
    own = results.trials[results.trials["component"] == component].dropna(subset="value")
    trial, values = own["trial"], own["value"]
    worst = values.cummax() if results.higher_is_worse else values.cummin()
    kinds = list(own["strategy"])
    series = [
        Series("Trial", trial, values, MUTED, mark="points", size=0.7, labels=kinds),
        Series("Worst so far", trial, worst, INTENT_COLOURS["malicious"]),
    ]
    return Chart(component, Axis("Trial"), Axis(results.words.axis(results.metric)), series)
