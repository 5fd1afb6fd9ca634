"""Mesa's model and agent, on a SimPy clock. The differences between Mesa versions end here."""

from array import array
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import mesa
import numpy as np

from .arrays import Floats, Ints
from .clock import Clock, Timer, fewer_collections
from .recorder import Recorder
from .streams import Stream, key_of
from .units import HOUR, WeekdayName

_MESA_IDS = getattr(mesa.Agent, "_ids", {})


class JoinTimes:
    """When agents were made. Those who are gone can be forgotten, so that a run stays flat."""

    def __init__(self) -> None:
        self._ids, self._times = array("q"), array("d")
        self._made = 0

    def __len__(self) -> int:
        return len(self._ids)

    def add(self, time: float) -> int:
        """Returns the new agent's id."""
        self._ids.append(self._made)
        self._times.append(time)
        self._made += 1
        return self._made - 1

    def of(self, ids: Ints) -> Floats:
        if len(self._ids) < self._made:
            ids = np.searchsorted(np.frombuffer(self._ids, np.int64), ids)
        return np.frombuffer(self._times)[ids]

    def keep(self, ids: Ints) -> None:
        """`ids` are in rising order."""
        self._ids, self._times = array("q", ids.tobytes()), array("d", self.of(ids).tobytes())


class Model(mesa.Model):  # type: ignore[misc]
    """Simulated time is `now`. Mesa's own `steps` and `time` only count calls of `step()`."""

    step_seconds = HOUR
    """How far one `step()` moves the clock, for those who step by hand."""

    def __init__(self, seed: int, duration: float, start: WeekdayName = "monday") -> None:
        super().__init__(rng=int(seed))
        self.duration = duration
        self.start = start
        self.clock = Clock()
        self.stream = Stream(key_of(seed))
        self.recorder = Recorder()
        self.agents_by_id: dict[int, Agent] = {}
        self.joined = JoinTimes()
        self.on_removal: list[Callable[[Agent], None]] = []
        self.notes: list[str] = []
        """What the user should know about the input, such as rows that were left out."""

    @property
    def now(self) -> float:
        return self.clock._now

    def step(self) -> None:
        self.run_to(self.now + self.step_seconds)

    def run_to(self, time: float) -> None:
        """Run everything that is due before `time`, or before the end if that comes first."""
        with fewer_collections():
            self.clock.advance(min(time, self.duration))
        self.running = self.now < self.duration

    if hasattr(mesa.Model, "schedule_event"):  # From Mesa 3.5 on. Its times are in steps.

        def schedule_event(self, *arguments: Any, **options: Any) -> Any:
            return _MesaEvents(self).add(super().schedule_event, arguments, options)

        def schedule_recurring(self, *arguments: Any, **options: Any) -> Any:
            return _MesaEvents(self).add(super().schedule_recurring, arguments, options)


@dataclass
class _MesaEvents:
    """Fires Mesa's own events from the clock, which Mesa does only under `step()`."""

    model: Model
    due: float = 0.0

    def add(self, schedule: Callable[..., Any], arguments: Any, options: Any) -> Any:
        self._catch_up(self.model.now / self.model.step_seconds)
        event = schedule(*arguments, **options)
        self._follow(event)
        return event

    def step(self) -> None:
        self._catch_up(self.due)
        if hasattr(self._event, "next_scheduled_time"):
            self._follow(self._event)

    def _follow(self, event: Any) -> None:
        self._event, model = event, self.model
        self.due = event.time if hasattr(event, "time") else event.next_scheduled_time
        if self.due is not None:
            model.clock.wake(self, max(self.due * model.step_seconds, model.now))

    def _catch_up(self, time: float) -> None:
        """Mesa counts the steps on the way, but does not take them: the clock is there already."""
        model = self.model
        if time > model.time:
            step, model._user_step = model._user_step, tuple
            try:
                model.run_until(time)
            finally:
                model._user_step = step


class Agent(mesa.Agent):  # type: ignore[misc]
    """A picklable state machine: `step()` acts and returns the delay to the next step."""

    # Slots make an agent a third of the size. A subclass need not declare any.
    __slots__ = ("_timer", "model", "pos", "unique_id")

    model: Model
    unique_id: int

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        # Mesa 3.3 counts ids in a class attribute, which keeps every model alive and starts
        # again after unpickling.
        _MESA_IDS.pop(model, None)
        self.unique_id = model.joined.add(model.now)
        model.agents_by_id[self.unique_id] = self
        self._timer: Timer | None = None

    def step(self) -> float | None:
        return None

    def wake_at(self, time: float) -> None:
        """Take the next step at `time`, in place of any step that was pending."""
        self.sleep()
        self._timer = self.model.clock.wake(self, time)

    def sleep(self) -> None:
        """Drop the pending step."""
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None

    def log(self, event: str, **columns: object) -> None:
        """Write a row to `events`."""
        self.model.recorder["events"].add(
            time=self.model.now, agent=self.unique_id, event=event, **columns
        )

    def remove(self) -> None:
        self.sleep()
        self.model.agents_by_id.pop(self.unique_id, None)
        for callback in self.model.on_removal:
            callback(self)
        super().remove()

    def __getstate__(self) -> tuple[Any, ...]:
        """Flat, because pickle holds on to every agent's state until it has written them all."""
        return vars(self) or None, *(
            getattr(self, name, ...) for name in _slots(type(self).__mro__)
        )

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        others, *values = state
        for name, value in (
            *zip(_slots(type(self).__mro__), values, strict=True),
            *(others or {}).items(),
        ):
            if value is not ...:
                setattr(self, name, value)


@cache
def _slots(classes: tuple[type, ...]) -> list[str]:
    return [name for base in classes for name in vars(base).get("__slots__", ())]
