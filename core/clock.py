"""A SimPy environment that can be pickled, and that fixes the order within one instant.

It also keeps the one rule for turns that have been handed in: they wait only while accounts come,
act and go. The clock has them answered before it runs anything else, and when it arrives.

This module alone uses SimPy's private `_now`, `_queue` and `_eid`. SimPy has no public way to
pickle its queue or to schedule at an exact time, and the loop in `advance` is faster than its
`step`: `benchmarks/clock.py` measures by how much. A test fails if SimPy changes them.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from heapq import heappop, heappush, heappushpop
from itertools import count
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Protocol

import simpy

from .slots import Slotted


class Phase(IntEnum):
    """What happens first at one instant. Plain SimPy events run with the agents."""

    COMPONENTS = -30
    METRICS = -20
    TIMELINE = -10
    AGENTS = simpy.events.NORMAL


class Stepper(Protocol):
    def step(self) -> float | None:
        """Act, and return the seconds until the next step, or `None` to wait to be woken."""


class Timer(Slotted):
    """Steps its target, and sets itself again for the delay that the target returns.

    It has what SimPy asks of an event in its queue, at half the size of a `simpy.Event`.
    """

    __slots__ = ("env", "phase", "settles", "target")

    env: "Clock"
    _ok, _value = True, None

    def __init__(self, clock: "Clock", target: Stepper | None, phase: int) -> None:
        self.env, self.target, self.phase = clock, target, phase
        self.settles = not getattr(target, "lets_turns_wait", False)

    @property
    def callbacks(self) -> Any:
        return (_fire,)

    @callbacks.setter
    def callbacks(self, callbacks: Any) -> None:
        """SimPy clears an event's callbacks as it runs them, but a timer is used again."""

    def cancel(self) -> None:
        self.target = None


def _fire(timer: Timer) -> None:
    if timer.target is None:
        return
    if timer.settles:
        timer.env.settle()
    delay = timer.target.step()
    if delay is None:
        return
    if not delay >= 0:
        raise _bad_delay(timer, delay)
    clock = timer.env
    heappush(clock._queue, (clock._now + delay, timer.phase, next(clock._eid), timer))  # type: ignore[misc]


def _bad_delay(timer: Timer, delay: float) -> ValueError:
    return ValueError(f"{type(timer.target).__name__}.step() returned the delay {delay}")


@contextmanager
def fewer_collections() -> Iterator[None]:
    """A run makes many lasting objects and few cycles, so the collector's usual pace is waste."""
    usual = gc.get_threshold()
    gc.set_threshold(usual[0] and max(usual[0], 50_000), *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)


class Clock(simpy.Environment):
    if not TYPE_CHECKING:
        now = property(attrgetter("_now"))  # As SimPy's, without a call in Python.

    def __init__(self) -> None:
        super().__init__(0.0)
        self.settle: Callable[[], object] = tuple
        """Answers the turns that are waiting. The world puts its own here."""

    def wake(self, target: Stepper, time: float, phase: Phase = Phase.AGENTS) -> Timer:
        """Call `target.step()` at exactly `time`."""
        if not time >= self._now:
            raise ValueError(f"cannot wake {type(target).__name__} at {time}, which is past")
        timer = Timer(self, target, int(phase))
        heappush(self._queue, (time, timer.phase, next(self._eid), timer))  # type: ignore[misc]
        return timer

    def advance(self, until: float, events: int = 2**62) -> bool:
        """Run what is due before `until`, and say whether the clock got there.

        It stops early after about so many `events`, but never in the middle of an instant.
        Unlike `run(until=...)`, it lands exactly on `until` and adds no event of its own.
        """
        queue: list[Any] = self._queue
        numbers = self._eid
        while queue and (queue[0][0] < until if events > 0 else queue[0][0] == self._now):
            if type(queue[0][3]) is not Timer:
                events -= 1
                self.step()
                continue
            # The same as `step`, without what timers do not use. Most time is spent here.
            now, phase, _, timer = heappop(queue)
            while True:
                self._now, events = now, events - 1
                if timer.target is None:
                    break
                if timer.settles:
                    self.settle()
                if (delay := timer.target.step()) is None:
                    break
                if not delay >= 0:
                    raise _bad_delay(timer, delay)
                now, phase, _, timer = due = heappushpop(
                    queue, (now + delay, phase, next(numbers), timer)
                )
                if now >= until or events <= 0 or type(timer) is not Timer:
                    heappush(queue, due)
                    break
        if queue and queue[0][0] < until:
            return False
        self._now = max(self._now, until)
        self.settle()
        return True

    def step(self) -> None:
        queue: list[Any] = self._queue
        if queue and type(queue[0][3]) is not Timer:
            self.settle()
        super().step()

    def __getstate__(self) -> tuple[Any, ...]:
        # Only the order of event numbers matters, so using one up here changes nothing.
        # By column, as pickle would otherwise keep a note of each of a million tuples.
        return self._now, next(self._eid), self.settle, *zip(*self._queue, strict=True)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        now, next_id, self.settle, *columns = state
        super().__init__(now)
        self._queue, self._eid = list(zip(*columns, strict=True)), count(next_id)
