"""How much work a run will be, as far as that can be told beforehand."""

import math
from bisect import bisect_right
from collections.abc import Sequence

from ..core.units import DAY, WEEK, format_duration
from ..environments import World
from ..environments.base.environment import Interval
from .schema import Scenario

_MOST_INTERVALS = 2_000
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2
# Fitting an answer costs about a third of simulating it, so from 20 fits on, which read each
# answer ten times, the fits are most of a run. Three million answers take them a few seconds.
_MANY_FITS = 20
_MANY_READ = 3_000_000
_MANY_FITS_OF_ANY_SIZE = 200


def expected_answers(world: World, intervals: Sequence[Interval]) -> float | None:
    """The environment's estimate. A long timeline is sampled, in equal slices of the run."""
    if len(intervals) <= _MOST_INTERVALS:
        return world.expected_answers(intervals)
    starts, width = [one.start for one in intervals], intervals[-1].end / _MOST_INTERVALS
    slices = []
    for n in range(_MOST_INTERVALS):
        # Uneven moments, which no repeating entry can keep step with.
        found = intervals[bisect_right(starts, (n + n * _GOLDEN_RATIO % 1) * width) - 1]
        slices.append(found._replace(start=n * width, end=(n + 1) * width))
    return world.expected_answers(slices)


def fits(scenario: Scenario, component: str) -> int:
    return math.ceil(scenario.duration / scenario.components[component].every)


def slow_fits(scenario: Scenario, world: World, intervals: Sequence[Interval]) -> list[str]:
    """A note for each component whose fits of all answers so far will take most of the time."""
    growing = {
        name: fits(scenario, name)
        for name, one in scenario.components.items()
        if one.window is None and not one.incremental and fits(scenario, name) >= _MANY_FITS
    }
    answers = expected_answers(world, intervals) if growing else None
    notes = []
    for name, count in growing.items():
        if (
            count >= _MANY_FITS_OF_ANY_SIZE
            if answers is None
            else answers * count / 2 >= _MANY_READ
        ):
            every = scenario.components[name].every
            window = WEEK if every <= DAY and scenario.duration >= 4 * WEEK else 2 * every
            notes.append(
                f"{name} has no window, so each of its {count:,} fits reads all answers so far. "
                "That will dominate the cost of the run, and twice the duration will take four "
                f"times as long. Set components.{name}.window, as in {format_duration(window)}, "
                f"or a longer components.{name}.every."
            )
    return notes
