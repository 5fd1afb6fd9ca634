"""A stress test from start to end, and its folder."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ....analysis.sweep import Sweep, load_sweep
from ....core.document import dump
from ....core.errors import InputError
from ....core.kinds import ByName
from ....core.run_folder import SCENARIO, write_atomically
from ....core.units import parse_share
from ...recording import Progress
from ..points import Variations
from ..study import Execution, open_study
from .attacks import METHODS, RING, Setup, gold_defences
from .findings import Verdicts
from .fitting import QUICKLY, fit_scenario
from .job import RealJob
from .report import report_page
from .search import VOTE, Limit, Searches, Trials

REPORT = "report.html"
RESULTS = "stress.json"
_RUNS = "attacks"

_HEADER = """\
# Fitted by `crowdproof stress`. It generates jobs like the real one, and replays nothing.
# Each crowd_N stands for real workers of similar workload and fallibility, the busiest first.
# `quantiles` are evenly spaced, from least to greatest. `per_class` is in the order of `classes`.
# To add attackers, give the ring a share. `crowdproof sweep` on this file tries several.

"""


@dataclass(frozen=True)
class StressTest:
    path: Path
    findings: list[str]
    """The report's opening, as plain text."""
    limits: pd.DataFrame
    """A row for each `method`, `gold` and `attack`: the most accounts that it `held`, the fewest
    that `broke` it, and their `disguise`."""
    fit: pd.DataFrame
    """Each `method`'s accuracy without attackers: on the `real` answers, and `simulated`."""
    notes: list[str]
    runs: Sweep


def stress(
    answers: str | Path,
    out: str | Path,
    truth: str | Path | None = None,
    *,
    answer: str | Sequence[str] = (),
    methods: Sequence[str] | None = None,
    drop: float | str = 0.1,
    seeds: int = 3,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | str | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> StressTest:
    """Fit a scenario to a file of answers, attack it, and write the report into the folder `out`.

    A defence is broken when its accuracy is `drop` below the majority vote's without attackers.
    `methods` are tried without gold, beside the vote; `anchored` is always tried with gold.
    `answer` names the answers' columns, where that is not evident. The rest is as in `sweep`.
    """
    folder, execution = Path(out), Execution(jobs, scheduler, timeout)
    margin = _checked_drop(drop)
    if not 1 <= seeds <= 1000:
        raise InputError(f"--seeds must be from 1 to 1,000, not {seeds}")
    plain = list(dict.fromkeys([VOTE, *map(Setup, methods or METHODS)]))
    estimators = {one.method: ByName("method").read(one.method) for one in plain}
    _refuse_to_replace([folder / REPORT, folder / RESULTS], force=force)

    columns = [answer] if isinstance(answer, str) else answer
    job = RealJob.read(Path(answers), None if truth is None else Path(truth), columns)
    scenario = _with_a_ring(fit_scenario(job))
    text = _HEADER + dump(scenario)
    if not _holds(folder / SCENARIO, text):  # An interrupted test left the same one.
        _refuse_to_replace([folder / SCENARIO], force=force)

    variations = Variations(scenario, QUICKLY | {"sweep": None})
    base = variations.scenario({}, {})
    trials, numbers = Trials(variations, base.duration), range(base.seed, base.seed + seeds)
    calm = [trials.calm(defence) for defence in plain]
    design = {"study": "stress"}
    with open_study(folder / _RUNS, base, design, calm, numbers, execution, force=force) as study:
        for name in (REPORT, RESULTS):
            (folder / name).unlink(missing_ok=True)
        write_atomically(folder / SCENARIO, text)
        searches = Searches(study, trials, numbers, job.votes.n_workers, margin)
        limits = searches.run(plain, gold_defences(job.votes.n_tasks), progress)

    runs = load_sweep(folder / _RUNS)
    simulated = runs.summary("accuracy").query("accounts == 0 and gold == 0").set_index("method")
    fit = pd.DataFrame(
        [
            (name, job.accuracy(estimators[str(name)]), mean)
            for name, mean in simulated["mean"].items()
        ],
        columns=["method", "real", "simulated"],
    )
    findings = Verdicts(job, limits, fit, margin, seeds)
    result = StressTest(
        folder,
        [sentence.striptags() for sentence in findings.opening()],
        _frame(limits),
        fit,
        job.notes,
        runs,
    )
    write_atomically(folder / RESULTS, _as_json(result, findings))
    write_atomically(folder / REPORT, report_page(findings, text))
    return result


def _checked_drop(drop: float | str) -> float:
    try:
        share = parse_share(drop)
    except InputError as error:
        raise InputError(f"--drop: {error}") from None
    if not 0 < share < 1:
        raise InputError("--drop must lie between 0 and 1, as in 0.1 for ten points")
    return share


def _holds(path: Path, text: str) -> bool:
    return path.is_file() and path.read_text("utf-8", errors="replace") == text


def _refuse_to_replace(paths: Sequence[Path], *, force: bool) -> None:
    for path in paths:
        if path.exists() and not force:
            raise InputError(f"{path} exists. Choose another folder, or use --force.")


def _with_a_ring(scenario: dict[str, Any]) -> dict[str, Any]:
    """An empty one, and what else a user needs to go on from the file."""
    ring = {"intent": "malicious", "strategy": "invert", "share": 0, "disguise": 0}
    return scenario | {
        "populations": scenario["populations"] | {RING: ring},
        "components": scenario["components"]
        | {"ds": {"kind": "dawid_skene", "every": scenario["duration"]}},
        "sweep": {"seeds": 5, "vary": {f"populations.{RING}.share": [0, 0.1, 0.2, 0.3, 0.4, 0.5]}},
    }


def _frame(limits: Sequence[Limit]) -> pd.DataFrame:
    frame = pd.DataFrame(
        [
            (
                one.defence.method,
                one.defence.gold,
                one.attack.name,
                one.held,
                one.broke,
                one.disguise,
                one.failed,
            )
            for one in limits
        ],
        columns=["method", "gold", "attack", "held", "broke", "disguise", "failed"],
    )
    return frame.astype({"held": "Int64", "broke": "Int64", "disguise": float})


def _as_json(result: StressTest, findings: Verdicts) -> str:
    content = {
        "findings": result.findings,
        "scored_against": "inferred labels" if findings.job.inferred else "truth",
        "workers": findings.job.votes.n_workers,
        "drop": findings.drop,
        "limits": json.loads(result.limits.to_json(orient="records")),
        "fit": result.fit.to_dict("records"),
        "notes": result.notes,
    }
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"
