"""The page of `inspect`, from the contents of its other files."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..palette import INTENT_COLOURS
from ..wording import counted, listed, percent
from . import page
from .charts import Spec, plain, values

Facts = Mapping[str, Any]

NOT_PROOF = (
    "Suspicion is not proof. Honest people who share a background, or read the instructions in the "
    "same way, can look like a ring. Check the answers before you reject or block anyone."
)

_POINTS = 3_000
_SIGNS = {
    "paster": "pasting from a language model",
    "rigger": "slanted voting",
    "copy": "being a copy of another account",
    "guesser": "guessing",
    "speeder": "working too fast",
}
_NOT_CHECKED = {
    "speeder": "speed, as the file has no work times",
    "paster": "pasting from a language model, which needs --models",
}


def findings(facts: Facts) -> list[str]:
    """What was found, in plain sentences."""
    said = [_about_bloc(bloc, facts) for bloc in facts["blocs"]] or [
        "No ring was found: no group of accounts answers together against the rest."
    ]
    flagged = [
        f"{counted(count, 'worker')} of {_SIGNS[name]}"
        for name, count in facts["suspects"].items()
        if count
    ]
    checked = [words for name, words in _SIGNS.items() if name in facts["suspects"]]
    said.append(
        f"It suspects {listed(flagged)}."
        if flagged
        else f"Nobody is suspected of {' or of '.join(checked)}."
    )
    if skipped := [why for name, why in _NOT_CHECKED.items() if name not in facts["suspects"]]:
        said[-1] += f" Not checked: {'; '.join(skipped)}."
    return [*said, _about_alpha(facts["alpha"], has_ring=facts["ring"])]


def inspection_page(
    name: str,
    facts: Facts,
    workers: pd.DataFrame,
    check_next: pd.DataFrame,
    disputes: pd.DataFrame,
    *,
    command: str,
) -> str:
    """`command` inspects the file again, once the tasks have been checked."""
    suspects = workers[workers["reasons"] != ""]
    reasons = suspects.assign(
        bloc=suspects["bloc"].astype(object), reasons=suspects["reasons"].str.split("; ")
    ).explode("reasons")
    sides = disputes.rename(columns={"bloc_says": "the bloc says", "others_say": "the others say"})
    to_check = (
        check_next.merge(sides.drop_duplicates("task"), how="left", on="task")
        if len(sides)
        else check_next
    )
    purpose = (
        "Their true answers would best show which side is honest."
        if facts["ring"]
        else "The answers leave these the most open."
    )
    pieces = [
        page.findings(findings(facts)),
        page.warning(NOT_PROOF),
        page.section(
            "Tasks to check next",
            *(
                [
                    page.note(
                        f"{purpose} Have someone you trust answer them, without seeing this table. "
                        "Save the answers with the columns task and truth, and inspect again:"
                    ),
                    page.listing(command),
                    page.table(
                        to_check.drop(columns="bloc", errors="ignore").astype(object).fillna("")
                    ),
                ]
                if len(check_next)
                else []
            ),
        ),
        page.section(
            "Workers",
            page.chart(_scatter(workers), "Suspicion and workload", _caption(len(workers))),
            page.folded(
                f"{counted(len(suspects), 'suspect')}, and why. workers.csv has every worker.",
                page.table(reasons[["worker", "suspicion", "answers", "reasons"]]),
            )
            if len(suspects) > 40
            else page.table(reasons[["worker", "suspicion", "answers", "reasons"]]),
        ),
        page.section(
            "Disputed tasks",
            page.folded(
                f"{counted(disputes['task'].nunique(), 'task')}, the clearest first. "
                "disputes.csv has them all.",
                page.table(sides),
            ),
        ),
        page.section("Notes", *map(page.note, facts["notes"])),
    ]
    sizes = [counted(facts[f"{noun}s"], noun) for noun in ("answer", "task", "worker")]
    return page.page(f"Inspection of {name}", pieces, facts=sizes)


def _about_bloc(bloc: Facts, facts: Facts) -> str:
    name = "A ring" if len(facts["blocs"]) == 1 else f"Bloc {bloc['bloc']}"
    found = (
        f"{name} of {counted(bloc['accounts'], 'account')} was found. They gave "
        f"{percent(bloc['answers'] / facts['answers'])} of the answers, and {bloc['habit']}."
    )
    if bloc["sure"]:
        return f"{found} The evidence is that they, and not the others, are the dishonest side."
    return (
        f"{found} The file cannot tell which side is honest: these accounts are only the likelier "
        "suspects. Check the tasks in check_next.csv to settle it."
    )


def _about_alpha(alpha: float | None, *, has_ring: bool) -> str:
    if alpha is None:
        return "Agreement cannot be measured: no task has two answers, or all answers are the same."
    ring = " A ring's own agreement counts in this." if has_ring else ""
    return (
        f"Agreement between workers (Krippendorff's alpha) is {alpha:.2f}, where 1 is perfect and "
        f"0 is chance. Low agreement alone is no sign of fraud.{ring}"
    )


def _caption(count: int) -> str:
    shown = f" Shown: the {_POINTS:,} most suspect." if count > _POINTS else ""
    return f"Each dot is a worker. Suspicion ranks workers, and is not a probability.{shown}"


def _scatter(workers: pd.DataFrame) -> Spec:
    workers = workers.head(_POINTS)
    in_bloc, is_suspect = workers["bloc"].notna(), workers["reasons"] != ""
    groups = [
        ("Not a suspect", "honest", "circle", ~is_suspect),
        ("Suspect", "careless", "square", is_suspect & ~in_bloc),
        ("In a bloc", "malicious", "diamond", in_bloc),
    ]
    traces = [
        {
            "type": "scatter", "mode": "markers", "name": name,
            "x": values(workers["answers"][rows]), "y": values(workers["suspicion"][rows]),
            "text": [plain(worker) for worker in workers["worker"][rows]],
            "hovertemplate": "%{text}: %{y:.2f}<extra></extra>",
            "marker": {"color": INTENT_COLOURS[intent], "symbol": symbol, "opacity": 0.7},
        }
        for name, intent, symbol, rows in groups
        if rows.any()
    ]  # fmt: skip
    layout = {
        "xaxis": {"title": {"text": "Answers given"}, "rangemode": "tozero"},
        "yaxis": {"title": {"text": "Suspicion"}, "range": [-0.05, 1.05]},
        "hovermode": "closest",
        "showlegend": True,
    }
    return {"data": traces, "layout": layout}
