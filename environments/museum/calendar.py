"""When the museum is open, and when people come."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from typing import Annotated, Any

from pydantic import BeforeValidator, PlainSerializer, WithJsonSchema

from ...core import limits
from ...core.dates import DaySet, weekday_of
from ...core.errors import InputError, SettingError, keys_under, suggest
from ...core.units import DAY, HOUR, MINUTE, WEEKDAYS

Spans = tuple[tuple[float, float], ...]
"""A day's opening times, in seconds from midnight."""

_TIME = r"(\d{1,2})(?:[:.]([0-5]\d))?"
_SPAN = re.compile(rf"\s*{_TIME}\s*[-\u2013]\s*{_TIME}\s*")


def _read_spans(value: object) -> Spans:
    if str(value).lower() == "closed":
        return ()
    spans = []
    for part in str(value).split(","):
        if not (match := _SPAN.fullmatch(part)):
            raise InputError(f"expected hours such as 10:00-18:00, or closed, not {value!r}")
        h1, m1, h2, m2 = (int(number or 0) for number in match.groups())
        spans.append((h1 * HOUR + m1 * MINUTE, h2 * HOUR + m2 * MINUTE))
    times = [time for span in spans for time in span]
    if times[-1] > DAY or any(late <= early for early, late in pairwise(times)):
        raise InputError(f"the times in {value!r} must rise, from 00:00 to 24:00 at most")
    return tuple(spans)


def _read_hours(value: Any) -> dict[str, Spans]:
    if not isinstance(value, Mapping):
        return {"default": _read_spans(value)}
    days, hours = (*WEEKDAYS, "default"), {}
    for key, text in value.items():
        if str(key).lower() not in days:
            raise SettingError((key,), f"unknown day. {suggest(key, days)}")
        with keys_under(key):
            hours[key.lower()] = _read_spans(text)
    return hours


def _write_hours(hours: dict[str, Spans]) -> Any:
    def clock(time: float) -> str:
        return f"{time // HOUR:02.0f}:{time % HOUR // MINUTE:02.0f}"

    texts = {
        day: ", ".join(f"{clock(opens)}-{clock(closes)}" for opens, closes in spans) or "closed"
        for day, spans in hours.items()
    }
    return texts["default"] if list(texts) == ["default"] else texts


Hours = Annotated[
    dict[str, Spans],
    BeforeValidator(_read_hours),
    PlainSerializer(_write_hours),
    WithJsonSchema({"type": ["string", "object"], "examples": ["10:00-18:00"]}),
]


@dataclass
class OpeningHours:
    hours: Mapping[str, Spans]
    closed: Sequence[str | int]
    rhythm: Sequence[float]
    start: str
    """A weekday or a date."""

    def __post_init__(self) -> None:
        first = WEEKDAYS.index(weekday_of(self.start))
        self._week = [
            () if name in self.closed else self.hours.get(name, self.hours.get("default", ()))
            for name in WEEKDAYS[first:] + WEEKDAYS[:first]
        ]
        self._holidays = {
            day
            for span in DaySet.of(self.closed, self.start).spans
            for day in span[: limits.YEARS * 366]
        }
        self._flows = [list(_flow(spans, self.rhythm)) for spans in self._week]

    def attendance(self, start: float, end: float) -> float:
        """How many open days' worth of people come between two times."""
        return sum(
            max(min(day * DAY + ends, end) - max(day * DAY + begins, start), 0) * rate
            for day in range(int(start // DAY), math.ceil(end / DAY))
            if day not in self._holidays
            for begins, ends, rate in self._flows[day % 7]
        )

    def closes(self, now: float) -> float:
        """The next moment at which the doors are shut: `now`, if they are."""
        today, until = int(now // DAY), now
        for day in range(today, today + 8):
            for opens, closes in () if day in self._holidays else self._week[day % 7]:
                if day * DAY + opens <= until < day * DAY + closes:
                    until = day * DAY + closes
            if until < (day + 1) * DAY:
                return until
        return math.inf

    def after(self, now: float, attendance: float) -> float:
        """The time by which so many open days' worth of people will have come."""
        if not any(self._flows) or attendance > limits.YEARS * 366:
            return math.inf
        for day in count(int(now // DAY)):
            for begins, ends, rate in () if day in self._holidays else self._flows[day % 7]:
                begins = max(day * DAY + begins, now)
                expected = (day * DAY + ends - begins) * rate
                if attendance < expected:
                    return begins + attendance / rate
                attendance -= max(expected, 0)
        raise AssertionError


def _flow(spans: Spans, rhythm: Sequence[float]) -> Iterator[tuple[float, float, float]]:
    """Stretches of a day, each with the share of the day's arrivals that comes in a second."""
    if not spans:
        return
    first, part = spans[0][0], (spans[-1][1] - spans[0][0]) / len(rhythm)
    stretches = [
        (max(opens, first + place * part), min(closes, first + (place + 1) * part), weight)
        for place, weight in enumerate(rhythm)
        for opens, closes in spans
    ]
    stretches = [(begins, ends, weight) for begins, ends, weight in stretches if begins < ends]
    total = sum((ends - begins) * weight for begins, ends, weight in stretches)
    yield from ((begins, ends, weight / total) for begins, ends, weight in stretches if weight)
