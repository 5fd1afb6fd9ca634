"""Mesa's model and agent, on a SimPy clock. The differences between Mesa versions end here."""

from array import array
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import mesa
import numpy as np

from .arrays import Floats, Ints
from .clock import Clock, Timer, fewer_collections
from .recorder import Recorder
from .slots import Slotted
from .streams import Stream, key_of
from .units import HOUR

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
    """A run's clock and random draws."""

    stream: Stream
    """The world's random draws."""
    clock: Clock
    """`clock.wake(target, time)` calls `target.step()` then, and again after the seconds that
    each step returns."""
    notes: list[str]
    """Sentences for the user about this run. Append your own."""
    step_seconds: float = HOUR
    """How far one `step()` moves the clock, for those who step by hand."""

    def __init__(self, seed: int, duration: float, start: str = "monday") -> None:
        self._tells_mesa = False
        super().__init__(rng=int(seed))
        self.duration = duration
        self.start = start
        self.clock = Clock()
        self.stream = Stream(key_of(seed))
        self.recorder = Recorder()
        self.agents_by_id: dict[int, Agent] = {}
        self.joined = JoinTimes()
        self.on_removal: list[Callable[[Agent], None]] = []
        self.on_metrics: list[Callable[[str, Mapping[str, float]], None]] = []
        """Each is given a component's name, or `environment`, and the metrics just recorded."""
        self.notes = []

    if TYPE_CHECKING:

        @property
        def now(self) -> float:
            """The simulated time, in seconds from the start."""

    else:  # It is read dozens of times in a turn, and this spares a call in Python.
        now = property(attrgetter("clock.now"), doc="The simulated time, in seconds.")

    # Mesa's sets of agents are a quarter of an agent's memory, so they are filled on first use.

    def register_agent(self, agent: Any) -> None:
        if self._tells_mesa or not isinstance(agent, Agent):
            self._tell_mesa()
            super().register_agent(agent)
        if not isinstance(agent, Agent):  # Mesa's own count knows nothing of our agents.
            _MESA_IDS.pop(self, None)
            agent.unique_id = self.joined.add(self.now)

    def deregister_agent(self, agent: Any) -> None:
        if self._tells_mesa:
            super().deregister_agent(agent)

    def _tell_mesa(self) -> None:
        if not self._tells_mesa:
            self._tells_mesa = True
            for number, agent in self.agents_by_id.items():
                super().register_agent(agent)
                agent.unique_id = number  # Mesa 3.5 numbers an agent as it registers.

    @property
    def agents(self) -> Any:
        """All agents, as Mesa's `AgentSet`."""
        self._tell_mesa()
        return super().agents

    @property
    def agents_by_type(self) -> Any:
        """An `AgentSet` for each class of agent."""
        self._tell_mesa()
        return super().agents_by_type

    @property
    def agent_types(self) -> list[type]:
        """The classes of the agents that there have been."""
        return list(self.agents_by_type)

    def remove_all_agents(self) -> None:
        self._tell_mesa()
        super().remove_all_agents()

    def step(self) -> None:
        """Move the clock on by `step_seconds`."""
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


class Agent(Slotted, mesa.Agent):  # type: ignore[misc]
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
