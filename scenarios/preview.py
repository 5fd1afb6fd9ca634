"""What a scenario will do, worked out without running it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..core.units import format_duration, format_moment
from .loader import Source, load_scenario
from .schema import Scenario
from .simulation import prepare
from .timeline import Entry


@dataclass(frozen=True)
class Preview:
    scenario: Scenario
    notes: list[str]
    populations: dict[float, dict[str, int | str]]
    """From each time on: numbers of accounts, or shares of arrivals. Ramps show only their ends,
    and random arrivals, lifetimes and bans are not counted."""
    answers: float | None
    """Roughly how many there will be, if the environment can tell."""

    def timeline(self) -> list[tuple[str, str, str]]:
        """For each entry: its name, when it happens, and what it does."""
        return [(one.name or "", self._when(one), one.describe()) for one in self.scenario.timeline]

    def fits(self, component: str) -> int:
        return math.ceil(self.scenario.duration / self.scenario.components[component].every)

    def _when(self, entry: Entry) -> str:
        spans = {"over": entry.ramp, "for": entry.lasts, "every": entry.every, "until": entry.until}
        words = [f"{word} {format_duration(span)}" for word, span in spans.items() if span]
        return ", ".join([format_moment(entry.at, self.scenario.start), *words])


def check(scenario: Source, overrides: Mapping[str, Any] | None = None) -> Preview:
    """Raise an `InputError` for any mistake that can be found before a run."""
    settings = load_scenario(scenario, overrides)
    prepared = prepare(settings)
    intervals = prepared.dry_run.intervals
    by_arrivals = settings.environment.shares_of == "arrivals"
    ramps = [
        (start, start + entry.ramp)
        for entry in settings.timeline
        if entry.ramp
        for start in entry.starts(settings.duration)
    ]
    populations: dict[float, dict[str, int | str]] = {}
    latest = None
    for interval in intervals:
        row: dict[str, int | str] = dict(interval.sizes)
        if by_arrivals:
            rest = 1 - sum(one.share or 0 for one in interval.populations.values())
            row = {
                name: f"{rest if one.share is None else one.share:.0%}"
                if one.size is None and (one.share is not None or not one.arrivals_per_day)
                else interval.sizes[name]
                for name, one in interval.populations.items()
            }
        if row != latest and not any(start < interval.start < end for start, end in ramps[:1000]):
            populations[interval.start] = latest = row
    world = prepared.world
    return Preview(settings, world.model.notes, populations, world.expected_answers(intervals))
