"""A museum's visitor: arrives, queues, puts questions to a kiosk, votes and leaves."""

import math
from enum import Enum
from typing import Annotated, Any, ClassVar, Protocol

from pydantic import Field

from ...core import limits
from ...core.arrays import Keys
from ...core.distributions import Count, Probability, Range, Trait
from ...core.model import Model
from ...core.streams import Stream
from ...core.units import format_duration, parse_duration, parse_share
from ..account import Account, trait
from ..population import Population

Span = Annotated[Trait, Range(low=0, parse=parse_duration, write=format_duration)]
Speed = Annotated[Trait, Range(low=1)]

_TRAITS = (
    "head_share", "feedback", "typing_speed", "reading_speed", "registers", "visits_per_day",
)  # fmt: skip


class VisitorPopulation(Population):
    changeable: ClassVar[tuple[str, ...]] = (
        *Population.changeable, *_TRAITS, "questions", "visit_time", "patience", "party_size",
        "gives_up_after", "discouragement",
    )  # fmt: skip

    draws_on_joining = 48

    size: int | None = Field(None, ge=0, le=limits.AGENTS)
    """In place of a share: this many account holders, who come back at `visits_per_day`."""
    questions: Annotated[Trait, Range(1, 1000)] = Field({"normal": {"mean": 10, "sd": 2}})  # type: ignore[assignment]
    """How many questions are asked in a visit, rounded. None is asked twice."""
    head_share: Probability = Field(0.8)  # type: ignore[assignment]
    """The probability that a question comes from the head of the corpus."""
    feedback: Probability = Field(1)  # type: ignore[assignment]
    """The probability of voting on an answer at all."""
    typing_speed: Speed = Field(32)  # type: ignore[assignment]
    """In words a minute."""
    reading_speed: Speed = Field(250)  # type: ignore[assignment]
    """In words a minute."""
    visit_time: Span | None = None
    """The time at the kiosk, in place of the time that typing and reading take."""
    patience: Span = Field("10m")  # type: ignore[assignment]
    """How long a visitor queues before giving up."""
    party_size: Annotated[Trait, Range(1, 1000)] = Field(1)  # type: ignore[assignment]
    """How many visitors arrive together, rounded."""
    registers: Probability = Field(0)  # type: ignore[assignment]
    """The probability that an arriving visitor opens an account, and so comes back."""
    visits_per_day: Annotated[Trait, Range(0.001, 1000)] = Field(0.2)  # type: ignore[assignment]
    """How often an account holder comes, on an open day."""

    gives_up_after: Count | None = None
    """A visitor leaves the kiosk after this many wrong answers in a row."""
    discouragement: Probability = Field(0)  # type: ignore[assignment]
    """How much less often an account holder comes after a visit in which every answer was wrong."""

    def draw_traits(self, keys: Keys, n_classes: int) -> dict[str, list[Any]]:
        drawn = {name: getattr(self, name).draws(keys, name) for name in _TRAITS}
        return super().draw_traits(keys, n_classes) | drawn | {"habits": [self] * len(keys)}


def draw(habit: Trait, stream: Stream) -> float:
    """One value. A constant uses up a draw too, so that later draws stay as they were."""
    lot = stream.uniform()
    if isinstance(habit.value, (float, int)):
        return habit.value
    return min(max(habit.value.at(lot), habit.low), habit.high)


class VisitorView(Protocol):
    def until_next_visit(self, visitor: "Visitor") -> float: ...
    def until_closing(self) -> float: ...
    def admit(self, visitor: "Visitor") -> bool: ...
    def turn_away(self, visitor: "Visitor") -> None: ...
    def converse(self, visitor: "Visitor") -> float: ...
    def hand_in(self, visitor: "Visitor") -> None: ...
    def vacate(self, visitor: "Visitor") -> None: ...
    def dismiss(self, visitor: "Visitor") -> None: ...


class Place(Enum):
    AWAY = 0
    DOOR = 1
    QUEUE = 2
    KIOSK = 3


class Visitor(Account):
    __slots__ = (
        *(f"_{name}" for name in _TRAITS), "arrived", "habits", "has_account", "keenness", "museum",
        "place", "visits", "waits_until",
    )  # fmt: skip

    habits: VisitorPopulation
    """For what is drawn anew at each visit."""
    head_share: float = trait("head_share", parse_share)
    feedback: float = trait("feedback", parse_share)
    typing_speed: float = trait("typing_speed", Range(1).number)
    reading_speed: float = trait("reading_speed", Range(1).number)
    registers: float = trait("registers", parse_share)
    visits_per_day: float = trait("visits_per_day", Range(0.001, 1000).number)

    def __init__(self, model: Model, museum: VisitorView, *, walks_in: bool) -> None:
        super().__init__(model)
        self.museum = museum
        self.place = Place.DOOR if walks_in else Place.AWAY
        self.has_account = not walks_in
        self.arrived = self.waits_until = model.now
        self.visits = 0
        self.keenness = 1.0
        """What its last visit has left of its rate of coming."""

    def start(self) -> None:
        if self.place is Place.DOOR:
            self.has_account = self.stream.uniform() < self.registers or bool(self.habits.size)
            # An attacker replaces its banned accounts at any hour.
            if (self.has_account or self.owner is not None) and self.museum.until_closing() == 0:
                self.has_account, self.place = True, Place.AWAY
            else:
                self._enter()
                return
        self._plan_visit()

    def traits_changed(self) -> None:
        self._plan_visit()

    def hours_changed(self) -> None:
        self._plan_visit()
        if self.place is Place.QUEUE:
            self._wake_in(min(self.waits_until - self.model.now, self.museum.until_closing()))

    def _plan_visit(self) -> None:
        """The time to the next visit is memoryless, so drawing it anew is exact."""
        if self.place is Place.AWAY:
            self._wake_in(self.museum.until_next_visit(self))

    def step(self) -> None:
        if self.place is Place.AWAY:
            self._enter()
        elif self.place is Place.QUEUE:
            self._give_up()
        else:
            self.museum.hand_in(self)
            self._go()

    def sit_down(self) -> None:
        """A kiosk is free."""
        self.place = Place.KIOSK
        self.visits += 1
        self.log("visit", seconds=self.model.now - self.arrived)
        self._wake_in(self.museum.converse(self))

    def _interrupt(self) -> None:
        if self.place is not Place.AWAY:
            self._go()

    def _carry_on(self) -> None:
        self._plan_visit()

    def remove(self) -> None:
        self.museum.vacate(self)
        super().remove()

    def _enter(self) -> None:
        self.arrived, self.place = self.model.now, Place.QUEUE
        patience = draw(self.habits.patience, self.stream)
        self.waits_until = self.arrived + patience
        if (open_for := self.museum.until_closing()) == 0:
            self.museum.turn_away(self)
            self._go()
        elif self.museum.admit(self):
            self.sit_down()
        else:
            self._wake_in(min(patience, open_for))

    def _give_up(self) -> None:
        self.log("give_up", seconds=self.model.now - self.arrived)
        self._go()

    def _go(self) -> None:
        self.museum.vacate(self)
        self.place = Place.AWAY
        if self.has_account:
            self._plan_visit()
        else:
            self.museum.dismiss(self)

    def _wake_in(self, delay: float) -> None:
        if delay < math.inf:
            self.wake_at(self.model.now + delay)
        else:
            self.sleep()
