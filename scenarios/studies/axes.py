"""A range of values for one setting, which a search or a sample picks from."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal

from ...analysis.sweep import Label
from ...core.dates import EPOCH, format_date, is_date, parse_date
from ...core.errors import InputError
from ...core.units import DAY, format_duration, parse_duration, parse_number
from .points import Variations, label_of


@dataclass(frozen=True)
class Varied:
    """Durations are in seconds, and dates in seconds from 1970."""

    low: float
    high: float
    unit: Literal["number", "whole", "duration", "date"]

    def at(self, position: float) -> float:
        """The nearest value that the setting can take."""
        if self.unit == "number":
            return float(f"{position:.12g}")
        return self.low + round((position - self.low) / self._step) * self._step

    def quantile(self, share: float) -> float:
        """The value that has this share of the range below it. Each whole one is as likely."""
        if self.unit == "number":
            value = round(self.low + share * (self.high - self.low), self._decimals + 3)
        else:
            count = (self.high - self.low) // self._step + 1
            value = self.low + math.floor(share * count) * self._step
        return min(max(value, self.low), self.high)

    def setting(self, value: float) -> Label:
        return self.text(value) if self.unit in ("duration", "date") else label_of(value)

    def text(self, value: float) -> str:
        if self.unit == "date":
            return format_date(EPOCH + timedelta(seconds=round(value)))
        if self.unit == "duration":
            return format_duration(round(value))
        return f"{round(value, self._decimals):.12g}"

    def __str__(self) -> str:
        return f"{self.text(self.low)}..{self.text(self.high)}"

    @property
    def _step(self) -> int:
        """Between two dates that are whole days apart, the time of day stays."""
        return int(DAY) if self.unit == "date" and (self.high - self.low) % DAY == 0 else 1

    @property
    def _decimals(self) -> int:
        return max(0, 3 - math.floor(math.log10(self.high - self.low)))


def axis_of(
    variations: Variations, path: str, ends: Any, changes: Mapping[str, Any] | None = None
) -> Varied:
    """`ends` are `(low, high)` or `LOW..HIGH`. `changes` are others that go with the path's."""
    ends = [end.strip() for end in ends.split("..")] if isinstance(ends, str) else list(ends)
    try:
        if len(ends) != 2:
            raise InputError("expected a range LOW..HIGH, as in 0..0.6")
        if any(map(is_date, ends)):
            low, high = ((parse_date(end) - EPOCH).total_seconds() for end in ends)
            axis = Varied(low, high, "date")
        elif any(str(end).strip()[-1:].isalpha() for end in ends):
            low, high = map(parse_duration, ends)
            axis = Varied(round(low), round(high), "duration")
        else:
            low, high = map(parse_number, ends)
            axis = Varied(low, high, "number")
        if not axis.low < axis.high:
            raise InputError(f"{ends[0]} is not below {ends[1]}")
    except InputError as error:
        raise InputError(f"--vary {path}: {error}") from None
    if axis.unit == "number" and low.is_integer() and high.is_integer():
        try:
            variations.point({}, {**(changes or {}), path: low + 0.5}, {})
        except InputError:  # Any other mistake shows again with the first whole number.
            return Varied(round(low), round(high), "whole")
    return axis
