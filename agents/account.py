"""An agent that answers items under an id of its own."""

import math

from ..core.clock import Alarm
from ..core.model import Agent, Model
from ..core.streams import Stream
from ..core.units import DAY, HOUR
from .population import Drift
from .traits import Intent


class Account(Agent):
    """The base of workers, respondents and visitors. `Crowd` makes them and sets their traits."""

    __slots__ = (
        "class_errors", "departure", "disguise", "drift", "fallibility", "intent", "joined",
        "knowledge", "leaves_at", "name", "owner", "population", "recognizes", "strategy", "stream",
        "turns",
    )  # fmt: skip

    population: str
    stream: Stream
    """Keyed by seed, first population and index in it. A hijacked account keeps its stream."""
    intent: Intent
    strategy: str
    knowledge: str
    fallibility: float
    class_errors: list[float] | None
    disguise: float
    recognizes: float
    drift: Drift | None

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.joined = model.now
        self.name: str | None = None
        self.owner: int | None = None
        """The id of the `Attacker` that runs it."""
        self.leaves_at = math.inf
        """When it is due to leave, as far as is known when it joins."""
        self.departure: Alarm | None = None
        self.turns = 0
        """How many turns it has finished."""

    def start(self) -> None:
        """It has joined and has its traits: schedule its first step."""
        self.wake_at(self.model.now)

    def traits_changed(self) -> None:
        """The timeline has given it new traits."""

    def drifted(self, sitting_seconds: float = 0.0) -> float:
        """What practice, tiredness and time add to the log-odds of its misperceiving now."""
        if self.drift is None:
            return 0.0
        return (
            self.drift.fatigue * sitting_seconds / HOUR
            - self.drift.learning * math.log2(1 + self.turns)
            + self.drift.per_day * (self.model.now - self.joined) / DAY
        )

    def remove(self) -> None:
        if self.departure is not None:
            self.departure.cancel()
        super().remove()
