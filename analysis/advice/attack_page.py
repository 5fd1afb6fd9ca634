"""What a search for the worst attack found, in words and as `report.html`."""

import math
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, NamedTuple

import pandas as pd
from markupsafe import Markup

from ..chart import Axis, Chart, Series
from ..palette import INTENT_COLOURS, MUTED
from ..report import page
from ..report.page import sentence
from ..statistics import Estimate
from ..wording import counted, label_text, number


class Worst(NamedTuple):
    """The worst attack that was found on one component."""

    component: str
    ring: dict[str, Any]
    """The population's keys, and its `start`."""
    estimate: Estimate
    unattacked: float


@dataclass(frozen=True)
class AttackResults:
    name: str
    metric: str
    accounts: int
    answers: int
    defences: list[Worst]
    """The best first."""
    trials: pd.DataFrame
    higher_is_worse: bool


def worst_finding(worst: Worst, metric: str) -> Markup:
    mean, low, high, _ = worst.estimate
    before = "" if math.isnan(worst.unattacked) else f" from {number(worst.unattacked)}"
    return sentence(
        "<b>The worst attack found on {} takes its {}{} to {}</b> (95% interval {} to {}). It "
        "uses {} with {}.",
        *(worst.component, metric, before, number(mean), number(low), number(high)),
        counted(worst.ring["size"], "account"),
        described(worst.ring),
    )


def attack_findings(results: AttackResults) -> list[Markup]:
    best, *others = results.defences
    found = [worst_finding(one, results.metric) for one in results.defences]
    if others:
        own, next_best = best.estimate, others[0].estimate
        overlap = own.low <= next_best.high and next_best.low <= own.high
        doubt = f" Its interval overlaps that of {others[0].component}." * overlap
        found.append(sentence("<b>The best defence is {}.</b>{}", best.component, doubt))
    text = (
        "Each figure is a mean over {} that the search never saw. A longer search may find worse."
    )
    return [*found, sentence(text, counted(best.estimate.seeds, "seed"))]


def described(ring: dict[str, Any]) -> str:
    """A ring's settings, without the defaults, and without any path or item's text."""
    own = dict(ring["strategy"])
    kind = own.pop("kind")
    left_out = ("size", "strategy", "against", "solver")
    shown = {key: one for key, one in (own | ring).items() if one and key not in left_out}
    settings = ", ".join(f"{key} {_short(value)}" for key, value in shown.items())
    return f"the strategy {kind} ({settings})"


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
            "Accounts": one.ring["size"],
            "Attack": described(one.ring),
        }
        for one in results.defences
    )
    return page.render(
        "attack.html",
        title=f"The worst attack on {results.name}",
        facts=[counted(results.accounts, "account"), counted(results.answers, "answer")],
        sentences=attack_findings(results),
        ranking=_ranking(results),
        defences=pd.DataFrame(rows),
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
    return Chart("", Axis(), Axis(results.metric), series, sideways=True)


def _search(results: AttackResults, component: str) -> Chart:
    own = results.trials[results.trials["component"] == component].dropna(subset="value")
    trial, values = own["trial"], own["value"]
    worst = values.cummax() if results.higher_is_worse else values.cummin()
    kinds = list(own["strategy"])
    series = [
        Series("Trial", trial, values, MUTED, mark="points", size=0.7, labels=kinds),
        Series("Worst so far", trial, worst, INTENT_COLOURS["malicious"]),
    ]
    return Chart(component, Axis("Trial"), Axis(results.metric), series)
