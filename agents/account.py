"""An agent that answers items under an id of its own."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from typing import Any

from ..core.clock import Timer
from ..core.errors import InputError, keys_under
from ..core.model import Agent, Model
from ..core.streams import Stream
from ..core.units import DAY, HOUR, parse_number, parse_share
from .population import DriftRates
from .traits import Intent


class _Trait(property):
    """Kept in an attribute of the same name with an underscore before it."""


def trait(name: str, parse: Callable[[object], Any] | None = None) -> Any:
    """Declares a trait of an account. Setting it takes effect from now on, and is recorded.

    `parse` checks the value. Without it, the trait is its population's, and setting it raises.
    """

    def change(account: "Account", value: object) -> None:
        if not hasattr(account, "stream"):  # It has yet to join.
            setattr(account, f"_{name}", value)
        elif value != getattr(account, name):
            if parse is None:
                raise InputError(
                    f"{name} cannot be set on one agent. Give the scenario a timeline entry that "
                    "sets it for the population, or that moves accounts to another."
                )
            with keys_under(name):
                value = parse(value)
            account.model.clock.settle()
            setattr(account, f"_{name}", value)
            if name == "fallibility" and account.class_errors:
                account._class_errors = [account.fallibility] * len(account.class_errors)
            account.log("change", field=name, value=str(value))
            account.traits_changed()

    return _Trait(attrgetter(f"_{name}"), change)


@cache
def _stored_as(kind: Any, names: tuple[str, ...]) -> list[str]:
    """The attributes through which `Crowd`, which keeps its own record, sets these traits."""
    return [f"_{one}" if isinstance(getattr(kind, one, None), _Trait) else one for one in names]


def give_traits(account: "Account", names: tuple[str, ...], values: Iterable[object]) -> None:
    for name, value in zip(_stored_as(type(account), names), values, strict=True):  # type: ignore[arg-type]
        setattr(account, name, value)


class Account(Agent):
    """An agent that answers items. Its `step` hands in each turn with `World.submit`."""

    __slots__ = (
        "_bias",
        "_class_errors",
        "_conformity",
        "_disguise",
        "_drift",
        "_fallibility",
        "_intent",
        "_knowledge",
        "_population",
        "_recognizes",
        "_strategy",
        "departure",
        "is_suspended",
        "joined",
        "leaves_at",
        "name",
        "owner",
        "row",
        "stream",
        "turns",
    )  # fmt: skip

    lets_turns_wait = True
    stream: Stream
    """Its own random draws, from `start` on. They stay its own if it changes population."""
    population: str = trait("population")
    intent: Intent = trait("intent")
    strategy: str = trait("strategy")
    knowledge: str = trait("knowledge")
    fallibility: float = trait("fallibility", parse_share)
    class_errors: list[float] | None = trait("class_errors")
    bias: float = trait("bias", parse_number)
    conformity: float = trait("conformity", parse_share)
    disguise: float = trait("disguise", parse_share)
    recognizes: float = trait("recognizes", parse_share)
    drift: DriftRates | None = trait("drift")
    _class_errors: list[float] | None
    _disguise: float
    _drift: DriftRates | None
    _population: str

    def __init__(self, model: Model) -> None:
        """A subclass calls this first. The account keeps `model` under that name."""
        super().__init__(model)
        self.joined = model.now
        self.name: str | None = None
        self.row = 0
        """Its row in its population's `table`."""
        self.owner: int | None = None
        """The id of the `Attacker` that runs it."""
        self.leaves_at = math.inf
        """When it is due to leave, as far as is known when it joins."""
        self.departure: Timer | None = None
        self.is_suspended = False
        self.turns = 0
        """How many turns it has finished."""

    def start(self) -> None:
        """Called once it has joined and has its traits. By default it takes a step at once."""
        self.wake_at(self.model.now)

    def step(self) -> float | None:
        """Act, and return the seconds until the next step, or `None` to wait to be woken."""
        return None

    def traits_changed(self) -> None:
        """It has been given new traits."""

    def drifted(self, sitting_seconds: float = 0.0) -> float:
        """What practice, tiredness and time add to the log-odds of its misperceiving now."""
        if self.drift is None:
            return 0.0
        return (
            self.drift.fatigue * sitting_seconds / HOUR
            - self.drift.learning * math.log2(1 + self.turns)
            + self.drift.per_day * (self.model.now - self.joined) / DAY
        )

    def wake_at(self, time: float) -> None:
        """Take the next step at `time`, and no other, unless it is suspended."""
        if not self.is_suspended:
            self.sleep()
            self._timer = self.model.clock.wake(self, time)

    def suspend(self, until: float) -> None:
        self.sleep()
        self.is_suspended = True
        self.model.clock.wake(_Reinstatement(self.model, self.unique_id), until)
        self._interrupt()

    def _interrupt(self) -> None:
        """It has been suspended, and must drop what it was doing."""

    def _carry_on(self) -> None:
        """Its suspension is over."""
        self.wake_at(self.model.now)

    def remove(self) -> None:
        if self.departure is not None:
            self.departure.cancel()
        super().remove()


@dataclass
class _Reinstatement:
    lets_turns_wait = True
    model: Model
    account: int

    def step(self) -> None:
        if isinstance(account := self.model.agents_by_id.get(self.account), Account):
            account.is_suspended = False
            account.log("resume", value="suspension")
            account._carry_on()
