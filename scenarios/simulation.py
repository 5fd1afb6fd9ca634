"""A scenario as a Mesa model."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import mesa
import pandas as pd

from ..core.clock import Phase, fewer_collections
from ..core.dates import format_time
from ..core.errors import InputError
from ..core.model import Model
from ..environments import World
from ..inference.components.operator import Operator, record_metrics
from .costs import slow_fits
from .dry_run import DryRun
from .live_timeline import LiveTimeline
from .loader import Source, load_scenario, read_document, validate, with_entry
from .schema import Scenario
from .sizes import initial_sizes


@dataclass(frozen=True)
class Prepared:
    """A world without agents, whose files have been read and whose timeline has been rehearsed."""

    world: World
    sizes: dict[str, int]
    dry_run: DryRun
    operator: Operator

    @property
    def reads_log(self) -> bool:
        """Whether an agent ever reads earlier answers, so that none may be forgotten."""
        return any(one.reads_log for one in self.dry_run.populations)


def prepare(scenario: Scenario, model: Model | None = None) -> Prepared:
    """Find every mistake that can be found before a run."""
    with scenario.locating_mistakes(), fewer_collections():
        world = scenario.environment.build(
            model or Model(scenario.seed, scenario.duration, scenario.start)
        )
        world.record = scenario.record
        world.components = dict(scenario.components)
        populations = world.own_populations() | scenario.populations
        sizes = initial_sizes(populations, scenario.environment.shares_of)
        world.populate(populations)
        world.foresee_sizes(sizes)
        dry_run = DryRun(scenario, world, sizes)
        operator = Operator(world.model, world, scenario.components, scenario.peaks())
        for name, settings in dry_run.awaited:
            operator.scheduled[name].actions.tally.awaited.append(settings)
        return Prepared(world, sizes, dry_run, operator)


class Simulation(Model):
    """A run in memory. It can be stepped by hand, and pickled between steps.

    >>> from crowdproof.scenarios import load_scenario
    >>> model = Simulation(load_scenario("demo"))
    >>> model.run_to(24 * 3600)
    >>> len(model.agents.select(lambda agent: agent.intent == "malicious"))
    17
    """

    def __init__(self, scenario: Source, seed: int | None = None, **overrides: Any) -> None:
        """`overrides` are dotted paths with values, so that `mesa.batch_run` can vary them."""
        if overrides or seed is not None or not isinstance(scenario, Scenario):
            scenario = load_scenario(scenario, overrides, seed=None if seed is None else int(seed))
        super().__init__(scenario.seed, scenario.duration, scenario.start)
        self.settings = scenario
        self._finished = False
        prepared = prepare(scenario, self)
        self.world, self.operator = prepared.world, prepared.operator
        self.world.log.keep_all = prepared.reads_log
        self.slow_fits = slow_fits(scenario, self.world, prepared.dry_run.intervals)
        """Notes on the components that will take most of the time."""
        self._changes: tuple[float, Scenario, dict[str, Any]] | None = None
        """The time of the last `change`, the settings before it, and what it set."""
        with scenario.locating_mistakes(), fewer_collections():
            self.world.start(prepared.sizes)
        self.timeline = LiveTimeline(scenario, self.world, self.operator)
        self._gauge = _Gauge(self.world, self.operator)
        self._gauge.set_timer()

    @cached_property
    def datacollector(self) -> Any:
        """For `mesa.batch_run`: each metric's value at each step so far, as `component.metric`."""
        metrics, collector = self.table("metrics"), mesa.DataCollector()
        names = metrics["component"] + "." + metrics["metric"]
        wide = metrics.assign(name=names).pivot_table("value", "time", "name", aggfunc="last")
        ends = [min(step * self.step_seconds, self.now) for step in range(1, self.steps + 1)]
        collector.model_vars = wide.ffill().reindex(ends, method="ffill").to_dict("list")
        collector._collection_steps = list(range(self.steps))
        return collector

    def run_to(self, time: float) -> None:
        """Run everything that is due before `time`. At the end, make the last fits too."""
        super().run_to(time)
        if not self.running:
            self.finish()

    def finish(self) -> None:
        """The last fits and metrics, once the clock is at the end."""
        if not self._finished:
            self.operator.finish()
            self._gauge.read()
            self.notes += self.timeline.notes()
            self._finished, self.running = True, False

    def change(self, changes: Mapping[str, Any]) -> None:
        """Set dotted paths from `now` on, before any agent acts again.

        They become a timeline entry of `settings`, so that the run can be repeated. A mistake
        raises an `InputError`, and changes nothing.
        """
        if self.now >= self.duration:
            raise InputError("the run is over, so nothing can change any more")
        before, merged = self.settings, dict(changes)
        if self._changes and self._changes[0] == self.now:
            before, merged = self._changes[1], self._changes[2] | merged
        at = format_time(self.now, before.start)
        settings = validate(with_entry(read_document(before), "change", at, merged))
        prepared = prepare(settings)
        self.world.log.keep_all |= prepared.reads_log
        DryRun(settings, self.world, prepared.sizes)  # The world must foresee the new settings.
        self._changes = self.now, before, merged
        self.extend(settings)

    def extend(self, scenario: Scenario) -> None:
        """Go on under a scenario that differs only in its duration, or in entries yet to come."""
        self.settings, self.duration, self.running = scenario, scenario.duration, True
        self.timeline.settings = scenario
        self.timeline.runner.follow(scenario)
        self.operator.peaks = self.timeline.peaks()
        self.timeline.set_timer()

    def table(self, name: str) -> pd.DataFrame:
        """One of the run's tables so far, such as `events` or `metrics`."""
        self.clock.settle()
        return self.recorder[name].frame()


@dataclass
class _Gauge:
    """Records the environment's own metrics."""

    world: World
    operator: Operator
    readings: int = 0

    def step(self) -> None:
        self.read()
        self.world.tidy()
        self.set_timer()

    def read(self) -> None:
        values = self.world.measure_world() | self.world.measure_crowd()
        values |= self.operator.harm(self.world.crowd.groups)
        if audits := self.operator.audit_spending:
            values["spent"] = values.get("spent", 0.0) + audits
        record_metrics(self.world.model, "environment", values)
        self.readings += 1

    def set_timer(self) -> None:
        self.world.model.clock.wake(
            self, (self.readings + 1) * self.world.record.every, Phase.METRICS
        )
