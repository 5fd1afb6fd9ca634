"""The page of `inspect`, from the contents of its other files."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ...core.words import some_of
from ..chart import Axis, Chart, Series
from ..palette import INTENT_COLOURS
from ..wording import counted, percent
from . import page

Facts = Mapping[str, Any]

NOT_PROOF = (
    "Suspicion is not proof. Honest people who share a background, or read the instructions in the "
    "same way, can look like a ring. Check the answers before you reject or block anyone."
)

_POINTS = 3_000
_NOT_CHECKED = {
    "guessing": "guessing, because these answers seem to be opinions",
    "gold": "accuracy, which needs --gold",
    "speed": "speed, which needs work times",
    "change": "change over time, which needs times, and tasks that were dealt out",
    "pasting": "pasting from a language model, which needs --models",
}


def findings(facts: Facts, workers: pd.DataFrame) -> list[str]:
    """What was found, in plain sentences. The first says who is named, and what they changed."""
    named = workers["worker"][workers["reasons"] != ""].astype(str).tolist()
    opening = "No account is named."
    if named:
        changed = counted(facts["changed"], "rank" if facts["type"] == "pair" else "label")
        opening = f"It names {counted(len(named), 'account')}: {some_of(named)}. Without them, "
        opening += f"{changed} would be different."
    return [opening, *_about_rings(facts), *map(_about_camp, facts["camps"])]


def background(facts: Facts) -> list[str]:
    """The agreement between workers, and what could not be checked."""
    said = ["Agreement cannot be measured: no task has two answers, or all answers are the same."]
    if facts["alpha"] is not None:
        low, high = facts["alpha_interval"]
        said = [
            f"Agreement between workers (Krippendorff's alpha) is {facts['alpha']:.2f}, with a 95% "
            f"interval of {low:.2f} to {high:.2f}. Perfect agreement is 1 and chance is 0. Low "
            "agreement alone is no sign of fraud."
        ]
    skipped = [why for name, why in _NOT_CHECKED.items() if name not in facts["suspects"]]
    return said + [f"Not checked: {'; '.join(skipped)}."] * bool(skipped)


def inspection_page(
    name: str, facts: Facts, tables: Mapping[str, pd.DataFrame], *, command: str
) -> str:
    """`command` inspects the file again, once the tasks have been checked."""
    workers = tables["workers"]
    sides = {"bloc": "ring", "bloc_says": "the ring says", "others_say": "the others say"}
    return page.render(
        "inspection.html",
        title=f"Inspection of {name}",
        facts=[counted(facts[f"{noun}s"], noun) for noun in ("answer", "task", "worker")],
        findings=findings(facts, workers),
        not_proof=NOT_PROOF,
        named=workers.loc[workers["reasons"] != "", ["worker", "answers", "reasons"]],
        changed=tables["changed"]
        .astype(object)
        .fillna("none")
        .rename(columns={"label_without": "without the named accounts"}),
        check_next=tables["check_next"],
        disputes=tables["disputes"].rename(columns=sides),
        command=command,
        has_ring=facts["ring"],
        is_settled=facts["ring"] and facts["sure"],
        chart=_scatter(workers),
        notes=[*background(facts), *facts["notes"]],
    )


def _about_rings(facts: Facts) -> list[str]:
    rings = pd.DataFrame(facts["blocs"])
    if rings.empty:
        size = facts["could_miss"]
        missed = "any size" if size >= facts["workers"] else f"up to {counted(size, 'account')}"
        return [
            f"No ring was found. One of {missed} could have been missed if it lied on a fifth of "
            f"its tasks, and so could any whose accounts share fewer than "
            f"{counted(facts['least_lies'], 'wrong answer')}."
        ]
    said = []
    for habit, alike in rings.groupby("habit", sort=False):
        accounts = counted(alike["accounts"].sum(), "account")
        found = f"A ring of {accounts} was"
        if len(alike) > 1:
            found = f"{len(alike):,} rings, with {accounts} in all, were"
        disputes = f", on {counted(total, 'task')}" if (total := alike["disputes"].sum()) else ""
        share = percent(alike["answers"].sum() / facts["answers"])
        said.append(f"{found} found. They gave {share} of the answers, and {habit}{disputes}.")
    if facts["sure"]:
        return [
            *said,
            "The known labels show that they, and not the others, are the dishonest side.",
        ]
    if not rings["disputes"].any():
        return said
    return [
        *said,
        "The file cannot tell which side is honest: these accounts are only the likelier suspects. "
        "Check the tasks in check_next.csv to settle it.",
    ]


def _about_camp(camp: Facts) -> str:
    return (
        f"A camp of {counted(camp['accounts'], 'account')} differs from the rest on "
        f"{counted(camp['disputes'], 'task')}. It looks like a shared opinion, or another reading "
        "of the instructions, so nobody is named for it. A very noisy ring would look the same."
    )


def _scatter(workers: pd.DataFrame) -> Chart:
    note = "Each dot is a worker. Suspicion ranks workers, and is not a probability."
    note += f" Shown are the {_POINTS:,} most suspect." * (len(workers) > _POINTS)
    workers = workers.head(_POINTS)
    in_ring, is_named = workers["bloc"].notna(), workers["reasons"] != ""
    groups: dict[str, tuple[str, Any, pd.DataFrame]] = {
        "Not named": ("honest", "circle", workers[~is_named]),
        "Named alone": ("careless", "square", workers[is_named & ~in_ring]),
        "In a ring": ("malicious", "diamond", workers[in_ring]),
    }
    series = [
        Series(
            name, some["answers"], some["suspicion"], INTENT_COLOURS[intent], mark="points",
            symbol=symbol, labels=some["worker"].astype(str).tolist(),
        )
        for name, (intent, symbol, some) in groups.items()
        if len(some)
    ]  # fmt: skip
    suspicion = Axis("Suspicion", limits=(0, 1), rule=0.5)
    return Chart("Suspicion and workload", Axis("Answers given"), suspicion, series, note)
