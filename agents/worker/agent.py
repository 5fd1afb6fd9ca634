"""A worker on a marketplace: sittings of HITs, with rests between."""

import math
from typing import Any, ClassVar, Protocol

from pydantic import Field

from ...core.arrays import Keys
from ...core.distributions import Amount, Probability, Range, Trait
from ...core.model import Model
from ...core.units import DAY, HOUR, parse_share
from ..account import Account, trait
from ..population import Population
from ..strategies.responding import Speeding
from .activity import Activity, Rhythm
from .wage import RecentWork

_FEW_AGENTS = 5_000
"""With more, draws that are worked out ahead would take too much memory."""
_HABITS = ("sittings_per_day", "hits_per_sitting", "seconds_per_task", "variation", "abandons")


class WorkerPopulation(Population):
    changeable: ClassVar[tuple[str, ...]] = (
        *Population.changeable,
        "activity",
        "quits",
        "reservation_wage",
    )

    activity: Activity = Field({})  # type: ignore[assignment]
    """When its workers work, and how fast."""
    approved: Amount = Field(0)  # type: ignore[assignment]
    """How many approved assignments an account starts with."""

    quits: Probability = Field(0)  # type: ignore[assignment]
    """The probability that an honest worker leaves after each of its rejections."""
    reservation_wage: Amount | None = None
    """A worker works only while it expects to earn this much an hour."""

    def traits(self) -> dict[str, Trait]:
        habits = {name: getattr(self.activity, name) for name in _HABITS}
        none = Trait(0, low=0)
        usual = {"approved_before": self.approved, "workload": none, "reservation_wage": none}
        own = {
            name: one for name, one in usual.items() if name != "workload" or hasattr(self, name)
        }
        return own | super().traits() | habits

    def draw_traits(self, keys: Keys, n_classes: int) -> dict[str, list[Any]]:
        activity = self.activity
        habits = {name: getattr(activity, name).draws(keys, name) for name in _HABITS}
        if isinstance(strategy := self.strategy, Speeding):
            habits["seconds_per_task"] = [one * strategy.pace for one in habits["seconds_per_task"]]
        return super().draw_traits(keys, n_classes) | {
            **habits,
            "rhythm": [activity.daily_rhythm] * len(keys),
            "approved_before": self.approved.draws(keys, "approved"),
            "quits": self.quits.draws(keys, "quits"),
            "reservation_wage": (self.reservation_wage or Trait(0)).draws(keys, "wage"),
        }


class HitOnOffer(Protocol):
    """A HIT, as a worker sees it."""

    id: int
    size: int


class Employer(Protocol):
    assignment_duration: float

    def take(self, worker: "Worker", now: float) -> Any: ...
    def hand_in(self, worker: "Worker", hit: Any, now: float, seconds: float) -> None: ...
    def give_back(self, hit: Any) -> None: ...
    def terms(self) -> tuple[float, float]: ...


class Worker(Account):
    __slots__ = (
        "_abandons", "_approved_before", "_hits_per_sitting", "_quits", "_reservation_wage",
        "_rest_rate", "_rest_rhythm", "_rhythm", "_seconds_per_task", "_sittings_per_day",
        "_variation", "approved", "hit", "hits_left", "market", "next_hit", "recent", "rejected",
        "sat_down", "seconds",
    )  # fmt: skip

    sittings_per_day: float = trait("sittings_per_day", Range(0, 100_000).number)
    hits_per_sitting: float = trait("hits_per_sitting", Range(0).number)
    seconds_per_task: float = trait("seconds_per_task", Range(0.001).number)
    variation: float = trait("variation", Range(0, 10).number)
    abandons: float = trait("abandons", parse_share)
    rhythm: Rhythm | None = trait("rhythm")
    approved_before: float = trait("approved_before", Range(0).number)
    quits: float = trait("quits", parse_share)
    reservation_wage: float = trait("reservation_wage", Range(0).number)
    _reservation_wage: float
    _abandons: float
    _hits_per_sitting: float
    _seconds_per_task: float
    _variation: float

    def __init__(self, model: Model, market: Employer) -> None:
        super().__init__(model)
        self.market = market
        self.hit: HitOnOffer | None = None
        self.seconds = 0.0
        """How long the HIT in hand takes."""
        self.hits_left = 0
        self.sat_down = 0.0
        self.next_hit = 0
        """It has been offered every HIT with a lower id."""
        self.approved = self.rejected = 0
        self.recent: RecentWork | None = None
        """Kept once it has a reservation wage."""
        self._rest_rate = 0.0
        self._rest_rhythm: Rhythm | None = None

    def start(self) -> None:
        self.sleep()
        if (delay := self._rest(self.model.now)) is not None:
            self.wake_at(self.model.now + delay)

    def traits_changed(self) -> None:
        # Rests are memoryless, so drawing one anew at the new rate is exact.
        as_drawn = (self._rest_rate, self._rest_rhythm) == (self.sittings_per_day, self.rhythm)
        if self.hit is None and not as_drawn:
            self.start()

    def step(self) -> float | None:
        market, now = self.market, self.model.clock.now
        if self.hit is None:
            if self.turns and len(self.model.agents_by_id) < _FEW_AGENTS:
                self.stream.draw_ahead(150 if self._hits_per_sitting < 30 else 400)
            self.sat_down = now
            self.hits_left = int(self._hits_per_sitting + self.stream.uniform())
        elif self.seconds <= market.assignment_duration:
            market.hand_in(self, self.hit, now, self.seconds)
        else:
            market.give_back(self.hit)
            self.log("abandon")
            self.hits_left = 0
        is_ready = self.hits_left and (not self._reservation_wage or self.decides_to_work())
        self.hit = hit = market.take(self, now) if is_ready else None
        if hit is None:
            return self._rest(now)
        self.hits_left -= 1
        walks_away = self._abandons and self.stream.uniform() < self._abandons
        self.seconds = seconds = math.inf if walks_away else self.work_seconds(hit.size)
        return seconds if seconds < market.assignment_duration else market.assignment_duration

    def work_seconds(self, tasks: int) -> float:
        seconds = self._seconds_per_task * tasks
        return (
            seconds * math.exp(self._variation * self.stream.normal())
            if self._variation
            else seconds
        )

    def usual_seconds(self, tasks: float) -> float:
        """The mean of `work_seconds`."""
        return self._seconds_per_task * tasks * math.exp(self._variation**2 / 2)

    def earns_enough(self) -> bool:
        reward, tasks = self.market.terms()
        paid = self.recent.paid_share(self.model.now) if self.recent else 1.0
        return reward * paid * HOUR >= self._reservation_wage * self.usual_seconds(tasks) * (
            1 - 1e-9
        )

    def decides_to_work(self) -> bool:
        """By its reservation wage. A change of mind goes to `events`."""
        recent = self.recent = self.recent or RecentWork(self.model.now, self.model.now)
        if (works := self.earns_enough()) == recent.is_paused:
            recent.is_paused = not works
            self.log("resume" if works else "pause", value="pay")
        return works

    def _interrupt(self) -> None:
        if self.hit is not None:
            self.market.give_back(self.hit)
            self.hit = None

    def _carry_on(self) -> None:
        self.start()

    def remove(self) -> None:
        self._interrupt()
        super().remove()

    def _rest(self, now: float) -> float | None:
        self._rest_rate, self._rest_rhythm = self.sittings_per_day, self.rhythm
        if not self.sittings_per_day:
            return None
        gap = self.stream.exponential() * DAY / self.sittings_per_day
        return gap if self.rhythm is None else self.rhythm.after(now, gap)
