"""What the folders of `stress` and `plan` have in common."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ....analysis.advice.results import Setup
from ....core.errors import InputError
from ....core.run_folder import SCENARIO
from ..study import Execution
from .job import COPIES, RealJob
from .source import Source
from .trials import Trials, open_trials

REPORT = "report.html"
RUNS = "attacks"
MOST_SEEDS = 1000


def check_seeds(seeds: int) -> None:
    if not 1 <= seeds <= MOST_SEEDS:
        raise InputError(f"--seeds must be from 1 to {MOST_SEEDS:,}, not {seeds}")


def check_free(folder: Path, source: Source, results: Sequence[str], *, force: bool) -> None:
    """Refuse, before any work is done, to lose an input or an earlier result."""
    copies = [folder / COPIES / name for name in ("answers.csv", "truth.csv")]
    outputs = [folder / name for name in (*results, REPORT, SCENARIO)]
    for path in filter(None, (source.answers, source.truth)):
        if path.resolve() in [one.resolve() for one in (*outputs, *copies)]:
            raise InputError(f"the results would overwrite {path}. Choose another folder.")
    # An interrupted study has left its copies, and goes on.
    for path in outputs if (folder / RUNS).exists() else [*outputs, *copies]:
        if path.exists() and not force:
            raise InputError(f"{path} exists. Choose another folder, or use --force.")


@contextmanager
def working_in(
    folder: Path,
    job: RealJob,
    setups: Sequence[Setup],
    results: Sequence[str],
    execution: Execution,
    *,
    force: bool,
) -> Iterator[Trials]:
    about = {
        "description": f"Attacks on {job.facts.name}.",
        "environment": "arena" if job.facts.form == "votes" else "labeling",
        "headline": job.repertoire.attacks[0].metric,
    }
    methods = job.methods(setups)
    with open_trials(
        folder / RUNS, job.recording, methods, execution, about, force=force
    ) as trials:
        for name in (*results, REPORT, SCENARIO):
            (folder / name).unlink(missing_ok=True)
        job.write_copies(folder)
        yield trials
