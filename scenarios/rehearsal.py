"""Goes through the timeline with head counts in place of agents, to find its mistakes early."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..agents import Population
from ..core import limits
from ..core.errors import InputError, SettingError, keys_under
from ..environments import Environment, World
from ..environments.environment import Spell
from ..inference.components import Component
from .changes import Part
from .director import Director
from .schema import Scenario


class Rehearsal:
    def __init__(self, scenario: Scenario, world: World, sizes: dict[str, int]) -> None:
        self._world = world
        self._sizes = dict(sizes)
        self.spells: list[Spell] = []
        """The whole run. Head counts leave out random arrivals, lifetimes and bans."""
        self.configure(Part("environment"), scenario.environment, {})
        for name, component in scenario.components.items():
            self.configure(Part("components", name), component, {})
        director = Director(scenario, self)
        start = 0.0
        while start < scenario.duration:
            if director.due == start:
                director.perform()
            end = scenario.duration if director.due is None else director.due
            now = director.scenario
            self.spells.append(
                Spell(start, end, dict(self._sizes), now.populations, now.environment)
            )
            start = end

    @property
    def populations(self) -> Iterator[Population]:
        """All the settings that a population has at some time."""
        return (population for spell in self.spells for population in spell.populations.values())

    def headcounts(self) -> dict[str, int]:
        return dict(self._sizes)

    def configure(self, part: Part, settings: Any, values: dict[str, Any]) -> None:
        if isinstance(settings, Population):
            with keys_under(*part.keys):
                self._world.foresee(part.name, settings)
        elif isinstance(settings, Environment):
            with keys_under(*part.keys):
                self._world.foresee_settings(settings)
        elif isinstance(settings, Component) and settings.buy and not self._world.sells_answers:
            problem = "more answers can only be bought in an open market for labels"
            raise SettingError((*part.keys, "buy"), problem)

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
