"""Anonymous visitors arrive in parties, as a Poisson process that follows the calendar."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import cast

import numpy as np

from ...agents import Population
from ...agents.crowd import Crowd
from ...agents.visitor.agent import VisitorPopulation, draw
from ...core.clock import Timer
from ...core.distributions import Trait
from ...core.units import round_half_up
from .calendar import OpeningHours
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
        self._populations: list[Population] = []
        self._plan: tuple[OpeningHours, float] | None = None

    def expect(self, calendar: OpeningHours, visitors_per_day: float) -> None:
        if self._plan != (calendar, visitors_per_day):
            self._plan = calendar, visitors_per_day
            self._set_timer()

    def step(self) -> None:
        self.stream.draw_ahead(1024)
        lot, comes = self.stream.uniform(), self.stream.uniform()
        for name, share in self._shares().items():
            if (lot := lot - share) < 0:
                habits = self.crowd.groups[name].settings
                party = cast(VisitorPopulation, habits).party_size
                size = round_half_up(draw(party, self.stream))
                if comes * (size if party.constant else _mean_size(party)) < 1:
                    self.let_in(name, size)
                break
        self._set_timer()

    def _shares(self) -> dict[str, float]:
        now = [group.settings for group in self.crowd.groups.values()]
        if now != self._populations:
            self._populations = now
            self._known_shares = arrival_shares(dict(zip(self.crowd.groups, now, strict=True)))
        return self._known_shares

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
