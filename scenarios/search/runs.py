"""Has a search's scenarios run by the workers of a sweep, and keeps each result."""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from ...analysis.run import WORLD
from ...core.errors import InputError, suggest
from ..loader import load_scenario
from ..recording import Progress
from ..simulation import Simulation
from ..studies.local_kinds import LocalKinds
from ..studies.store import Store
from ..studies.work import Work, run_for_metrics


class Gauge(NamedTuple):
    """What is read off a run."""

    component: str
    metric: str
    population: str

    def read(self, model: Simulation) -> float:
        """The last value of the component's metric, or else of the environment's."""
        rows = model.table("metrics")
        rows = rows[rows["metric"] == self.metric]
        for owner in (self.component, WORLD):
            if len(values := rows["value"][rows["component"] == owner]):
                return float(values.iloc[-1])
        return math.nan

    def check(self, model: Simulation) -> None:
        rows = model.table("metrics")
        known = sorted(set(rows["metric"][rows["component"].isin([self.component, WORLD])]))
        if self.metric not in known:
            hint = suggest(self.metric, known)
            raise InputError(f"--metric: {self.component} has no metric {self.metric!r}. {hint}")


@dataclass(frozen=True)
class _Runs(Work):
    """One scenario on several seeds."""

    seeds: Sequence[int] = field(kw_only=True)
    gauge: Gauge = field(kw_only=True)

    def measure(self) -> tuple[pd.DataFrame, list[str]]:
        scenario, rows = load_scenario(self.values), []
        for seed in self.seeds:
            model = run_for_metrics(scenario.replace(seed=seed))
            ring = model.world.crowd.groups[self.gauge.population]
            # A single turn can be longer than what is left of the budget.
            overspent = ring.answers > (ring.settings.max_answers or math.inf)
            rows.append((seed, math.nan if overspent else self.gauge.read(model)))
        return pd.DataFrame(rows, columns=["seed", "value"]), []


class Result(NamedTuple):
    values: list[float]
    """By seed. NaN for a run that failed, overspent or lacks the metric."""
    error: str


class Runner:
    def __init__(
        self,
        store: Store,
        inputs: dict[str, str],
        timeout: float | None,
        progress: Progress | None,
        expected: int,
    ) -> None:
        self._store, self._inputs, self._timeout = store, inputs, timeout
        self._progress, self._expected = progress, expected
        self.planned = self.failed = self.made = 0

    def run(
        self, scenarios: Sequence[Mapping[str, Any]], gauge: Gauge, seeds: Sequence[int], size: int
    ) -> list[Result]:
        """A worker is sent `size` seeds at a time."""
        parts = [list(seeds[first : first + size]) for first in range(0, len(seeds), size)]
        work = [[self._work(dict(values), gauge, part) for part in parts] for values in scenarios]
        found: dict[str, Result] = {}
        for piece in (piece for pieces in work for piece in pieces):
            if stored := self._store.read(piece.name):
                found[piece.name] = Result(stored.metrics["value"].to_pandas().tolist(), "")
        missing = {one.name: one for pieces in work for one in pieces if one.name not in found}
        for done, outcome in self._store.perform(list(missing.values())):
            count = len(missing[done.name].seeds)
            if outcome.metrics is None:
                found[done.name] = Result([math.nan] * count, outcome.error)
                self.failed += count
            else:
                found[done.name] = Result(outcome.metrics["value"].tolist(), "")
                self.made += count
        self.planned += len(scenarios) * len(seeds)
        if self._progress:
            self._progress(min(self.planned / self._expected, 1))
        return [
            Result(
                [value for one in pieces for value in found[one.name].values],
                max(found[one.name].error for one in pieces),
            )
            for pieces in work
        ]

    def _work(self, values: dict[str, Any], gauge: Gauge, seeds: list[int]) -> _Runs:
        kinds = LocalKinds.named_in(values)
        text = json.dumps([values, gauge, seeds, kinds.source], sort_keys=True)
        name = hashlib.sha256(text.encode()).hexdigest()[:16]
        timeout = self._timeout and self._timeout * len(seeds)
        return _Runs(name, values, 0, self._inputs, kinds, None, timeout, seeds=seeds, gauge=gauge)
