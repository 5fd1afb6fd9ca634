"""One run of a study: what a worker is sent, what it does, and what it sends back."""

import json
import os
import time
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ...core.clock import fewer_collections
from ...core.files import sha256
from ..loader import load_scenario
from ..runner import run
from ..schema import Scenario
from ..simulation import Simulation
from .local_kinds import LocalKinds
from .outcomes import Function

ATTRS = b"PANDAS_ATTRS"
"""The key in a Parquet file's metadata under which pandas looks for a frame's `attrs`."""
_EVENTS_PER_SLICE = 512
_VERSION = version("crowdproof")


@dataclass(frozen=True)
class Work:
    name: str
    values: dict[str, Any]
    """The scenario, with every default filled in."""
    seed: int
    inputs: dict[str, str]
    kinds: LocalKinds
    trace: Path | None
    """Where to keep the whole run. Without it, only the metrics are kept."""
    timeout: float | None
    data_folder: str | None = None
    """In place of the worker's own `CROWDPROOF_DATA`."""
    version: str = field(default_factory=lambda: _VERSION)
    function: Function | None = field(default=None, kw_only=True)

    def measure(self) -> tuple[pd.DataFrame, list[str]]:
        """Do the work, in a worker. Gives its metrics and notes."""
        if self.trace is None and self.function is None:
            model = run_for_metrics(load_scenario(self.values, seed=self.seed))
            return model.table("metrics"), model.notes
        with TemporaryDirectory() as folder:
            traced = run(self.values, self.trace or folder, seed=self.seed, force=True)
            metrics = traced.table("metrics")
            if self.function:
                metrics = self.function.added_to(metrics, traced)
        return metrics, traced.info["notes"]


@dataclass(frozen=True)
class Outcome:
    seconds: float
    metrics: pd.DataFrame | None = None
    notes: list[str] = field(default_factory=list)
    error: str = ""
    traceback: str = ""

    @cached_property
    def parquet(self) -> bytes:
        """The metrics, seconds and notes as a study keeps them. Empty for a run that failed."""
        if self.metrics is None:
            return b""
        attrs = json.dumps({"seconds": round(self.seconds, 3), "notes": self.notes})
        table, file = (
            pa.Table.from_pandas(self.metrics, preserve_index=False),
            pa.BufferOutputStream(),
        )
        pq.write_table(table.replace_schema_metadata({ATTRS: attrs}), file)
        return bytes(file.getvalue())


class Executor(Protocol):
    def run(self, jobs: Sequence[Work]) -> Iterator[tuple[Work, Outcome]]:
        """Each job with its outcome, as they finish."""

    def close(self) -> None:
        """Stop whatever is still running."""


def perform(job: Work) -> Outcome:
    started = time.monotonic()
    try:
        if job.version != _VERSION:
            raise RuntimeError(f"this worker has crowdproof {_VERSION}, not {job.version}")
        if job.data_folder:
            os.environ["CROWDPROOF_DATA"] = job.data_folder
        for path, digest in job.inputs.items():
            if sha256(Path(path)) != digest:
                raise RuntimeError(f"{path} has changed since the study began")
        job.kinds.register()
        metrics, notes = job.measure()
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}"
        return Outcome(time.monotonic() - started, error=cause, traceback=traceback.format_exc())
    return Outcome(time.monotonic() - started, metrics, notes)


def run_for_metrics(scenario: Scenario) -> Simulation:
    model = Simulation(scenario.replace(record=scenario.record.replace(answers=0.0)))
    unwanted = [table for name, table in model.recorder.tables.items() if name != "metrics"]
    with fewer_collections():
        while not model.clock.advance(model.duration, _EVENTS_PER_SLICE):
            for table in unwanted:
                table.clear()
    model.finish()
    return model
