"""A stress test from start to end, and its folder."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from markupsafe import Markup

from ...analysis.advice.results import Advice, Limit, Setup, Step, StressResults
from ...analysis.advice.stress_findings import opening, stress_findings, what_to_do
from ...analysis.advice.stress_page import stress_page
from ...analysis.sweep import load_sweep
from ...core.document import dump
from ...core.errors import InputError
from ...core.job import Job
from ...core.run_folder import REPORT, SCENARIO, write_atomically
from ...core.units import parse_share
from ...formats.options import ReadOptions, takes_read_options
from ...formats.reading import KnownLabels, Table, read
from ...scenarios.recording import Progress
from ...scenarios.studies.execution import Execution
from ..origin import Origin
from . import judge, steps
from .attacks import TARGETED
from .bars import Drop, Top
from .fitted_file import HEADER, compare_fit, fitted_scenario
from .folder import RUNS, Workplace, check_seeds, working_in
from .job import LabelJob, RealJob
from .judge import Judge, Steps
from .leaderboard import VoteJob
from .result import AdviceReport
from .search import LARGEST_RING, Limits
from .trials import CrashedError, Trial, Trials

RESULTS = "stress.json"
_FILES = (RESULTS, steps.GOLD)


@dataclass(frozen=True)
class StressTest(AdviceReport):
    limits: pd.DataFrame
    """A row for each `method`, `gold`, `audits` and `attack`: the most accounts that it `held`,
    in so many `runs` with so many `failures`; the fewest that `broke` it, and their `disguise`."""
    fit: pd.DataFrame
    """Each `method`'s accuracy without attackers: on the `real` answers, and `simulated` by the
    fitted scenario, which only classes have."""
    recommendation: dict[str, Any] | None
    """The `method`, `gold` and `audits` that held against every attack by so many `accounts`,
    with a failure rate of `failure_at_most`. `None` if nothing held."""


@takes_read_options
def stress(
    answers: Table | Job,
    out: str | PathLike[str] | None = None,
    truth: KnownLabels | None = None,
    *,
    contestant: str | None = None,
    methods: Sequence[str] | None = None,
    drop: float | str = 0.1,
    seeds: int = 3,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | str | None = None,
    force: bool = False,
    progress: Progress | None = None,
    on_finding: Callable[[str], None] | None = None,
    **options: Any,
) -> StressTest:
    """Attack real answers or votes. With `out`, the report is saved in that folder.

    A trial fails when its accuracy is `drop` below the plain vote's or mean's without attackers, or
    when `contestant` reaches the top of a leaderboard. `methods` are tried in place of the usual
    ones. Each ring size gets `seeds` trials at first, and the final check at least 29. `on_finding`
    is given each finding as soon as it is known. The answers are read as in `aggregate`, and the
    rest is as in `sweep`.
    """
    execution, reading = Execution(jobs, scheduler, timeout), ReadOptions.of(**options)
    margin = _checked_drop(drop)
    check_seeds(seeds)
    origin = Origin.of(answers, truth, reading)
    place = Workplace(out, origin, _FILES, force)
    job = _prepared(read(answers, reading, truth=truth), origin, contestant, margin)
    named = list(dict.fromkeys(map(Setup, [job.repertoire.usual.method, *(methods or ())])))
    plain = named if methods else [*map(Setup, job.repertoire.methods)]
    known = len(job.recording.scorable) if isinstance(job, LabelJob) else 0
    setups = list(dict.fromkeys([*plain, *job.repertoire.guarded(known)]))
    told: list[str] = []

    def tell(findings: Sequence[Markup]) -> None:
        for finding in findings[len(told) :]:
            told.append(finding.striptags())
            if on_finding:
                on_finding(told[-1])

    with working_in(place.folder, job, setups, _FILES, execution, force=force) as trials:
        test = _Test(job, trials, margin, seeds)
        results = judge.answer(test.results(setups, named, tell), trials, progress)
        tell(stress_findings(results))

    def save(folder: Path, force: bool) -> StressTest:
        place.copy_to(folder, job, force=force)
        filled = replace(results, steps=test.next_steps(folder, results))
        saved = replace(
            result, path=folder, runs=load_sweep(folder / RUNS), steps=list(filled.steps)
        )
        if results.advice:
            steps.write_gold(job, folder, results.advice.setup)
        write_atomically(folder / SCENARIO, test.scenario(folder, results.advice))
        write_atomically(folder / RESULTS, _as_json(saved, filled))
        write_atomically(folder / REPORT, stress_page(filled))
        return saved

    result = StressTest(
        _frame(results.limits),
        test.fit(),
        _recommendation(results.advice),
        findings=told,
        notes=list(job.facts.notes),
        runs=load_sweep(place.folder / RUNS),
        _save=save,
    )
    return result if out is None else save(place.folder, True)


class _Test:
    def __init__(self, job: RealJob, trials: Trials, drop: float, seeds: int) -> None:
        self.job, self.trials, self.drop, self.seeds = job, trials, drop, seeds
        self.unattacked: dict[Setup, float] = {}

    def results(
        self,
        setups: Sequence[Setup],
        named: Sequence[Setup],
        tell: Callable[[Sequence[Markup]], None],
    ) -> Steps[StressResults]:
        """The `named` set-ups get a limit for each attack. The first is the usual one."""
        job, facts, usual = self.job, self.job.facts, setups[0]
        attacks, is_board = job.repertoire.attacks, isinstance(job, VoteJob)
        calm = [Trial(setup, None, 0.0, 0, 0.0, 1) for setup in setups]
        yield calm
        for trial in calm:
            with suppress(CrashedError):
                self.unattacked[trial.setup] = self.trials.scores(trial)[attacks[0].metric]
        average, busy = self._limits(facts.workload), self._limits(facts.busiest)
        yield from average.by_attack([usual], attacks)
        yield from average.settle(usual)
        breaking = yield from average.breaking(usual)
        contestant = job.contestant if isinstance(job, VoteJob) else ""
        results = StressResults(facts, breaking, self.unattacked, self.drop, contestant)
        tell(opening(results))

        yield from average.by_attack(named[1:], attacks)
        advice = yield from average.advise(setups)
        results = replace(results, advice=advice, limits=average.limits(setups))
        tell([*opening(results), what_to_do(results)] if breaking else [])

        yield from busy.by_attack([usual], [*attacks, busy.judge.likeliest])
        # A ranking that judges accounts has nothing to go by if each votes once.
        single = self._limits(1, facts.answers // LARGEST_RING + 1)
        boards = [advice.setup] if is_board and advice else []
        yield from single.by_attack(boards, attacks[:1])
        promotions = job.promotions() if isinstance(job, VoteJob) else ()
        return replace(
            results,
            busy=busy.limits([usual]),
            single_votes=single.limits(boards),
            promotions=promotions,
        )

    def _limits(self, workload: float, workers: int | None = None) -> Limits:
        job = self.job
        bar = Top() if isinstance(job, VoteJob) else Drop(job.repertoire.usual, self.drop)
        referee = Judge(self.trials, job.repertoire, bar, self.seeds, workload)
        return Limits(referee, workers or job.facts.workers)

    def next_steps(self, folder: Path, results: StressResults) -> list[Step]:
        job, advice = self.job, results.advice
        found = steps.using(job, folder, advice.setup) if advice else []
        if isinstance(job, LabelJob) and results.breaking:
            accounts = advice.accounts if advice else 1
            found.append(steps.planning(job, folder, accounts, results.baseline - self.drop))
        return found

    def fit(self) -> pd.DataFrame:
        real = {one.method: score for one, score in self.unattacked.items() if not one.gold}
        simulated = compare_fit(self._fitted, list(real)) if self._fitted else math.nan
        return pd.DataFrame({"method": list(real), "real": real.values(), "simulated": simulated})

    def scenario(self, folder: Path, advice: Advice | None) -> str:
        if self._fitted:
            return HEADER + dump(self._fitted)
        job = self.job
        setup, accounts = (advice.setup, advice.accounts) if advice else (job.repertoire.usual, 1)
        attack = job.repertoire.attacks[0] if isinstance(job, VoteJob) else TARGETED
        return dump(job.scenario(folder, setup, attack, accounts))

    @cached_property
    def _fitted(self) -> dict[str, Any] | None:
        job = self.job
        if isinstance(job, LabelJob) and job.facts.form == "classes":
            return fitted_scenario(job)
        return None


def _prepared(job: Job, origin: Origin, contestant: str | None, drop: float) -> RealJob:
    if job.type == "pair":
        if drop != 0.1:
            raise InputError("--drop is for labels. A leaderboard breaks when its first place does")
        return VoteJob.of(job, origin, contestant)
    if contestant is not None:
        raise InputError(f"--contestant is for votes between pairs, and {job.source} has none")
    return LabelJob.of(job, origin)


def _checked_drop(drop: float | str) -> float:
    try:
        share = parse_share(drop)
    except InputError as error:
        raise InputError(f"--drop: {error}") from None
    if not 0 < share < 1:
        raise InputError("--drop must lie between 0 and 1, as in 0.1 for ten points")
    return share


def _frame(limits: Sequence[Limit]) -> pd.DataFrame:
    rows = [
        {
            "method": one.setup.method,
            "gold": one.setup.gold,
            "attack": one.attack,
            "held": one.held,
            "broke": one.broke,
            "disguise": one.disguise,
            "failed": one.failed,
            "audits": one.setup.audits,
            **one.count._asdict(),
            "failure_at_most": one.count.failure_at_most,
        }
        for one in limits
    ]
    return pd.DataFrame(rows).astype({"held": "Int64", "broke": "Int64", "disguise": float})


def _recommendation(advice: Advice | None) -> dict[str, Any] | None:
    if advice is None:
        return None
    method, gold, audits, _ = advice.setup
    return {
        "method": method,
        "gold": gold,
        "audits": audits,
        "accounts": advice.accounts,
        "failure_at_most": advice.failure_at_most,
    }


def _as_json(result: StressTest, results: StressResults) -> str:
    def records(frame: pd.DataFrame) -> Any:
        return json.loads(frame.to_json(orient="records"))

    job = results.job
    content = {
        "findings": result.findings,
        "scored_against": "inferred labels" if job.inferred else "truth",
        "workers": job.workers,
        "drop": results.drop,
        "limits": records(result.limits),
        "recommendation": result.recommendation,
        "breaking": results.breaking and results.breaking.plain(),
        "busiest": {"answers": job.busiest, "limits": records(_frame(results.busy))},
        "ring": job.suspects.ring,
        "set_aside": list(job.suspects.set_aside),
        "fit": records(result.fit),
        "notes": result.notes,
    }
    if job.form == "votes":
        content |= {
            "scored_against": "the recorded leaderboard",
            "contestant": results.contestant,
            "single_votes": records(_frame(results.single_votes)) if results.single_votes else [],
            "promotions": [vars(one) for one in results.promotions],
        }
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"
