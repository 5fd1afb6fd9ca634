"""Kiosks behind one queue, first come, first served. Unlike SimPy's resources, they pickle."""

import math
from dataclasses import dataclass

from ...agents.visitor.agent import Visitor
from ...core.model import Model
from ...core.units import HOUR


@dataclass
class _Tally:
    """What happened in one period between the environment's metrics."""

    period: int
    longest_queue: int
    arrivals: int = 0
    visits: int = 0
    gave_up: int = 0
    waited: float = 0.0
    busy: float = 0.0


class Kiosks:
    def __init__(self, model: Model, count: int, period: float) -> None:
        self.model = model
        self.count = count
        self.period = period
        self.in_use: set[int] = set()
        self.queue: dict[int, Visitor] = {}
        """By id, longest waiting first."""
        self._tally = _Tally(0, 0)
        self._counted_until = 0.0

    def admit(self, visitor: Visitor) -> bool:
        """Give a visitor a kiosk, or else a place in the queue."""
        tally = self._current()
        tally.arrivals += 1
        if not self.queue and len(self.in_use) < self.count:
            self.in_use.add(visitor.unique_id)
            tally.visits += 1
            return True
        self.queue[visitor.unique_id] = visitor
        tally.longest_queue = max(tally.longest_queue, len(self.queue))
        return False

    def vacate(self, visitor: Visitor) -> None:
        if visitor.unique_id in self.queue:
            self._current().gave_up += 1
            del self.queue[visitor.unique_id]
        elif visitor.unique_id in self.in_use:
            self._current()
            self.in_use.remove(visitor.unique_id)

    def call_next(self) -> None:
        while self.queue and len(self.in_use) < self.count:
            tally = self._current()
            visitor = self.queue.pop(next(iter(self.queue)))
            self.in_use.add(visitor.unique_id)
            tally.visits += 1
            tally.waited += self.model.now - visitor.arrived
            visitor.sit_down()

    def metrics(self) -> dict[str, float]:
        """For the period that ends now."""
        period = math.ceil(self.model.now / self.period - 1e-9) - 1
        tally = self._tally if self._tally.period == period else _Tally(period, len(self.queue))
        busy = tally.busy + self._uncounted(period)
        values = {
            "arrivals": tally.arrivals,
            "visits": tally.visits,
            "gave_up": tally.gave_up,
            "longest_queue": tally.longest_queue,
            "kiosk_hours": busy / HOUR,
        }
        return values | ({"mean_wait": tally.waited / tally.visits} if tally.visits else {})

    def _current(self) -> _Tally:
        period = int(self.model.now // self.period)
        if period != self._tally.period:
            self._tally = _Tally(period, len(self.queue))
        self._tally.busy += self._uncounted(period)
        self._counted_until = self.model.now
        return self._tally

    def _uncounted(self, period: int) -> float:
        return len(self.in_use) * (self.model.now - max(self._counted_until, period * self.period))
