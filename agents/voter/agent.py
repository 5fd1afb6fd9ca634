"""Somebody who is dealt two contestants, and picks one."""

import math
from typing import Annotated, Any, ClassVar, Protocol

from pydantic import Field

from ...core.arrays import Keys
from ...core.distributions import Count, Probability, Range, Trait
from ...core.model import Model
from ...core.units import DAY, round_half_up
from ..account import Account
from ..population import Population

MOST_BATTLES_PER_DAY = 100_000


class VoterPopulation(Population):
    changeable: ClassVar[tuple[str, ...]] = (*Population.changeable, "battles_per_day", "max_votes")

    recognizes: Probability = Field(1)  # type: ignore[assignment]
    """The probability of telling who is in a battle. An account that cannot votes honestly."""
    battles_per_day: Annotated[Trait, Range(0, MOST_BATTLES_PER_DAY)] = Field(10)  # type: ignore[assignment]
    """How many pairs an account is dealt in a day, at random times."""
    max_votes: Count | None = None
    """An account stops after so many votes."""

    def draw_traits(self, keys: Keys, n_classes: int) -> dict[str, list[Any]]:
        most = self.max_votes.draws(keys, "max_votes") if self.max_votes else None
        return super().draw_traits(keys, n_classes) | {
            "battles_per_day": self.battles_per_day.draws(keys, "battles"),
            "max_votes": [*map(round_half_up, most)] if most else [math.inf] * len(keys),
        }


class VoterView(Protocol):
    """What a voter needs of an environment."""

    model: Model

    def battle(self, voter: "Voter") -> None: ...


class Voter(Account):
    __slots__ = ("_rate", "arena", "battles", "battles_per_day", "max_votes")

    battles_per_day: float
    max_votes: float

    def __init__(self, arena: VoterView) -> None:
        super().__init__(arena.model)
        self.arena = arena
        self.battles = 0
        """How many it has been dealt, with those that it skipped."""
        self._rate = 0.0

    def start(self) -> None:
        self.traits_changed()

    def traits_changed(self) -> None:
        rate = self.battles_per_day if self.turns < self.max_votes else 0.0
        if rate != self._rate:
            self._rate = rate
            self.sleep()
            if rate:
                self.wake_at(self.model.now + self._gap())

    def _carry_on(self) -> None:
        self._rate = 0.0
        self.traits_changed()

    def step(self) -> float | None:
        self.arena.battle(self)
        self.battles += 1
        if self.turns < self.max_votes:
            return self._gap()
        self._rate = 0.0
        return None

    def _gap(self) -> float:
        return self.stream.exponential() * DAY / self._rate
