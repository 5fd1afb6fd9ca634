"""A study's folder. It keeps each run's metrics as they come in, so no run is made twice."""

import json
import os
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock, Timeout

from ...analysis.sweep import (
    MANIFEST,
    RESULTS,
    RUNS,
    SENSITIVITY,
    SUMMARY,
    load_sweep,
    read_manifest,
)
from ...core import run_folder
from ...core.errors import InputError
from ...core.run_folder import write_atomically
from ...core.units import parse_duration
from ...formats.spreadsheet import to_csv
from ..schema import Scenario
from . import cells as stored
from .cells import Cell, Results
from .cluster import Cluster
from .effects import Observation, Signature, without_effect
from .jobs import Executor, Job, Outcome
from .manifest import new_manifest, values_of, what_changed
from .outcomes import By, Function, read_by
from .points import Point
from .processes import Processes

BREAKPOINT = "breakpoint.json"
_CELLS, _TRACES, _ERRORS = "cells", "traces", "errors"
_ENTRIES = (
    *(RESULTS, RUNS, SUMMARY, SENSITIVITY, BREAKPOINT, run_folder.SCENARIO, "report.html"),
    *(_CELLS, _TRACES, _ERRORS, run_folder.FIGURES),
)


@dataclass(frozen=True)
class Execution:
    """Where and how a study's runs are made. None of it changes a result."""

    jobs: int | None = None
    scheduler: str | None = None
    timeout: float | str | None = None
    traces: bool = False

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"--jobs must be 1 or more, not {self.jobs}")
        if self.jobs is not None and self.scheduler is not None:
            raise InputError("give --jobs or --scheduler: on a cluster, its workers set the number")
        if self.seconds is not None and not self.seconds > 0:
            raise InputError("--timeout must be longer than zero")

    @property
    def seconds(self) -> float | None:
        if not isinstance(self.timeout, str):
            return self.timeout
        try:
            return parse_duration(f"{self.timeout}s" if self.timeout.isdigit() else self.timeout)
        except InputError as error:
            raise InputError(f"--timeout: {error}") from None

    def executor(self) -> Executor:
        if self.scheduler is not None:
            return Cluster(self.scheduler)
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return Processes(self.jobs or cores or 1)


class Study:
    def __init__(
        self,
        folder: Path,
        manifest: dict[str, Any],
        execution: Execution,
        executor: Executor,
        function: Function | None,
    ) -> None:
        self.folder = folder
        self._traces = folder.resolve() / _TRACES
        self.manifest = manifest
        self.execution = execution
        self.cells: dict[str, Cell] = {}
        self.failures: dict[str, Outcome] = {}
        self.notes: list[str] = []
        self._executor = executor
        self._function = function
        self._probes: list[Cell] = []
        self._made = 0

    def run(self, cells: Sequence[Cell], progress: Callable[[float], None] | None = None) -> None:
        """Make the runs that the folder lacks. One that fails is noted, and the others go on."""
        self.cells |= {cell.name: cell for cell in cells}
        missing = {
            cell.name: cell
            for cell in cells
            if cell.name not in self.failures and not self._has(cell)
        }
        for done, (name, outcome) in enumerate(self._make(list(missing.values())), 1):
            self._keep(name, outcome)
            if progress:
                progress(done / len(missing))

    def changes_something(self, one: Cell, other: Cell) -> bool:
        """Whether two runs differ. `other` is made for this alone, and stays out of the tables."""
        if stored.read(self._file(other.name)) is None:
            for name, outcome in self._make([other], traces=False):
                if outcome.metrics is not None:
                    stored.store(self._file(name), outcome)
        self._probes.append(other)
        first, second = map(self._signature, (one, other))
        return bool(first and second and (first.headline or first) != (second.headline or second))

    def metrics(self, cell: Cell) -> pd.DataFrame | None:
        """A run's metrics, if it has finished."""
        found = stored.read(self._file(cell.name))
        return None if found is None else found.metrics.to_pandas()

    def save(self, status: str) -> None:
        write_atomically(
            self.folder / MANIFEST, json.dumps(self.manifest | {"status": status}, indent=2) + "\n"
        )

    def write_tables(self) -> None:
        parameters = list(self.manifest["values"])
        headline = self.manifest["headline"]
        runs = []
        notes: dict[str, None] = dict.fromkeys(self.notes)
        seen: list[Observation] = []
        unfinished = self.folder / f".{RESULTS}.unfinished"
        with unfinished.open("w", encoding="utf-8", newline="") as file:
            results = Results(file, [*parameters, "seed"])
            for cell in self.cells.values():
                keys = {name: str(label) for name, label in cell.labels.items()}
                found = stored.read(self._file(cell.name))
                runs.append(keys | self._state(cell, found))
                if found is not None:
                    notes |= dict.fromkeys(found.notes)
                    seen.append((cell.labels, Signature.of(found.metrics, headline)))
                    results.add(keys, found.metrics)
            results.flush()
        seen += [(one.labels, known) for one in self._probes if (known := self._signature(one))]
        idle = filter(None, (without_effect(seen, path, headline) for path in parameters))
        unfinished.replace(self.folder / RESULTS)
        columns = [*parameters, "seed", "status", "seconds", "error", "trace"]
        write_atomically(self.folder / RUNS, to_csv(pd.DataFrame(runs, columns=columns)))
        finished = sum(run["status"] == "finished" for run in runs)
        self.manifest |= {
            "values": values_of([cell.point for cell in self.cells.values()], parameters),
            "notes": [*idle, *notes],
            "runs": {
                "planned": len(runs),
                "finished": finished,
                "failed": len(self.failures),
                "new": self._made,
            },
        }
        whole = finished + len(self.failures) >= len(runs)
        self.save("interrupted" if not whole else "failed" if self.failures else "finished")
        sweep = load_sweep(self.folder)
        write_atomically(self.folder / SUMMARY, to_csv(sweep.summary()))
        if sweep.sample == "sobol" and whole:
            write_atomically(self.folder / SENSITIVITY, to_csv(sweep.sensitivity()))
        else:
            (self.folder / SENSITIVITY).unlink(missing_ok=True)

    def _signature(self, cell: Cell) -> Signature | None:
        found = stored.read(self._file(cell.name))
        return found and Signature.of(found.metrics, self.manifest["headline"])

    def _state(self, cell: Cell, found: stored.Stored | None) -> dict[str, Any]:
        has_trace = (self._trace(cell) / run_folder.MANIFEST).exists()
        state = {"trace": f"{_TRACES}/{cell.name}" if has_trace else ""}
        if failure := self.failures.get(cell.name):
            seconds = round(failure.seconds, 3)
            return state | {"status": "failed", "seconds": seconds, "error": failure.error}
        if found is None:
            return state | {"status": "missing"}
        return state | {"status": "finished", "seconds": found.seconds}

    def _file(self, name: str) -> Path:
        return self.folder / _CELLS / f"{name}.parquet"

    def _trace(self, cell: Cell) -> Path:
        return self._traces / cell.name

    def _has(self, cell: Cell) -> bool:
        if stored.read(self._file(cell.name)) is None:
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
                shutil.rmtree(trace, ignore_errors=True)
            job = Job(
                cell.name, values[point], cell.seed, point.inputs, point.kinds, trace,
                self.execution.seconds, function=self._function,
            )  # fmt: skip
            jobs.append(job)
        return ((job.name, outcome) for job, outcome in self._executor.run(jobs))

    def _keep(self, name: str, outcome: Outcome) -> None:
        log = self.folder / _ERRORS / f"{name}.txt"
        if outcome.metrics is None:
            self.failures[name] = outcome
            log.parent.mkdir(exist_ok=True)
            write_atomically(log, outcome.traceback or f"{outcome.error}\n")
            return
        stored.store(self._file(name), outcome)
        log.unlink(missing_ok=True)
        self._made += 1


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
) -> Iterator[Study]:
    """Take a folder for a study, and write its tables at the end, however that comes.

    An earlier study there is continued if its `design` is the same and its points and seeds
    are among these.
    """
    statistic, function = read_by(by)
    manifest = new_manifest(design, points, seeds) | {"by": statistic}
    if function:
        manifest |= {"headline": function.name, "function": function.digest}
    with ExitStack() as stack:
        executor = execution.executor()
        stack.callback(executor.close)
        stack.enter_context(locked(folder))
        if not (folder / MANIFEST).exists():
            _check_unused(folder)
        elif force:
            # The manifest stays, so that a half-cleared folder is still known as a study's.
            run_folder.clear(folder, _ENTRIES)
        elif change := what_changed(read_manifest(folder), manifest, points):
            raise InputError(
                f"{folder} holds earlier results, and {change}. "
                "Choose another folder, or use --force to start again."
            )
        study = Study(folder, manifest, execution, executor, function)
        study.save("running")
        write_atomically(folder / run_folder.SCENARIO, scenario.to_yaml())
        stack.callback(study.write_tables)
        stack.callback(executor.close)  # At once, not after the tables.
        yield study


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from None
    try:
        held = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"another process is working in {folder}") from None
    with held:
        yield


def _check_unused(folder: Path) -> None:
    if taken := [name for name in (run_folder.MANIFEST, *_ENTRIES) if (folder / name).exists()]:
        raise InputError(
            f"{folder} is not a sweep's folder, and has a {taken[0]} of its own. Choose another."
        )
