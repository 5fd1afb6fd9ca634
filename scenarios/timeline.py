"""The entries of a timeline."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import Field, PrivateAttr, model_validator

from ..core import limits
from ..core.dates import Days, DaySet, Moment, current_start
from ..core.errors import InputError, SettingError
from ..core.formula import Condition
from ..core.kinds import IN_FILE, without_folders
from ..core.settings import Settings
from ..core.units import DAY, Period, Share, Text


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
    at: Moment | None = None
    """When it happens: a time from midnight at the start of day 1, or a date if `start` is one."""
    when: Condition | None = None
    """In place of `at`: the first time that a condition on metrics holds, as in
    `vote.accuracy < 0.8`."""
    lasts: Period | None = Field(None, alias="for")
    """It is undone this long after `at`."""
    ramp: Period | None = None
    """Numbers change evenly over this time."""
    ramp_down: Period | None = None
    """Numbers change evenly back over this time, at the end of `for`."""
    every: Period | None = None
    """It repeats this often."""
    until: Moment | None = None
    """No repeat begins at or after this time."""
    on: Days | None = None
    """It repeats only on these days: weekdays, numbers from 1, dates, or ranges `FIRST..LAST`."""
    excepted: Days | None = Field(None, alias="except")
    """It does not repeat on these days, which are written as for `on`."""
    population: Text | None = None
    """The population that it concerns."""
    changes: dict[str, Any] | None = Field(None, alias="set", min_length=1)
    """New values: for keys of the population, or without one, for whole dotted paths."""
    move: Move | None = None
    """Moves accounts to another population."""
    arrive: int | None = Field(None, ge=0, le=limits.AGENTS)
    """This many extra agents arrive together."""

    _start: str = PrivateAttr(default_factory=current_start)

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if sum(kind is not None for kind in (self.changes, self.move, self.arrive)) != 1:
            raise InputError("an entry does exactly one of set, move and arrive")
        if self.at is None and self.when is None:
            raise SettingError(("at",), "this key is required, unless there is a when")
        if self.when is not None and (self.at is not None or self.every is not None):
            problem = "an entry with a when happens once, and has neither at nor every"
            raise SettingError(("every" if self.at is None else "at",), problem)
        if self.changes is None and self.population is None:
            raise SettingError(("population",), "this key is required with move and arrive")
        if self.move and self.move.to == self.population:
            raise SettingError(("move", "to"), "the accounts are in this population already")
        if self.until is not None and (self.every is None or self.until <= (self.at or 0)):
            raise SettingError(("until",), "needs an every, and must come after at")
        if self.ramp and self.lasts and self.ramp >= self.lasts:
            raise SettingError(("ramp",), "must be shorter than for, which includes it")
        if self.ramp_down and self.ramp_down + (self.ramp or 0) > (self.lasts or 0):
            raise SettingError(("ramp_down",), "needs a for that includes both it and any ramp")
        for key, days in (("on", self.on), ("except", self.excepted)):
            if days and self.every is None:
                raise SettingError(
                    (key,), "chooses among repeats, so it needs an every, such as 1d"
                )
        if self.on == []:
            raise SettingError(("on",), "name at least one day")
        if self.every and (self.every < (self.lasts or 0) or self.every <= (self.ramp or 0)):
            raise SettingError(("every",), "the entry would begin again before it is over")
        return self

    def paths(self) -> dict[str, Any]:
        """What it sets, by whole dotted path."""
        prefix = f"populations.{self.population}." if self.population else ""
        return {prefix + key: value for key, value in (self.changes or {}).items()}

    def starts(self, duration: float) -> Iterator[float]:
        """There are none while it waits for its condition."""
        if self.at is None:
            return
        if self.every is None:
            yield self.at
            return
        last = min(duration, math.inf if self.until is None else self.until)
        on, excepted = (days and DaySet.of(days, self._start) for days in (self.on, self.excepted))
        repeat = 0
        while (time := self.at + repeat * self.every) < last:
            repeat, day = repeat + 1, int(time // DAY)
            if (on and day not in on) or (excepted and day in excepted):
                repeat = max(repeat, math.floor(((day + 1) * DAY - self.at) / self.every))
            else:
                yield time

    def start_after(self, start: float) -> float:
        """When the next repeat is due, whether or not it is on a day that is left out."""
        if self.every is None or self.at is None:
            return math.inf
        return self.at + (round((start - self.at) / self.every) + 1) * self.every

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
        changes = ", ".join(
            f"{key} = {value}" for key, value in without_folders(self.changes).items()
        )
        return f"{self.population}: {changes}" if self.population else changes

    def plugin_files(self) -> Iterator[Path]:
        values = list((self.changes or {}).values())
        while values:
            value = values.pop()
            if isinstance(value, dict | list):
                values += value.values() if isinstance(value, dict) else value
            elif match := IN_FILE.fullmatch(str(value)):
                yield Path(match["file"])


def intervals(entries: Sequence[Entry], duration: float) -> list[dict[str, Any]]:
    """When each entry is in force, for `run.json`. One that is for good has no `end`."""
    return [
        {
            "name": entry.name,
            "start": start,
            "end": start + entry.lasts if entry.lasts else None,
            "population": entry.population,
            "description": entry.describe() + (f", when {entry.when}" if entry.when else ""),
        }
        for entry in entries
        for start in entry.starts(duration)
    ]
