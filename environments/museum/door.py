"""Anonymous visitors arrive in parties, as a Poisson process that follows the calendar."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ...agents.crowd import Crowd
from ...agents.visitor.agent import VisitorPopulation, draw
from ...core.clock import Timer
from ...core.distributions import Trait
from ...core.units import round_half_up
from .calendar import Calendar
from .settings import arrival_shares


class Door:
    """It opens at the rate of single visitors, and lets a party of mean size n in one time in n.
    Runs that differ only in their shares therefore see the same arrival times."""

    lets_turns_wait = True

    def __init__(self, crowd: Crowd, let_in: Callable[[str, int], object]) -> None:
        self.crowd = crowd
        self.let_in = let_in
        self.stream = crowd.model.stream.child("door")
        self._timer: Timer | None = None
        self._plan: tuple[Calendar, float] | None = None

    def expect(self, calendar: Calendar, visitors_per_day: float) -> None:
        if self._plan != (calendar, visitors_per_day):
            self._plan = calendar, visitors_per_day
            self._set_timer()

    def step(self) -> None:
        populations = {name: group.settings for name, group in self.crowd.groups.items()}
        lot, comes = self.stream.uniform(), self.stream.uniform()
        for name, share in arrival_shares(populations).items():
            if (lot := lot - share) < 0:
                habits = populations[name]
                assert isinstance(habits, VisitorPopulation)
                size = round_half_up(draw(habits.party_size, self.stream))
                if comes * _mean_size(habits.party_size) < 1:
                    self.let_in(name, size)
                break
        self._set_timer()

    def _set_timer(self) -> None:
        assert self._plan is not None
        (calendar, rate), model = self._plan, self.crowd.model
        if self._timer is not None:
            self._timer.cancel()
        time = calendar.after(model.now, self.stream.exponential() / rate) if rate else math.inf
        if time < math.inf:
            self._timer = model.clock.wake(self, time)


@lru_cache(maxsize=256)
def _mean_size(party_size: Trait) -> float:
    return float(np.floor(party_size.quantile((np.arange(2000) + 0.5) / 2000) + 0.5).mean())
