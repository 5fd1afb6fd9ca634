"""The steps that a timeline's entries unfold into."""

import math
from collections.abc import Sequence
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from ..core import limits
from ..core.dates import format_time
from ..core.errors import SettingError
from .timeline import Entry

RAMP_STEPS = 50


class StepKind(IntEnum):
    """In order, within one instant."""

    END = 0
    ADVANCE = 1
    RETREAT = 2


class TimelineStep(NamedTuple):
    time: float
    kind: StepKind
    entry: int
    progress: float
    """How much of the entry is in force after this step: 0 as a ramp begins, 1 when it is all."""


def unfold(entries: Sequence[Entry], duration: float) -> list[TimelineStep]:
    """Every step before the end, in order."""
    steps = []
    for index, entry in enumerate(entries):
        pattern = _pattern(entry)
        for start in entry.starts(duration):
            for offset, kind, progress in pattern:
                steps.append(TimelineStep(start + offset, kind, index, progress))
            if entry.lasts:
                # Rounding must not carry an ending past the next start.
                end = min(start + entry.lasts, entry.start_after(start))
                steps.append(TimelineStep(end, StepKind.END, index, 0))
    return sorted(step for step in steps if step.time < duration)


def _pattern(entry: Entry) -> list[tuple[float, StepKind, float]]:
    """One repeat, short of its end: each step's time from the start, its kind and its progress."""
    parts = [n / RAMP_STEPS for n in range(RAMP_STEPS + 1)]
    pattern = [
        (part * (entry.ramp or 0), StepKind.ADVANCE, part)
        for part in (parts if entry.ramp else [1.0])
    ]
    if entry.lasts and entry.ramp_down:
        pattern += [
            (entry.lasts - part * entry.ramp_down, StepKind.RETREAT, part)
            for part in parts[-2:0:-1]
        ]
    return pattern


def check_entries(entries: Sequence[Entry], duration: float, start: str) -> None:
    names, room = [entry.name for entry in entries], limits.TIMELINE_STEPS
    for index, entry in enumerate(entries):
        if entry.at is not None and entry.at >= duration:
            at, end = format_time(entry.at, start), format_time(duration, start)
            raise SettingError((index, "at"), f"{at} is not before the run's end, at {end}")
        if entry.name is not None and entry.name in names[:index]:
            raise SettingError((index, "name"), f"an earlier entry is named '{entry.name}' too")
        each = len(_pattern(entry)) + bool(entry.lasts)
        repeats = len(list(islice(entry.starts(duration), math.ceil(room / each) + 1)))
        repeats += entry.when is not None
        if not repeats:
            key = "on" if entry.on else "except"
            raise SettingError((index, key), "no repeat of the entry falls on a day that is left")
        if (room := room - repeats * each) < 0:
            raise SettingError(
                (index,), f"the timeline is past the limit of {limits.TIMELINE_STEPS:,} steps"
            )
