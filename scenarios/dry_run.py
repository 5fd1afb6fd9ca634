"""Goes through the timeline with head counts in place of agents, to find its mistakes early."""

import math
from collections.abc import Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Any

from ..agents import Population
from ..core import limits
from ..core.errors import InputError, SettingError, keys_under
from ..environments import Environment, World
from ..environments.base.environment import Interval
from ..inference.components import Component
from .changes import Part
from .conditions import check_condition
from .schema import Scenario
from .steps import StepKind, TimelineStep, unfold
from .timeline import Entry
from .timeline_runner import TimelineRunner

_STEPS_IN_FULL = 500

Standing = tuple[dict[str, int], dict[str, Population], Environment]
State = tuple[int, tuple[tuple[int, float], ...]]
"""How many steps have had an effect that adds up, and the entries whose effect stands, in the
order of their last steps, each with its progress."""


class DryRun:
    def __init__(self, scenario: Scenario, world: World, sizes: dict[str, int]) -> None:
        self._world = world
        self._sizes = dict(sizes)
        self.intervals: list[Interval] = []
        """The whole run. Head counts leave out random arrivals, lifetimes and bans."""
        self.populations = list(scenario.populations.values())
        """All the settings that a population has at some time."""
        self._components: list[tuple[str, Component]] = []
        self.configure(Part("environment"), scenario.environment, {})
        for name, component in scenario.components.items():
            self.configure(Part("components", name), component, {})
        stands = self._go_through(TimelineRunner(scenario, self))
        for (start, now), (end, _) in pairwise([*stands.items(), (scenario.duration, None)]):
            assert now is not None
            self.intervals.append(Interval(start, end, *now))
        certain = len(self._components)
        for index, entry in enumerate(scenario.timeline):
            if entry.when is not None:
                check_condition(scenario, index, sizes)
                self._sizes = dict(sizes)
                self._try_out(scenario, index)
        self.awaited = self._components[certain:]
        """The settings that entries with a `when` may give components, by name."""
        self._check_suspensions()

    def _try_out(self, scenario: Scenario, index: int) -> None:
        """An entry with a `when` must work on the settings of time 0, as it may come that soon."""
        steps = unfold([scenario.timeline[index].replace(at=0.0)], math.inf)
        runner = TimelineRunner(scenario, self)
        for step in steps:
            runner.take([step._replace(entry=index)])

    def _check_suspensions(self) -> None:
        suspending = {name for name, one in self._components if one.action == "suspend"}
        for name, component in self._components:
            if component.suspend_for is not None and name not in suspending:
                problem = "this needs action: suspend"
                raise SettingError(("components", name, "suspend_for"), problem)

    def _go_through(self, runner: TimelineRunner) -> dict[float, Standing]:
        """How things stand from each instant on.

        A long timeline goes round in circles. Steps that have been taken before from the same
        state are put off, and dropped if they lead back to a state that they passed through.
        """
        entries = runner.scenario.timeline
        adds_up = [_adds_up(entry) for entry in entries]
        state: State = (0, ())
        standing = {state: self._standing(runner)}
        stands = {0.0: standing[state]}
        known: dict[object, State] = {}
        put_off: dict[State, list[TimelineStep]] = {}
        for time, group in groupby(runner.steps, attrgetter("time")):
            steps = put_off[state] = list(group)
            move = state, *[step[1:] for step in steps]
            if move not in known or len(runner.steps) <= _STEPS_IN_FULL:
                for instant in put_off.values():
                    runner.take(instant)
                put_off.clear()
                known[move] = _after(state, steps, adds_up)
                standing[known[move]] = self._standing(runner)
            state = known[move]
            while state in put_off:
                put_off.popitem()
            stands[time] = standing[state]
        return stands

    def _standing(self, runner: TimelineRunner) -> Standing:
        return dict(self._sizes), runner.scenario.populations, runner.scenario.environment

    def headcounts(self) -> dict[str, int]:
        return dict(self._sizes)

    def configure(self, part: Part, settings: Any, values: dict[str, Any]) -> None:
        with keys_under(*part.keys):
            if isinstance(settings, Population):
                self._world.foresee(part.name, settings)
                self.populations.append(settings)
            elif isinstance(settings, Environment):
                self._world.foresee_settings(settings)
            else:
                self._world.foresee_component(settings)
                self._components.append((part.name, settings))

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


def _adds_up(entry: Entry) -> bool:
    """Whether each repeat may leave other head counts behind than the one before."""
    resizes = any(path.endswith(".share") for path in entry.paths())
    return not entry.lasts and (entry.changes is None or resizes)


def _after(state: State, steps: Sequence[TimelineStep], adds_up: Sequence[bool]) -> State:
    count, entries = state[0], dict(state[1])
    for step in steps:
        entries.pop(step.entry, None)
        count += adds_up[step.entry]
        if step.kind is not StepKind.END and not adds_up[step.entry]:
            entries[step.entry] = step.progress
    return count, tuple(entries.items())
