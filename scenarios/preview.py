"""What a scenario will do, worked out without running it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..core.dates import format_time
from ..core.units import format_duration, format_moment
from ..environments.base.environment import Interval
from . import costs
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
        return costs.fits(self.scenario, component)

    def _when(self, entry: Entry) -> str:
        start = self.scenario.start
        spans = {
            "over": entry.ramp,
            "for": entry.lasts,
            "back over the last": entry.ramp_down,
            "every": entry.every,
        }
        words = [f"{word} {format_duration(span)}" for word, span in spans.items() if span]
        if entry.until:
            words.append(f"until {format_time(entry.until, start)}")
        for word, days in (("on", entry.on), ("except", entry.excepted)):
            if days:
                words.append(f"{word} {' '.join(str(day).title() for day in days)}")
        first = next(entry.starts(self.scenario.duration), None)
        moment = f"when {entry.when}" if first is None else format_moment(first, start)
        return ", ".join([moment, *words])


def check(scenario: Source, overrides: Mapping[str, Any] | None = None) -> Preview:
    """Raise an `InputError` for any mistake that can be found before a run."""
    settings = load_scenario(scenario, overrides)
    prepared = prepare(settings)
    world, intervals = prepared.world, prepared.dry_run.intervals
    answers = costs.expected_answers(world, intervals)
    notes = [*world.model.notes, *costs.slow_fits(settings, world, intervals)]
    return Preview(settings, notes, _populations(settings, intervals), answers)


def _populations(
    settings: Scenario, intervals: Sequence[Interval]
) -> dict[float, dict[str, int | str]]:
    ramps = sorted(ramp for entry in settings.timeline for ramp in _ramps(entry, settings.duration))
    by_arrivals = settings.environment.shares_of == "arrivals"
    populations: dict[float, dict[str, int | str]] = {}
    latest, ramping_until = None, 0.0
    for interval in intervals:
        while ramps and ramps[0][0] < interval.start:
            ramping_until = max(ramping_until, ramps.pop(0)[1])
        row: dict[str, int | str] = _arrivals(interval) if by_arrivals else dict(interval.sizes)
        if row != latest and interval.start >= ramping_until:
            populations[interval.start] = latest = row
    return populations


def _ramps(entry: Entry, duration: float) -> Iterator[tuple[float, float]]:
    for start in entry.starts(duration) if entry.ramp or entry.ramp_down else ():
        if entry.ramp:
            yield start, start + entry.ramp
        if entry.ramp_down and entry.lasts:
            yield start + entry.lasts - entry.ramp_down, start + entry.lasts


def _arrivals(interval: Interval) -> dict[str, int | str]:
    rest = 1 - sum(one.share or 0 for one in interval.populations.values())
    return {
        name: f"{rest if one.share is None else one.share:.0%}"
        if one.size is None and (one.share is not None or not one.arrivals_per_day)
        else interval.sizes[name]
        for name, one in interval.populations.items()
    }
