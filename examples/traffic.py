"""An environment: drivers report whether roads are jammed, and an app pools their reports."""

import numpy as np
from pydantic import Field

from crowdproof.agents import Account, Strategy, Turn
from crowdproof.core.model import Model
from crowdproof.core.units import DAY, HOUR, Share
from crowdproof.core.vocabulary import Metric, Vocabulary
from crowdproof.environments import Environment, World
from crowdproof.inference.components import Component, Findings, Observed

CLEAR, JAMMED = 0, 1
MOST_ROADS = 100
"""An item is one road in one hour, numbered hour * MOST_ROADS + road."""


class Traffic(Environment):
    """Drivers report jams on a few roads."""

    headline = "false_jams"
    lower_is_better = ("false_jams",)
    vocabulary = Vocabulary(
        agent="driver",
        item="road",
        answer="report",
        metrics={"false_jams": Metric(name="False jams", unit="share of clear roads")},
    )
    changeable = ("trips_per_day",)

    roads: int = Field(5, ge=1, le=MOST_ROADS)
    jams: Share = 0.2
    """The share of hours in which a road is jammed."""
    trips_per_day: float = Field(6, gt=0)
    """For each driver."""

    def build(self, model: Model) -> World:
        return Roads(model, self)


class Roads(World):
    settings: Traffic
    classes = ("clear", "jammed")
    fixed_items = True

    def __init__(self, model: Model, settings: Traffic) -> None:
        super().__init__(model, settings)
        self.hour = 0
        model.clock.wake(self, 0)

    def step(self) -> float:
        """Each hour brings a new item for each road."""
        items = self.hour * MOST_ROADS + np.arange(self.settings.roads)
        self.record_items(items, name=[f"road {item % MOST_ROADS}" for item in items])
        self.hour += 1
        return HOUR

    def new_account(self) -> Account:
        return Driver(self)

    def truth(self, items: np.ndarray) -> np.ndarray:
        return np.where(self.model.stream.at(items, "jam") < self.settings.jams, JAMMED, CLEAR)

    def still_open(self, units: np.ndarray) -> np.ndarray:
        return units // MOST_ROADS >= self.model.now // HOUR

    def measure(self, component: Component, seen: Observed, findings: Findings) -> dict[str, float]:
        metrics = super().measure(component, seen, findings)
        on_clear_roads = findings.labels[self.truth(findings.items) == CLEAR]
        if len(on_clear_roads):
            metrics["false_jams"] = np.mean(on_clear_roads == JAMMED)
        return metrics


class Driver(Account):
    def __init__(self, roads: Roads) -> None:
        super().__init__(roads.model)
        self.roads = roads

    def start(self) -> None:
        self.wake_at(self.model.now + self.until_next_trip())

    def step(self) -> float:
        road = int(self.stream.uniform() * self.roads.settings.roads)
        item = int(self.model.now // HOUR) * MOST_ROADS + road
        self.roads.submit(self, first=item, size=1, seconds=5)
        return self.until_next_trip()

    def until_next_trip(self) -> float:
        return self.stream.exponential() * DAY / self.roads.settings.trips_per_day


class FakeJam(Strategy):
    """Reports a jam on one road, to keep others off it."""

    road: int = 0
    rowwise = True

    def answer(self, turn: Turn) -> np.ndarray:
        return np.where(turn.items % MOST_ROADS == self.road, JAMMED, turn.perceived)
