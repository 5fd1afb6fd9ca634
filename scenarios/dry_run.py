"""Goes through the timeline with head counts in place of agents, to find its mistakes early."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..agents import Population
from ..core import limits
from ..core.errors import InputError, keys_under
from ..environments import Environment, World
from ..environments.base.environment import Interval
from .changes import Part
from .schema import Scenario
from .timeline_runner import TimelineRunner


class DryRun:
    def __init__(self, scenario: Scenario, world: World, sizes: dict[str, int]) -> None:
        self._world = world
        self._sizes = dict(sizes)
        self.intervals: list[Interval] = []
        """The whole run. Head counts leave out random arrivals, lifetimes and bans."""
        self.configure(Part("environment"), scenario.environment, {})
        for name, component in scenario.components.items():
            self.configure(Part("components", name), component, {})
        runner = TimelineRunner(scenario, self)
        start = 0.0
        while start < scenario.duration:
            if runner.due == start:
                runner.perform()
            end = scenario.duration if runner.due is None else runner.due
            now = runner.scenario
            self.intervals.append(
                Interval(start, end, dict(self._sizes), now.populations, now.environment)
            )
            start = end

    @property
    def populations(self) -> Iterator[Population]:
        """All the settings that a population has at some time."""
        return (
            population
            for interval in self.intervals
            for population in interval.populations.values()
        )

    def headcounts(self) -> dict[str, int]:
        return dict(self._sizes)

    def configure(self, part: Part, settings: Any, values: dict[str, Any]) -> None:
        with keys_under(*part.keys):
            if isinstance(settings, Population):
                self._world.foresee(part.name, settings)
            elif isinstance(settings, Environment):
                self._world.foresee_settings(settings)
            else:
                self._world.foresee_component(settings)

    def resize(self, population: str, size: int, leaves_at: float = 0.0) -> Sequence[int]:
        added = range(size - self._sizes[population])
        self._sizes[population] = max(size, 0)
        if sum(self._sizes.values()) > limits.AGENTS:
            raise InputError(f"{population} would grow past the limit of {limits.AGENTS:,} agents")
        return added

    def arrive(self, population: str, count: int, leaves_at: float) -> Sequence[int]:
        if self._world.settings.shares_of == "arrivals":
            return ()
        self.resize(population, self._sizes[population] + count)
        return range(count)

    def dismiss(self, population: str, accounts: Sequence[int]) -> None:
        self.resize(population, self._sizes[population] - len(accounts))

    def move(self, source: str, target: str, count: int, occasion: str = "") -> Sequence[int]:
        count = min(count, self._sizes[source])
        self._sizes[source] -= count
        self._sizes[target] += count
        return range(count)

    def move_back(self, accounts: Sequence[int], source: str, target: str) -> None:
        self.move(target, source, len(accounts))
