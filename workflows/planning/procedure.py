"""A plan from start to end, and its folder."""

from __future__ import annotations

import math
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ...analysis.advice.plan_page import plan_findings, plan_page
from ...analysis.advice.results import Option, PlanResults, Setup, Step
from ...analysis.sweep import load_sweep
from ...core import limits
from ...core.document import dump
from ...core.errors import InputError
from ...core.job import Job
from ...core.run_folder import REPORT, SCENARIO, write_atomically
from ...core.units import parse_share
from ...formats.options import ReadOptions, takes_read_options
from ...formats.reading import KnownLabels, Table, read
from ...formats.spreadsheet import to_csv
from ...inference.truth import DEFAULT_METHOD
from ...scenarios.recording import Progress
from ...scenarios.studies.execution import Execution
from ..origin import Origin
from ..stress_test import judge, steps
from ..stress_test.attacks import TARGETED
from ..stress_test.bars import Floor
from ..stress_test.folder import RUNS, Workplace, check_seeds, working_in
from ..stress_test.job import LabelJob
from ..stress_test.result import AdviceReport
from .search import Prices, candidates, cheapest, option_of

RESULTS = "plan.csv"
_FILES = (RESULTS, steps.GOLD)
LEEWAY = 0.1
"""How far below the wanted accuracy a ring's targets may fall. They are few, and so vary more."""

_METHODS = {
    "classes": ("majority_vote", DEFAULT_METHOD, "one_coin", "bcc"),
    "ratings": ("mean", "median", "crh"),
}
_COLUMNS = [
    *("redundancy", "gold", "audits", "method", "cost", "accuracy", "failure_at_most"),
    *("holds", "attack", "runs", "failures", "accuracy_targeted"),
]


@dataclass(frozen=True)
class Plan(AdviceReport):
    options: pd.DataFrame
    """The rows of `plan.csv`: each set-up that was tried, the cheapest that `holds` first."""


@takes_read_options
def plan(
    answers: Table | Job,
    out: str | PathLike[str] | None = None,
    truth: KnownLabels | None = None,
    *,
    accounts: int,
    accuracy: float | str,
    price: float = 0.05,
    check_price: float = 1.0,
    methods: Sequence[str] | None = None,
    seeds: int = 3,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | str | None = None,
    force: bool = False,
    progress: Progress | None = None,
    on_finding: Callable[[str], None] | None = None,
    **options: Any,
) -> Plan:
    """Find the cheapest redundancy, gold, audits and method that keep a job at `accuracy` against
    so many hostile `accounts`. With `out`, the report is saved in that folder.

    `price` is that of an answer, and `check_price` that of a gold or audited task. `on_finding` is
    told which costs have been ruled out, as the search goes on. The rest is as in `stress`.
    """
    execution, reading = Execution(jobs, scheduler, timeout), ReadOptions.of(**options)
    floor = _checked(accounts, accuracy, price, check_price)
    check_seeds(seeds)
    origin = Origin.of(answers, truth, reading)
    place = Workplace(out, origin, _FILES, force)
    whole = read(answers, reading, truth=truth)
    if whole.type == "pair":
        raise InputError(
            f"{whole.source} holds votes between pairs, which have no redundancy or gold to "
            "plan. For a leaderboard, use crowdproof stress."
        )
    job = LabelJob.of(whole, origin)
    facts = job.facts
    if accounts * facts.workload > limits.BATCH_ANSWERS:
        raise InputError(
            f"--accounts: {accounts:,} accounts of {facts.workload:,.0f} answers each are past the "
            f"limit of {limits.BATCH_ANSWERS:,} answers"
        )
    prices = Prices(price, check_price, facts.tasks)
    names = dict.fromkeys([*(methods or _METHODS[facts.form]), str(job.repertoire.guard)])
    setups = candidates(job, list(names), prices)

    told = [prices.of(setups[0])]

    def ruled_out(setup: Setup) -> None:
        if on_finding and (cost := prices.of(setup)) > 2 * told[-1]:
            told.append(cost)
            on_finding(f"Nothing that costs less than {cost:,.2f} is safe.")

    with working_in(place.folder, job, setups, _FILES, execution, force=force) as trials:
        referee = judge.Judge(trials, job.repertoire, Floor(floor, LEEWAY), seeds, facts.workload)
        found = judge.answer(cheapest(referee, setups, accounts, ruled_out), trials, progress)
    options_tried = (option_of(setup, runs, prices.of(setup)) for setup, runs in found.items())
    tried = sorted(options_tried, key=lambda option: (not option.count.held, option.cost))
    best = tried[0].setup if tried and tried[0].count.held else None
    counts = [runs.count for runs in found[best].values()] if best else []
    results = PlanResults(facts, tried, counts, accounts, floor, LEEWAY, price, check_price)

    def save(folder: Path, force: bool) -> Plan:
        place.copy_to(folder, job, force=force)
        filled = replace(results, steps=_next_steps(job, folder, best) if best else [])
        if best:
            scenario = job.scenario(folder, best, TARGETED, accounts) | {"sweep": {"seeds": 30}}
            write_atomically(folder / SCENARIO, dump(scenario))
            steps.write_gold(job, folder, best)
        write_atomically(folder / RESULTS, to_csv(result.options.round(6)))
        write_atomically(folder / REPORT, plan_page(filled))
        return replace(
            result, path=folder, runs=load_sweep(folder / RUNS), steps=list(filled.steps)
        )

    result = Plan(
        pd.DataFrame(map(_row, tried), columns=_COLUMNS),
        findings=[sentence.striptags() for sentence in plan_findings(results)],
        notes=list(facts.notes),
        runs=load_sweep(place.folder / RUNS),
        _save=save,
    )
    return result if out is None else save(place.folder, True)


def _next_steps(job: LabelJob, folder: Path, best: Setup) -> list[Step]:
    replay = ["crowdproof", "sweep", str(folder / SCENARIO), "--out", str(folder / "replay")]
    return [
        *steps.using(job, folder, best),
        Step("Simulate it in full, 30 times, with lies on chosen tasks", shlex.join(replay)),
    ]


def _checked(accounts: int, accuracy: float | str, price: float, check_price: float) -> float:
    if accounts < 0:
        raise InputError(f"--accounts must be 0 or more, not {accounts}")
    for flag, value in (("--price", price), ("--check-price", check_price)):
        if not 0 <= value < math.inf:
            raise InputError(f"{flag} must be a number from 0 up, not {value:g}")
    try:
        share = parse_share(accuracy)
    except InputError as error:
        raise InputError(f"--accuracy: {error}") from None
    if share == 0:
        raise InputError("--accuracy must be above 0, as in 0.9 or 90%")
    return share


def _row(option: Option) -> dict[str, Any]:
    return {
        **option.setup._asdict(),
        **option.count._asdict(),
        "cost": option.cost,
        "accuracy": option.accuracy,
        "accuracy_targeted": option.on_targets,
        "failure_at_most": option.count.failure_at_most,
        "holds": option.count.held,
        "attack": option.attack,
    }
