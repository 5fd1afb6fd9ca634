"""Performs a timeline, on a running simulation or in a dry run."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from ..core.dates import format_time
from ..core.errors import InputError, SettingError, dotted, suggest
from ..core.units import round_half_up
from . import changes
from .changes import Part
from .ramps import Ramps, can_ramp, in_form_of, part_way
from .schema import Scenario
from .sizes import later_sizes
from .steps import StepKind, TimelineStep, unfold
from .timeline import Entry

_NOTHING_RAMPS = (
    "only numbers can ramp, and this entry sets none. A list or a distribution can, if it had the "
    "same form before"
)


class TimelineTarget(Protocol):
    """What a timeline acts on. Accounts go by their ids."""

    def headcounts(self) -> dict[str, int]: ...
    def configure(self, part: Part, settings: Any, values: dict[str, Any]) -> None: ...
    def resize(self, population: str, size: int, leaves_at: float) -> Sequence[int]: ...
    def arrive(self, population: str, count: int, leaves_at: float) -> Sequence[int]: ...
    def dismiss(self, population: str, accounts: Sequence[int]) -> None: ...
    def move(self, source: str, target: str, count: int, occasion: str) -> Sequence[int]: ...
    def move_back(self, accounts: Sequence[int], source: str, target: str) -> None: ...


@dataclass
class _InForce:
    """An entry that has begun, with what it takes to carry on with it and to undo it."""

    ends_at: float
    targets: dict[str, Any] = field(default_factory=dict)
    earlier: dict[str, Any] = field(default_factory=dict)
    ramps: Ramps = field(default_factory=dict)
    added: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    """The accounts that it has added to each population, and how many it has removed."""
    removed: Counter[str] = field(default_factory=Counter)
    total: int = 0
    """How many accounts are to arrive or move, and how many have."""
    done: int = 0
    accounts: list[int] = field(default_factory=list)


class TimelineRunner:
    def __init__(self, scenario: Scenario, target: TimelineTarget) -> None:
        self.scenario = scenario
        """The settings as they stand."""
        self.target = target
        self.steps = unfold(scenario.timeline, scenario.duration)
        self.fired: dict[int, float] = {}
        """When each entry with a `when` has begun, by its place."""
        self._position = 0
        self._in_force: dict[int, _InForce] = {}
        self._just_set: list[int] = []
        """The entries that have taken effect in this instant."""

    @property
    def due(self) -> float | None:
        """The time of the next step."""
        return self.steps[self._position].time if self._position < len(self.steps) else None

    def follow(self, scenario: Scenario) -> None:
        """Take on another duration or timeline, which has the same steps so far."""
        self.scenario = self.scenario.replace(
            duration=scenario.duration, timeline=scenario.timeline
        )
        self.steps = unfold(self.entries, scenario.duration)

    @property
    def entries(self) -> list[Entry]:
        """The timeline, in which an entry whose condition has been met has its time."""
        return [
            entry.replace(at=self.fired[index]) if index in self.fired else entry
            for index, entry in enumerate(self.scenario.timeline)
        ]

    def perform(self, now: float) -> None:
        """Take all the steps that are due at this instant."""
        first = self._position
        while self.due == now:
            self._position += 1
        self.take(self.steps[first : self._position])

    def fire(self, index: int, now: float) -> bool:
        """Begin an entry with a `when`, after this instant's other steps. It goes on waiting while
        another entry holds a key that it sets."""
        if self._holder(self.scenario.timeline[index].paths()):
            return False
        self.fired[index] = now
        self.follow(self.scenario)
        self._position += 1
        self._take([step for step in self.steps if step.entry == index][:1])
        return True

    def take(self, instant: Sequence[TimelineStep]) -> None:
        self._just_set = []
        self._take(instant)

    def _take(self, instant: Sequence[TimelineStep]) -> None:
        actions = {
            StepKind.END: self._end,
            StepKind.ADVANCE: self._advance,
            StepKind.RETREAT: self._retreat,
        }
        for step in instant:
            entry = self.scenario.timeline[step.entry]
            try:
                actions[step.kind](step, entry)
            except InputError as error:
                raise _at_entry(error, entry).under("timeline", step.entry) from None
            if step.kind is StepKind.ADVANCE and not entry.ramp:
                self._just_set.append(step.entry)

    def _advance(self, step: TimelineStep, entry: Entry) -> None:
        if step.entry not in self._in_force:
            self._in_force[step.entry] = self._begin(step, entry)
        state = self._in_force[step.entry]
        if entry.changes is not None:
            self._set(state.targets | part_way(state.ramps, step.progress), state)
        elif count := round_half_up(state.total * step.progress) - state.done:
            state.done += count
            population = str(entry.population)
            if entry.move:
                occasion = f"move {population} {step.time!r}"
                state.accounts += self.target.move(population, entry.move.to, count, occasion)
            else:
                state.accounts += self.target.arrive(population, count, state.ends_at)
        if step.progress == 1 and not entry.lasts:
            del self._in_force[step.entry]

    def _begin(self, step: TimelineStep, entry: Entry) -> _InForce:
        state = _InForce(step.time + (entry.lasts or math.inf))
        headcounts = self.target.headcounts()
        self._check_names(entry, headcounts)
        if entry.move:
            present = headcounts[str(entry.population)]
            state.total = entry.move.count or round_half_up((entry.move.share or 0) * present)
        elif entry.changes is None:
            state.total = entry.arrive or 0
        else:
            state.targets = changes.with_consequences(self.scenario, entry.paths())
            self._check_free(step, state.targets)
            for path in state.targets:
                self._remember(state, path)
            if entry.ramp or entry.ramp_down:
                state.ramps = self._ramps(state.targets, headcounts)
                if not state.ramps:
                    key = "ramp" if entry.ramp else "ramp_down"
                    raise SettingError((key,), _NOTHING_RAMPS)
        return state

    def _retreat(self, step: TimelineStep, entry: Entry) -> None:
        state = self._in_force[step.entry]
        if entry.changes is None:
            self._undo_accounts(entry, state, round_half_up(state.total * step.progress))
            return
        values = part_way(state.ramps, step.progress)
        self._configure(values)
        for population, size in self._sizes(values).items():
            present, added = self.target.headcounts()[population], state.added[population]
            # It gives back only what the entry itself has added or removed.
            if (surplus := min(present - size, len(added))) > 0:
                self.target.dismiss(population, added[: -surplus - 1 : -1])
                del added[-surplus:]
            elif (lack := min(size - present, state.removed[population])) > 0:
                self.target.resize(population, present + lack, math.inf)
                state.removed[population] -= lack

    def _undo_accounts(self, entry: Entry, state: _InForce, keep: int) -> None:
        """Send away or back the accounts that the entry brought, but for the first few."""
        accounts = state.accounts[keep:]
        del state.accounts[keep:]
        if entry.move:
            self.target.move_back(accounts, str(entry.population), entry.move.to)
        else:
            self.target.dismiss(str(entry.population), accounts)

    def _end(self, step: TimelineStep, entry: Entry) -> None:
        state = self._in_force.pop(step.entry)
        if entry.changes is None:
            self._undo_accounts(entry, state, 0)
        else:
            self._configure(state.earlier)
            for population, accounts in state.added.items():
                self.target.dismiss(population, accounts[::-1])
            for population, count in state.removed.items():
                self.target.resize(
                    population, self.target.headcounts()[population] + count, math.inf
                )

    def _set(self, values: dict[str, Any], state: _InForce) -> None:
        self._configure(values)
        headcounts = self.target.headcounts()
        for population, size in self._sizes(values).items():
            added = state.added[population]
            if (surplus := headcounts[population] - size) > 0:
                state.removed[population] += max(surplus - len(added), 0)
                del added[-surplus:]
            added += self.target.resize(population, size, state.ends_at)

    def _sizes(self, values: dict[str, Any]) -> dict[str, int]:
        """Of the populations that these paths resize."""
        named = {
            name: self.scenario.populations[name] for name in map(self._resized, values) if name
        }
        return later_sizes(named, self.target.headcounts())

    def _configure(self, values: dict[str, Any]) -> None:
        self.scenario, parts = changes.apply(self.scenario, values)
        for part in parts:
            own = {
                path: value
                for path, value in values.items()
                if path.startswith(dotted(part.keys) + ".")
            }
            self.target.configure(part, part.of(self.scenario), own)

    def _resized(self, path: str) -> str | None:
        """The population whose number of accounts this path sets."""
        section, *keys = path.split(".")
        is_amount = section == "populations" and keys[1:] in (["size"], ["share"])
        by_size = keys[-1:] == ["size"] or self.scenario.environment.shares_of == "accounts"
        return keys[0] if is_amount and by_size else None

    def _remember(self, state: _InForce, path: str) -> None:
        path = changes.first_unset(self.scenario, path)
        state.earlier[path] = changes.current(self.scenario, path)
        if population := self._resized(path):
            for key in (f"populations.{population}.size", f"populations.{population}.share"):
                state.earlier[key] = changes.current(self.scenario, key)

    def _ramps(self, targets: dict[str, Any], headcounts: dict[str, int]) -> Ramps:
        arrived, _ = changes.apply(self.scenario, targets)
        ramps = {}
        for path in targets:
            start, end = changes.current(self.scenario, path), changes.current(arrived, path)
            if population := self._resized(path):
                start = headcounts[population]
                start = (
                    start / max(sum(headcounts.values()), 1) if path.endswith("share") else start
                )
            if end is not None:
                start, end = in_form_of(end, start), in_form_of(start, end)
            if can_ramp(start, end):
                ramps[path] = start, end
            elif type(end) in (int, float):
                keys = tuple(path.split("."))
                raise SettingError(keys, "cannot ramp, as it is not a number before")
        return ramps

    def _check_names(self, entry: Entry, headcounts: dict[str, int]) -> None:
        named = self.scenario.populations
        # Accounts can be moved out of an environment's own population, but that is all.
        sources = headcounts if entry.move else named
        destination = entry.move.to if entry.move else None
        for keys, name, choices in (
            (("population",), entry.population, sources),
            (("move", "to"), destination, named),
        ):
            if name is not None and name not in choices:
                raise SettingError(
                    keys, f"the scenario has no population '{name}'. {suggest(name, choices)}"
                )

    def _check_free(self, step: TimelineStep, targets: dict[str, Any]) -> None:
        if found := self._holder(targets):
            name = self.scenario.timeline[found[0]].name or found[0]
            when = format_time(step.time, self.scenario.start)
            raise SettingError(
                tuple(found[1].split(".")), f"at {when}, timeline.{name} holds this too"
            )

    def _holder(self, targets: dict[str, Any]) -> tuple[int, str] | None:
        """An entry that holds one of these paths, and the path."""
        held = {index: list(state.targets) for index, state in self._in_force.items()}
        for index in reversed(self._just_set):
            held.setdefault(index, list(self.scenario.timeline[index].paths()))
        for index, paths in held.items():
            for path in targets:
                if any(overlap(path, other_path) for other_path in paths):
                    return index, path
        return None


def overlap(one: str, other: str) -> bool:
    one, other = (f"{path}.".replace(".share.", ".size.") for path in (one, other))
    return one.startswith(other) or other.startswith(one)


def _at_entry(error: InputError, entry: Entry) -> SettingError:
    """A mistake in the settings that an entry leads to, at the entry's own key."""
    if not isinstance(error, SettingError):
        return SettingError((), str(error))
    if error.path[:1] in (("population",), ("move",), ("ramp",), ("ramp_down",)):
        return error
    found = dotted(error.path)
    for key, path in zip(entry.changes or {}, entry.paths(), strict=True):
        if f"{found}.".startswith(f"{path}."):
            return SettingError(("set", key, *error.path[path.count(".") + 1 :]), error.problem)
    return SettingError(("set",), str(error))
