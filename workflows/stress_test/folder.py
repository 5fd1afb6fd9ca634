"""What the folders of `stress` and `plan` have in common."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from ...analysis.advice.results import Setup
from ...core.errors import InputError
from ...core.outputs import Folder
from ...core.run_folder import REPORT, SCENARIO
from ...formats.spreadsheet import to_csv
from ...scenarios.studies.execution import Execution
from ...scenarios.studies.store import copy_study
from ..origin import Origin
from .job import COPIES, RealJob
from .trials import Trials, open_trials

RUNS = "attacks"
MOST_SEEDS = 1000
_COPIED = (f"{COPIES}/answers.csv", f"{COPIES}/truth.csv")


def check_seeds(seeds: int) -> None:
    if not 1 <= seeds <= MOST_SEEDS:
        raise InputError(f"--seeds must be from 1 to {MOST_SEEDS:,}, not {seeds}")


def check_free(folder: Path, origin: Origin, results: Sequence[str], *, force: bool) -> None:
    """Refuse, before any work is done, to lose an input, a user's file or a finished result."""
    out = Folder(folder, origin.files)
    out.check_own([*results, REPORT, SCENARIO, *_COPIED])
    out.check([REPORT], force=force)


def _write_copies(folder: Path, job: RealJob, results: Sequence[str]) -> None:
    out = Folder(folder)
    out.remove([REPORT, *results, SCENARIO, *_COPIED])
    for name, table in job.copies().items():
        out.write(f"{COPIES}/{name}", to_csv(table))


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
        Folder(folder).open()
        copy_study(self.folder / RUNS, folder / RUNS, force=force)
        _write_copies(folder, job, self._results)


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
    Folder(folder).open()
    with open_trials(
        folder / RUNS, job.recording, methods, execution, about, force=force
    ) as trials:
        _write_copies(folder, job, results)
        yield trials
