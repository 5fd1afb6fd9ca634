"""A study of one scenario at several points and seeds, and the tables that it writes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from ...analysis.sweep import RESULTS, RUNS, SENSITIVITY, SUMMARY, load_sweep
from ...core import run_folder
from ...core.errors import InputError
from ...formats.spreadsheet import to_csv
from ..inputs import digests
from ..portable import signatures
from ..schema import Scenario
from .cells import Cell, ResultsWriter, Stored
from .effects import Observation, Signature, without_effect
from .execution import Execution
from .manifest import new_manifest, values_of, what_changed
from .outcomes import By, Function, read_by
from .points import Point
from .store import TRACES, Store, discard_run, open_store
from .work import Outcome, Work


class Study:
    def __init__(self, store: Store, execution: Execution, function: Function | None) -> None:
        self.folder, self.manifest, self.files = store.folder, store.manifest, store.files
        self.execution = execution
        self.cells: dict[str, Cell] = {}
        self.failures: dict[str, Outcome] = {}
        self.notes: list[str] = []
        self._store = store
        self._traces = store.folder.resolve() / TRACES
        self._function = function
        self._probes: list[Cell] = []
        self._made = 0

    def run(self, cells: Sequence[Cell], progress: Callable[[float], None] | None = None) -> None:
        """Make the runs that the folder lacks. One that fails is noted, and the others go on."""
        self.cells |= {cell.name: cell for cell in cells}
        missing = {
            cell.name: cell
            for cell in cells
            if cell.name not in self.failures and not self._is_done(cell)
        }
        for done, (name, outcome) in enumerate(self._make(list(missing.values())), 1):
            if outcome.metrics is None:
                self.failures[name] = outcome
            else:
                self._made += 1
            if progress:
                progress(done / len(missing))

    def changes_something(self, one: Cell, other: Cell) -> bool:
        """Whether two runs differ. `other` is made for this alone, and stays out of the tables."""
        if not self.has(other):
            list(self._make([other], traces=False))
        self._probes.append(other)
        first, second = map(self._signature, (one, other))
        return bool(first and second and (first.headline or first) != (second.headline or second))

    def has(self, cell: Cell) -> bool:
        """Whether the folder holds a result for it."""
        return self._store.read(cell.name) is not None

    def metrics(self, cell: Cell) -> pd.DataFrame | None:
        """A run's metrics, if it has finished."""
        found = self._store.read(cell.name)
        return None if found is None else found.metrics.to_pandas()

    def write_tables(self) -> None:
        parameters = list(self.manifest["values"])
        headline = self.manifest["headline"]
        runs = []
        notes: dict[str, None] = dict.fromkeys(self.notes)
        seen: list[Observation] = []
        with (
            self.files.writing(RESULTS) as unfinished,
            unfinished.open("w", encoding="utf-8", newline="") as file,
        ):
            results = ResultsWriter(file, [*parameters, "seed"])
            for cell in self.cells.values():
                keys = {name: str(label) for name, label in cell.labels.items()}
                found = self._store.read(cell.name)
                runs.append(keys | self._state(cell, found))
                if found is not None:
                    notes |= dict.fromkeys(found.notes)
                    seen.append((cell.labels, Signature.of(found.metrics, headline)))
                    results.add(keys, found.metrics)
            results.flush()
        seen += [(one.labels, known) for one in self._probes if (known := self._signature(one))]
        idle = filter(None, (without_effect(seen, path, headline) for path in parameters))
        columns = [*parameters, "seed", "status", "seconds", "error", "trace"]
        self.files.write(RUNS, to_csv(pd.DataFrame(runs, columns=columns)))
        finished = sum(run["status"] == "finished" for run in runs)
        self.manifest |= {
            "values": values_of([cell.point for cell in self.cells.values()], parameters),
            "notes": [*idle, *notes],
        }
        whole = self._store.conclude(len(runs), finished, len(self.failures), self._made)
        sweep = load_sweep(self.folder)
        self.files.write(SUMMARY, to_csv(sweep.summary()))
        if sweep.sample == "sobol" and whole:
            self.files.write(SENSITIVITY, to_csv(sweep.sensitivity()))
        else:
            self.files.remove([SENSITIVITY])

    def _signature(self, cell: Cell) -> Signature | None:
        found = self._store.read(cell.name)
        return found and Signature.of(found.metrics, self.manifest["headline"])

    def _state(self, cell: Cell, found: Stored | None) -> dict[str, Any]:
        has_trace = (self._trace(cell) / run_folder.MANIFEST).exists()
        state = {"trace": f"{TRACES}/{cell.name}" if has_trace else ""}
        if failure := self.failures.get(cell.name):
            seconds = round(failure.seconds, 3)
            return state | {"status": "failed", "seconds": seconds, "error": failure.error}
        if found is None:
            return state | {"status": "missing"}
        return state | {"status": "finished", "seconds": found.seconds}

    def _trace(self, cell: Cell) -> Path:
        return self._traces / cell.name

    def _is_done(self, cell: Cell) -> bool:
        if not self.has(cell):
            return False
        try:
            return (
                not self.execution.traces
                or run_folder.read_manifest(self._trace(cell))["status"] == "finished"
            )
        except InputError:
            return False

    def _make(self, cells: Sequence[Cell], *, traces: bool = True) -> Iterator[tuple[str, Outcome]]:
        values = {point: point.scenario.plain() for point in {cell.point for cell in cells}}
        jobs = []
        for cell in cells:
            point, trace = (
                cell.point,
                self._trace(cell) if traces and self.execution.traces else None,
            )
            if trace:
                discard_run(trace)
            job = Work(
                cell.name, values[point], cell.seed, point.inputs, point.kinds, trace,
                self.execution.seconds, function=self._function,
            )  # fmt: skip
            jobs.append(job)
        return ((job.name, outcome) for job, outcome in self._store.perform(jobs))


@contextmanager
def open_study(
    folder: Path,
    scenario: Scenario,
    design: Mapping[str, Any],
    points: Sequence[Point],
    seeds: Sequence[int],
    execution: Execution,
    *,
    force: bool,
    by: By = "last",
    writes: Sequence[str] = (),
) -> Iterator[Study]:
    """Take a folder for a study, and write its tables at the end, however that comes.

    An earlier study there is continued if its `design` is the same and its points and seeds
    are among these.
    """
    statistic, function = read_by(by)
    manifest = new_manifest(design, points, seeds) | {"by": statistic}
    if function:
        manifest |= {"headline": function.name, "function": function.digest}
    manifest["signed"] = signatures(digests(scenario), folder)
    changed = partial(what_changed, now=manifest, points=points)
    writes = [*writes, SENSITIVITY] if design.get("sample") == "sobol" else writes
    with open_store(folder, manifest, execution, changed, force=force, writes=writes) as store:
        study = Study(store, execution, function)
        store.files.write(run_folder.SCENARIO, scenario.to_yaml())
        try:
            yield study
        finally:
            store.stop_workers()  # At once, not after the tables.
            study.write_tables()
