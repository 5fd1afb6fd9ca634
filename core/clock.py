"""A SimPy environment that can be pickled, and that fixes the order within one instant."""

from enum import IntEnum
from heapq import heappush
from itertools import count
from typing import Any, Protocol

import simpy


class Phase(IntEnum):
    """What happens first at one instant. Plain SimPy events run with the agents."""

    COMPONENTS = -30
    METRICS = -20
    TIMELINE = -10
    AGENTS = simpy.events.NORMAL


class Stepper(Protocol):
    def step(self) -> float | None:
        """Act, and return the seconds until the next step, or `None` to wait to be woken."""


class Alarm(simpy.Event):
    """Steps its target, and sets itself again for the delay that the target returns."""

    env: "Clock"

    def __init__(self, clock: "Clock", target: Stepper, time: float, phase: Phase) -> None:
        self.env = clock
        self.target: Stepper | None = target
        self.phase = int(phase)
        self._ok, self._value = True, None
        self.callbacks = _RING
        heappush(clock._queue, (time, self.phase, next(clock._eid), self))  # type: ignore[misc]

    def cancel(self) -> None:
        self.target = None


def _ring(alarm: Alarm) -> None:
    if alarm.target is None:
        return
    delay = alarm.target.step()
    if delay is None:
        return
    if not delay >= 0:
        raise ValueError(f"{type(alarm.target).__name__}.step() returned the delay {delay}")
    clock = alarm.env
    alarm.callbacks = _RING
    heappush(clock._queue, (clock._now + delay, alarm.phase, next(clock._eid), alarm))  # type: ignore[misc]


_RING: Any = (_ring,)


class Clock(simpy.Environment):
    def __init__(self) -> None:
        super().__init__(0.0)

    def wake(self, target: Stepper, time: float, phase: Phase = Phase.AGENTS) -> Alarm:
        """Call `target.step()` at exactly `time`."""
        if not time >= self._now:
            raise ValueError(f"cannot wake {type(target).__name__} at {time}, which is past")
        return Alarm(self, target, time, phase)

    def advance(self, until: float, events: int = 2**62) -> bool:
        """Run what is due before `until`, and say whether the clock got there.

        It stops early after about so many `events`, but never in the middle of an instant.
        Unlike `run(until=...)`, it lands exactly on `until` and adds no event of its own.
        """
        queue, step = self._queue, self.step
        for _ in range(events):
            if not queue or queue[0][0] >= until:
                self._now = max(self._now, until)
                return True
            step()
        while queue and queue[0][0] == self._now:
            step()
        return False

    def __getstate__(self) -> tuple[Any, ...]:
        # Only the order of event numbers matters, so using one up here changes nothing.
        return self._now, self._queue, next(self._eid)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        super().__init__(state[0])
        self._queue, self._eid = state[1], count(state[2])
