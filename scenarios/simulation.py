"""A scenario as a Mesa model."""

from dataclasses import dataclass

import pandas as pd

from ..core.clock import Phase
from ..core.model import Model
from ..environments import World
from ..inference.components.operator import Operator, record_metrics
from .rehearsal import Rehearsal
from .schema import Scenario
from .sizes import initial_sizes
from .stage import LiveStage


@dataclass(frozen=True)
class Prepared:
    """A world without agents, whose files have been read and whose timeline has been rehearsed."""

    world: World
    sizes: dict[str, int]
    rehearsal: Rehearsal
    operator: Operator


def prepare(scenario: Scenario, model: Model | None = None) -> Prepared:
    """Find every mistake that can be found before a run."""
    with scenario.locating_mistakes():
        world = scenario.environment.build(
            model or Model(scenario.seed, scenario.duration, scenario.start)
        )
        world.record = scenario.record
        world.components = dict(scenario.components)
        populations = world.own_populations() | scenario.populations
        sizes = initial_sizes(populations, scenario.environment.shares_of)
        world.populate(populations)
        rehearsal = Rehearsal(scenario, world, sizes)
        operator = Operator(world.model, world, scenario.components, scenario.peaks())
        return Prepared(world, sizes, rehearsal, operator)


class Simulation(Model):
    """A run in memory. It can be stepped by hand, and pickled between steps.

    >>> from crowdproof.scenarios import load_scenario
    >>> model = Simulation(load_scenario("demo"))
    >>> model.run_to(24 * 3600)
    >>> len(model.agents.select(lambda agent: agent.intent == "malicious"))
    17
    """

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario.seed, scenario.duration, scenario.start)
        self.settings = scenario
        self.finished = False
        prepared = prepare(scenario, self)
        self.world, self.operator = prepared.world, prepared.operator
        self.world.log.keep_all = any(
            population.strategy.needs != "black_box"
            for population in prepared.rehearsal.populations
        )
        with scenario.locating_mistakes():
            self.world.start(prepared.sizes)
        self.stage = LiveStage(scenario, self.world, self.operator)
        self._gauge = _Gauge(self.world, self.operator)
        self._gauge.set_alarm()

    def run_to(self, time: float) -> None:
        """Run everything that is due before `time`. At the end, make the last fits too."""
        super().run_to(time)
        self.world.settle()
        if not self.running:
            self.finish()

    def finish(self) -> None:
        """The last fits and metrics, once the clock is at the end."""
        if not self.finished:
            self.operator.finish()
            self._gauge.read()
            self.finished, self.running = True, False

    def extend(self, scenario: Scenario) -> None:
        """Go on to the end of the same scenario with another duration."""
        self.settings, self.duration, self.running = scenario, scenario.duration, True
        self.operator.peaks = scenario.peaks()
        self.stage.director.extend(scenario.duration)
        self.stage.set_alarm()

    def table(self, name: str) -> pd.DataFrame:
        """One of the run's tables so far, such as `events` or `metrics`."""
        self.world.settle()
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
        self.set_alarm()

    def read(self) -> None:
        self.world.settle()
        values = self.world.measure_world() | self.world.crowd.attackers()
        if audits := self.operator.audit_spending:
            values["spent"] = values.get("spent", 0.0) + audits
        record_metrics(self.world.model, "environment", values)
        self.readings += 1

    def set_alarm(self) -> None:
        self.world.model.clock.wake(
            self, (self.readings + 1) * self.world.record.every, Phase.METRICS
        )
