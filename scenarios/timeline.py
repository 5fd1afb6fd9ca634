"""Timeline entries, and the steps that they unfold into."""

import math
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import count, takewhile
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import Field, model_validator

from ..core import limits
from ..core.errors import InputError, SettingError
from ..core.kinds import IN_FILE
from ..core.settings import Settings
from ..core.units import Duration, Period, Share, Text, format_duration

RAMP_STEPS = 50


class Move(Settings):
    """Accounts change population, as when they are hijacked. They keep id and reputation."""

    to: Text
    """The population that they join."""
    share: Share | None = None
    """The share of the population that moves."""
    count: int | None = Field(None, ge=0)
    """In place of a share: how many accounts move."""

    @model_validator(mode="after")
    def _one_amount(self) -> Self:
        if (self.share is None) == (self.count is None):
            raise InputError("give either a share or a count")
        return self


class Entry(Settings):
    name: Text | None = None
    """Gives the entry a path, as in `timeline.peak.at`, and a label in figures."""
    at: Duration
    """When it happens. Time 0 is midnight at the start of day 1."""
    lasts: Period | None = Field(None, alias="for")
    """After this long, counted from `at`, it is undone. Without it, the change is for good."""
    ramp: Period | None = None
    """Numbers change evenly over this time, in 50 steps. Without it, at once."""
    every: Period | None = None
    """It repeats this often."""
    until: Duration | None = None
    """No repeat begins at or after this time."""
    population: Text | None = None
    """The population that it concerns."""
    changes: dict[str, Any] | None = Field(None, alias="set", min_length=1)
    """New values: for keys of the population, or without one, for whole dotted paths."""
    move: Move | None = None
    """Moves accounts to another population."""
    arrive: int | None = Field(None, ge=0, le=limits.AGENTS)
    """This many extra agents arrive together."""

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if sum(kind is not None for kind in (self.changes, self.move, self.arrive)) != 1:
            raise InputError("an entry does exactly one of set, move and arrive")
        if self.changes is None and self.population is None:
            raise SettingError(("population",), "this key is required with move and arrive")
        if self.move and self.move.to == self.population:
            raise SettingError(("move", "to"), "the accounts are in this population already")
        if self.until is not None and (self.every is None or self.until <= self.at):
            raise SettingError(("until",), "needs an every, and must come after at")
        if self.ramp and self.lasts and self.ramp >= self.lasts:
            raise SettingError(("ramp",), "must be shorter than for, which includes it")
        if self.every and (self.every < (self.lasts or 0) or self.every <= (self.ramp or 0)):
            raise SettingError(("every",), "the entry would begin again before it is over")
        return self

    def paths(self) -> dict[str, Any]:
        """What it sets, by whole dotted path."""
        prefix = f"populations.{self.population}." if self.population else ""
        return {prefix + key: value for key, value in (self.changes or {}).items()}

    def starts(self, duration: float) -> Iterator[float]:
        if self.every is None:
            return iter([self.at])
        last = min(duration, math.inf if self.until is None else self.until)
        return takewhile(lambda time: time < last, (self.at + n * self.every for n in count()))

    def is_attack(self, hostile: set[str]) -> bool:
        if self.changes is None:
            return (self.move.to if self.move else self.population) in hostile
        for path, value in self.paths().items():
            section, name, *keys = [*path.split("."), ""]
            empties = keys[:1] in (["size"], ["share"]) and not str(value or 0).strip("0.%")
            if section == "populations" and (
                value == "malicious" or (name in hostile and not empties)
            ):
                return True
        return False

    def describe(self) -> str:
        if self.move:
            amount = self.move.count if self.move.share is None else f"{self.move.share * 100:g}%"
            return f"{amount} of {self.population} move to {self.move.to}"
        if self.changes is None:
            return f"{self.arrive} {self.population} arrive"
        changes = ", ".join(f"{key} = {value}" for key, value in self.changes.items())
        return f"{self.population}: {changes}" if self.population else changes

    def plugin_files(self) -> Iterator[Path]:
        values = list((self.changes or {}).values())
        while values:
            value = values.pop()
            if isinstance(value, dict | list):
                values += value.values() if isinstance(value, dict) else value
            elif match := IN_FILE.fullmatch(str(value)):
                yield Path(match["file"])


class StepKind(IntEnum):
    """In order, within one instant."""

    END = 0
    ADVANCE = 1


class Step(NamedTuple):
    time: float
    kind: StepKind
    entry: int
    repeat: int
    progress: float
    """How much of the entry is in force after this step: 0 as a ramp begins, 1 when it is all."""


def unfold(entries: Sequence[Entry], duration: float) -> list[Step]:
    """Every step before the end, in order."""
    steps = []
    for index, entry in enumerate(entries):
        progress = [n / RAMP_STEPS for n in range(RAMP_STEPS + 1)] if entry.ramp else [1.0]
        for repeat, start in enumerate(entry.starts(duration)):
            steps += [
                Step(start + part * (entry.ramp or 0), StepKind.ADVANCE, index, repeat, part)
                for part in progress
            ]
            if entry.lasts:
                # Rounding must not carry an ending past the next start.
                again = entry.at + (repeat + 1) * entry.every if entry.every else math.inf
                steps.append(Step(min(start + entry.lasts, again), StepKind.END, index, repeat, 0))
            if len(steps) > limits.TIMELINE_STEPS:
                raise SettingError(
                    (index,), f"the timeline is past the limit of {limits.TIMELINE_STEPS:,} steps"
                )
    return sorted(step for step in steps if step.time < duration)


def check_entries(entries: Sequence[Entry], duration: float) -> None:
    names = [entry.name for entry in entries]
    for index, entry in enumerate(entries):
        if entry.at >= duration:
            at, end = format_duration(entry.at), format_duration(duration)
            raise SettingError((index, "at"), f"{at} is not before the run's end, at {end}")
        if entry.name is not None and entry.name in names[:index]:
            raise SettingError((index, "name"), f"an earlier entry is named '{entry.name}' too")
    unfold(entries, duration)


def intervals(entries: Sequence[Entry], duration: float) -> list[dict[str, Any]]:
    """When each entry is in force, for `run.json`. One that is for good has no `end`."""
    return [
        {
            "name": entry.name,
            "start": start,
            "end": start + entry.lasts if entry.lasts else None,
            "population": entry.population,
            "description": entry.describe(),
        }
        for entry in entries
        for start in entry.starts(duration)
    ]
