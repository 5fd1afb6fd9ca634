"""A SimPy environment that can be pickled, and that fixes the order within one instant."""

from enum import IntEnum
from heapq import heappop, heappush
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

    __slots__ = ("env", "phase", "target")

    env: "Clock"
    _ok, _value = True, None

    def __init__(self, clock: "Clock", target: Stepper | None, phase: int) -> None:
        self.env, self.target, self.phase = clock, target, phase

    @property
    def callbacks(self) -> Any:
        return (_ring,)

    @callbacks.setter
    def callbacks(self, callbacks: Any) -> None:
        """SimPy clears an event's callbacks as it runs them, but an alarm is used again."""

    def __getstate__(self) -> tuple[Any, ...]:
        return self.env, self.target, self.phase

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.env, self.target, self.phase = state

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
    heappush(clock._queue, (clock._now + delay, alarm.phase, next(clock._eid), alarm))  # type: ignore[misc]


class Clock(simpy.Environment):
    def __init__(self) -> None:
        super().__init__(0.0)

    def wake(self, target: Stepper, time: float, phase: Phase = Phase.AGENTS) -> Alarm:
        """Call `target.step()` at exactly `time`."""
        if not time >= self._now:
            raise ValueError(f"cannot wake {type(target).__name__} at {time}, which is past")
        alarm = Alarm(self, target, int(phase))
        heappush(self._queue, (time, alarm.phase, next(self._eid), alarm))  # type: ignore[misc]
        return alarm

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
            if type(queue[0][3]) is Alarm:  # The same as `step`, without what alarms do not use.
                self._now, _, _, alarm = heappop(queue)
                _ring(alarm)  # type: ignore[arg-type]
            else:
                step()
        while queue and queue[0][0] == self._now:
            step()
        return False

    def __getstate__(self) -> tuple[Any, ...]:
        # Only the order of event numbers matters, so using one up here changes nothing.
        # By column, as pickle would otherwise keep a note of each of a million tuples.
        return self._now, next(self._eid), *zip(*self._queue, strict=True)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        now, next_id, *columns = state
        super().__init__(now)
        self._queue, self._eid = list(zip(*columns, strict=True)), count(next_id)
