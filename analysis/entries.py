"""How a metric stood before, during and after each entry of the timeline."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import pandas as pd

from ..core.errors import InputError
from ..core.units import parse_number
from .times import Calendar

_NOTICEABLE = 0.05
"""The least change, as a share of the level before, that counts as harm."""
_RECENT = 5
"""So many readings before an entry show what is usual."""


class StoredEntry(NamedTuple):
    """An entry of the timeline, with all of its repeats."""

    name: str
    description: str
    start: float
    end: float | None
    """Of its last repeat. One that is for good, or happens in an instant, has none."""
    last_start: float
    times: int

    def when(self, calendar: Calendar) -> str:
        if self.times > 1:
            last = self.last_start if self.end is None else self.end
            return f"{self.times:,} times {calendar.stretch(self.start, last)}"
        if self.end is None:
            return calendar.at(self.start)
        return calendar.stretch(self.start, self.end)


class Course(NamedTuple):
    """A reading that the run does not have is NaN."""

    before: float
    worst: float
    after: float
    last: float
    """The same as `after`, or without one the run's last reading."""
    harmed: bool
    """It became clearly worse than it was in any of the last readings before."""
    lasting: bool
    """It was still so at `last`."""


def paired(
    intervals: Iterable[Mapping[str, Any]], settings: Mapping[str, Any]
) -> list[Mapping[str, Any]]:
    """The `intervals` of `run.json`, where one that undoes an earlier one becomes its end."""
    found: list[dict[str, Any]] = []
    begun: dict[tuple[str, ...], dict[str, Any]] = {}
    for one in sorted(intervals, key=lambda one: one["start"]):
        prefix = f"populations.{one['population']}." if one.get("population") else ""
        changes = re.findall(r"([\w.-]+) = (.*?)(?=, [\w.-]+ = |$)", one["description"])
        paths = tuple(sorted(prefix + key for key, _ in changes)) if one["end"] is None else ()
        undoes = all(_is_set(settings, prefix + key, text) for key, text in changes)
        if undoes and paths in begun:
            begun.pop(paths)["end"] = one["start"]
            continue
        found.append(dict(one))
        if paths and not undoes:
            begun[paths] = found[-1]
    return list(found)


def _is_set(settings: Any, path: str, text: str) -> bool:
    """Whether a scenario starts with that value. A key that it lacks is off."""
    for key in path.split("."):
        settings = settings.get(key) if isinstance(settings, Mapping) else None
    with suppress(InputError):
        return parse_number(text) == parse_number(settings or 0)
    return text == str(settings.get("kind") if isinstance(settings, Mapping) else settings)


def entries(intervals: Iterable[Mapping[str, Any]]) -> list[StoredEntry]:
    """From the `intervals` of `run.json`, in the order in which they begin."""
    repeats: dict[tuple[str, str], list[Mapping[str, Any]]] = {}
    for one in sorted(intervals, key=lambda one: one["start"]):
        repeats.setdefault((one["name"] or one["description"], one["description"]), []).append(one)
    return [
        StoredEntry(name, description, own[0]["start"], own[-1]["end"], own[-1]["start"], len(own))
        for (name, description), own in repeats.items()
    ]


def course(
    line: "pd.Series[float]",
    entry: StoredEntry,
    timeline: Sequence[StoredEntry],
    lower_is_better: bool,
) -> Course:
    """Of a metric's readings by time.

    Before is the last reading up to the entry's start, since components act before the timeline.
    After is the last one before a later entry begins, and there is none if the entry lasts to the
    end. The worst is of before, after, and all up to the first reading that covers the end.
    """
    signed = line if lower_is_better else -line
    earlier, later = signed[signed.index <= entry.start], signed[signed.index > entry.start]
    before = earlier.iloc[-1] if len(earlier) else math.nan
    worst = after = last = math.nan
    if len(later):
        end = entry.last_start if entry.end is None else entry.end
        following = [one.start for one in timeline if one.start >= end and one.start > entry.start]
        covering = later.index[later.index >= end].min() if later.index[-1] >= end else math.inf
        later = later[later.index <= max(min(following, default=math.inf), covering)]
        worst = (later if entry.end is None else later[later.index <= covering]).max()
        last = later.iloc[-1]
        if later.index[-1] > end:
            after, worst = last, max(worst, last)
    noise = earlier.diff().abs().median() if len(earlier) > 2 else 0
    bar = earlier.tail(_RECENT).max() + max(_NOTICEABLE * abs(before), 3 * noise)
    worst = before if before > worst else worst
    sign = 1 if lower_is_better else -1
    return Course(
        sign * before, sign * worst, sign * after, sign * last, bool(worst > bar), bool(last > bar)
    )
