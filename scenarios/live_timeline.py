"""Lets the timeline act on a running world."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ..agents import Account
from ..core.clock import Phase, Timer
from ..core.kinds import without_folders
from ..environments import World
from ..inference.components.operator import Operator
from .changes import Part
from .conditions import Conditions
from .schema import Scenario
from .timeline_runner import TimelineRunner


class LiveTimeline:
    def __init__(self, scenario: Scenario, world: World, operator: Operator) -> None:
        self.world = world
        self.settings = scenario
        """As they were at time 0, with the whole timeline."""
        self.crowd = world.crowd
        self.operator = operator
        self.runner = TimelineRunner(scenario, self)
        self._timer: Timer | None = None
        self._conditions = Conditions(scenario.timeline)
        if self._conditions.waiting:
            world.model.on_metrics.append(self._measured)
        self.set_timer()

    def step(self) -> None:
        model, runner = self.world.model, self.runner
        runner.perform(model.now)
        for index in self._conditions.met():
            if runner.fire(index, model.now):
                condition = self._conditions.waiting.pop(index)
                name = runner.scenario.timeline[index].name or index
                model.recorder["events"].add(
                    time=model.now, event="when", field=f"timeline.{name}", value=str(condition)
                )
                self.operator.peaks = self.peaks()
        self.set_timer()

    def peaks(self) -> list[tuple[float, float]]:
        """The attacks so far and to come, by which alarms are judged."""
        return self.settings.replace(timeline=self.runner.entries).peaks()

    def notes(self) -> list[str]:
        """At the end of the run: the conditions that were never met."""
        return self._conditions.notes(self.runner.scenario.timeline)

    def _measured(self, component: str, values: Mapping[str, float]) -> None:
        model = self.world.model
        if self._conditions.update(component, values) and model.now < model.duration:
            if self._timer is not None:
                self._timer.cancel()
            self._timer = model.clock.wake(self, model.now, Phase.TIMELINE)

    def set_timer(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        if self.runner.due is not None:
            self._timer = self.world.model.clock.wake(self, self.runner.due, Phase.TIMELINE)

    def headcounts(self) -> dict[str, int]:
        return self.crowd.headcounts()

    def configure(self, part: Part, settings: Any, values: dict[str, Any]) -> None:
        model = self.world.model
        texts = {
            path: value if isinstance(value, str) else json.dumps(value)
            for path, value in without_folders(values).items()
        }
        model.recorder["events"].extend(
            len(texts),
            time=model.now,
            event="change",
            field=list(texts),
            value=list(texts.values()),
        )
        if part.section == "populations":
            self.crowd.configure(part.name, settings)
        elif part.section == "components":
            self.world.components[part.name] = settings
            self.operator.configure(part.name, settings)
        else:
            self.world.configure(settings)

    def resize(self, population: str, size: int, leaves_at: float) -> Sequence[int]:
        members = self.crowd.groups[population].members
        before = len(members)
        self.crowd.resize(population, size, leaves_at)
        return list(members)[before:]

    def arrive(self, population: str, count: int, leaves_at: float) -> Sequence[int]:
        return _ids(self.world.arrive(population, count, leaves_at))

    def dismiss(self, population: str, accounts: Sequence[int]) -> None:
        for account in self.crowd.present(accounts):
            self.crowd.leave(account)

    def move(self, source: str, target: str, count: int, occasion: str) -> Sequence[int]:
        accounts = self.crowd.pick(source, count, occasion)
        self.crowd.move(accounts, target)
        return _ids(accounts)

    def move_back(self, accounts: Sequence[int], source: str, target: str) -> None:
        self.crowd.move(
            [one for one in self.crowd.present(accounts) if one.population == target], source
        )


def _ids(accounts: Sequence[Account]) -> list[int]:
    return [account.unique_id for account in accounts]
