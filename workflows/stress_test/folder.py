"""What the folders of `stress` and `plan` have in common."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from ...analysis.advice.results import Setup
from ...core.errors import InputError
from ...core.run_folder import SCENARIO
from ...scenarios.studies.execution import Execution
from ...scenarios.studies.store import clear_for_copy
from ..origin import Origin
from .job import COPIES, RealJob
from .trials import Trials, open_trials

REPORT = "report.html"
RUNS = "attacks"
MOST_SEEDS = 1000


def check_seeds(seeds: int) -> None:
    if not 1 <= seeds <= MOST_SEEDS:
        raise InputError(f"--seeds must be from 1 to {MOST_SEEDS:,}, not {seeds}")


def check_free(folder: Path, origin: Origin, results: Sequence[str], *, force: bool) -> None:
    """Refuse, before any work is done, to lose an input or an earlier result."""
    copies = [folder / COPIES / name for name in ("answers.csv", "truth.csv")]
    outputs = [folder / name for name in (*results, REPORT, SCENARIO)]
    for path in origin.files:
        if path.resolve() in [one.resolve() for one in (*outputs, *copies)]:
            raise InputError(f"the results would overwrite {path}. Choose another folder.")
    # An interrupted study has left its copies, and goes on.
    for path in outputs if (folder / RUNS).exists() else [*outputs, *copies]:
        if path.exists() and not force:
            raise InputError(f"{path} exists. Choose another folder, or use --force.")


class Workplace:
    """Where a test's trials are kept: in `out`, or else in a folder that goes with the result."""

    def __init__(
        self, out: str | PathLike[str] | None, origin: Origin, results: Sequence[str], force: bool
    ) -> None:
        self._origin, self._results = origin, results
        if out is None:
            self._temporary = TemporaryDirectory(prefix="crowdproof-")
            out = self._temporary.name
        self.folder = Path(out)
        check_free(self.folder, origin, results, force=force)

    def copy_to(self, folder: Path, job: RealJob, *, force: bool) -> None:
        check_free(folder, self._origin, self._results, force=force)
        if folder.resolve() == self.folder.resolve():
            return
        clear_for_copy(folder / RUNS, force=force)
        shutil.copytree(self.folder / RUNS, folder / RUNS, dirs_exist_ok=True)
        job.write_copies(folder)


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
