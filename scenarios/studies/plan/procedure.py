"""A plan from start to end, and its folder."""

import math
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ....analysis.advice.plan_page import plan_findings, plan_page
from ....analysis.advice.results import Option, PlanResults, Step
from ....analysis.sweep import Sweep, load_sweep
from ....core import limits
from ....core.document import dump
from ....core.errors import InputError
from ....core.run_folder import SCENARIO, write_atomically
from ....core.units import parse_share
from ....formats.spreadsheet import to_csv
from ....inference.truth import DEFAULT_METHOD
from ...recording import Progress
from ..stress import judge, steps
from ..stress.attacks import TARGETED
from ..stress.bars import Floor
from ..stress.folder import REPORT, RUNS, check_free, check_seeds, working_in
from ..stress.job import LabelJob
from ..stress.source import Source
from ..study import Execution
from .search import Prices, Search, candidates

RESULTS = "plan.csv"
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
class Plan:
    path: Path
    findings: list[str]
    """The report's opening, as plain text."""
    options: pd.DataFrame
    """The rows of `plan.csv`: each set-up that was tried, the cheapest that `holds` first."""
    notes: list[str]
    runs: Sweep
    commands: list[str]
    """What to run next."""


def plan(
    answers: str | Path,
    out: str | Path,
    truth: str | Path | None = None,
    *,
    accounts: int,
    accuracy: float | str,
    price: float = 0.05,
    check_price: float = 1.0,
    answer: str | Sequence[str] = (),
    task: str | None = None,
    worker: str | None = None,
    wide: bool = False,
    missing: str | Sequence[str] = (),
    type: str | None = None,
    range: tuple[float, float] | None = None,
    methods: Sequence[str] | None = None,
    seeds: int = 3,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | str | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> Plan:
    """Find the cheapest redundancy, gold, audits and method that keep a job at `accuracy` against
    so many hostile `accounts`, and write the report into the folder `out`.

    `price` is that of an answer, and `check_price` that of a gold or audited task. The rest is as
    in `stress`.
    """
    folder, execution = Path(out), Execution(jobs, scheduler, timeout)
    floor = _checked(accounts, accuracy, price, check_price)
    check_seeds(seeds)
    source = Source.of(
        answers, truth, type=type, answer=answer, task=task, worker=worker, wide=wide,
        missing=missing, range=range,
    )  # fmt: skip
    check_free(folder, source, [RESULTS], force=force)
    if source.contents.type == "pair":
        raise InputError(
            f"{source.answers} holds votes between pairs, which have no redundancy or gold to "
            "plan. For a leaderboard, use crowdproof stress."
        )
    job = LabelJob.read(source)
    facts, attacks = job.facts, job.repertoire.attacks
    if accounts * facts.workload > limits.BATCH_ANSWERS:
        raise InputError(
            f"--accounts: {accounts:,} accounts of {facts.workload:,.0f} answers each are past the "
            f"limit of {limits.BATCH_ANSWERS:,} answers"
        )
    prices = Prices(price, check_price, facts.tasks)
    names = dict.fromkeys([*(methods or _METHODS[facts.form]), str(job.repertoire.guard)])
    setups = candidates(job, list(names), prices)

    with working_in(folder, job, setups, [RESULTS], execution, force=force) as trials:
        referee = judge.Judge(trials, Floor(floor, LEEWAY), seeds, facts.workload)
        search = Search(referee, attacks, accounts, prices)
        judge.answer(search.run(setups), trials, progress)
    options, counts, next_steps = search.options(), {}, []
    if options and options[0].count.held:
        best = options[0].setup
        counts = {attack.name: runs.count for attack, runs in search.found[best].items()}
        scenario = job.scenario(folder, best, TARGETED, accounts) | {"sweep": {"seeds": 30}}
        write_atomically(folder / SCENARIO, dump(scenario))
        replay = ["crowdproof", "sweep", str(folder / SCENARIO), "--out", str(folder / "replay")]
        next_steps = [
            *steps.using(job, folder, best),
            Step("Simulate it in full, 30 times, with lies on chosen tasks", shlex.join(replay)),
        ]
    descriptions = {attack.name: attack.description for attack in attacks}
    results = PlanResults(
        facts,
        descriptions,
        options,
        counts,
        accounts,
        floor,
        LEEWAY,
        price,
        check_price,
        next_steps,
    )
    table = pd.DataFrame(map(_row, options), columns=_COLUMNS)
    write_atomically(folder / RESULTS, to_csv(table.round(6)))
    write_atomically(folder / REPORT, plan_page(results))
    return Plan(
        folder,
        [sentence.striptags() for sentence in plan_findings(results)],
        table,
        list(facts.notes),
        load_sweep(folder / RUNS),
        [step.command for step in next_steps],
    )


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
