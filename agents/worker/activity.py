"""When a worker works, and how fast."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Annotated, Any

from pydantic import AfterValidator, Field, model_validator

from ...core.distributions import Amount, Probability, Range, Trait
from ...core.errors import InputError
from ...core.settings import Settings
from ...core.units import DAY


@dataclass
class Rhythm:
    """Weights for equal parts of a day, as a clock that runs faster in the busy ones."""

    weights: Sequence[float]

    def __post_init__(self) -> None:
        weights = self.weights
        self.part = DAY / len(weights)
        self.speeds = [weight * len(weights) / sum(weights) for weight in weights]
        self.starts = [0.0, *accumulate(speed * self.part for speed in self.speeds)]

    def after(self, now: float, busy_seconds: float) -> float:
        """The delay in which `busy_seconds` pass on that clock."""
        time_of_day = now % DAY
        part = min(int(time_of_day / self.part), len(self.speeds) - 1)
        passed = self.starts[part] + self.speeds[part] * (time_of_day - part * self.part)
        days, rest = divmod(passed + busy_seconds, self.starts[-1])
        part = bisect_right(self.starts, rest) - 1
        then = days * DAY + part * self.part + (rest - self.starts[part]) / self.speeds[part]
        return max(then - time_of_day, 0.0)


def _some_activity(weights: list[float]) -> list[float]:
    if not any(weights):
        raise InputError("at least one weight must be above zero")
    return weights


RhythmWeights = Annotated[list[Annotated[float, Field(ge=0)]], AfterValidator(_some_activity)]

# In a real MTurk batch, log work time had a deviation of 1.43, with 74% of its variance
# between workers.
_BETWEEN_WORKERS, _WITHIN_WORKER = 1.23, 0.73


class Activity(Settings):
    model_config = Settings.model_config | {"validate_default": True}

    sittings_per_day: Annotated[Trait, Range(0, 100_000)] = Field(2)  # type: ignore[assignment]
    """Sittings begin at random times, at this rate, while the worker is idle."""
    hits_per_sitting: Amount = Field(10)  # type: ignore[assignment]
    """The most HITs in one sitting."""
    seconds_per_task: Annotated[Trait, Range(low=0.001)] = Field(  # type: ignore[assignment]
        {"lognormal": {"median": 10, "sigma": _BETWEEN_WORKERS}}
    )
    """A worker's own median time for a task."""
    variation: Annotated[Trait, Range(0, 10)] = Field(_WITHIN_WORKER)  # type: ignore[assignment]
    """The lognormal sigma of its times. It is 0 if `seconds_per_task` is a plain number."""
    abandons: Probability = Field(0)  # type: ignore[assignment]
    """The probability of accepting a HIT and never submitting it."""
    rhythm: RhythmWeights | None = None
    """How likely a sitting is in each equal part of the day."""

    @model_validator(mode="before")
    @classmethod
    def _a_plain_number_is_exact(cls, values: Any) -> Any:
        if isinstance(values, Mapping) and not isinstance(
            values.get("seconds_per_task", {}), Mapping
        ):
            return {"variation": 0, **values}
        return values

    @property
    def daily_rhythm(self) -> Rhythm | None:
        return Rhythm(self.rhythm) if self.rhythm else None
