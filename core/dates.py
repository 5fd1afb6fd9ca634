"""Times and days on a scenario's calendar, whose `start` is a weekday or a date.

A date is read against the start of the scenario that is being loaded, so any setting of the types
`Moment` and `Days` takes dates, a plug-in's too. There are no time zones and no daylight saving.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, PlainSerializer, WithJsonSchema

from . import limits
from .errors import InputError, suggest
from .units import DAY, WEEKDAYS, YEAR, WeekdayName, format_duration, parse_duration

EPOCH = datetime(1970, 1, 1)
"""Where dates are counted from, on an axis that has no scenario's start."""

_DATE = re.compile(r"(\d{4})-(\d\d?)-(\d\d?)(?:[ T]+(\d\d?):(\d\d)(?::(\d\d))?)?")
_LOOKS_LIKE_A_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+")
_LAST_YEAR = date.max.year - limits.YEARS - 1

_start: ContextVar[str | None] = ContextVar("start", default=None)


@contextmanager
def starting(start: str) -> Iterator[None]:
    """Within the block, settings are read and written against this start."""
    token = _start.set(start)
    try:
        yield
    finally:
        _start.reset(token)


def current_start() -> str:
    return _start.get() or WEEKDAYS[0]


def is_date(value: object) -> bool:
    """Whether it is meant as a date. It may still be a wrong one."""
    return bool(_LOOKS_LIKE_A_DATE.match(str(value).strip()))


def parse_date(value: object) -> datetime:
    """`2027-01-04`, or with a time of day, `2027-01-04 11:00`."""
    text = str(value).strip()[:100]
    if not (match := _DATE.fullmatch(text)):
        raise InputError(f"{text!r} is not a date. Write it as 2027-01-04 or 2027-01-04 11:00.")
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups())
    try:
        return datetime(year, month, day, hour, minute, second)
    except ValueError as error:
        raise InputError(f"{text} is not a date: {error}") from None


def format_date(moment: datetime) -> str:
    """Text that `parse_date` reads back."""
    return moment.isoformat(" ", "seconds").removesuffix(":00").removesuffix(" 00:00")


def parse_start(value: object) -> str:
    """A weekday in lower case, or an ISO date."""
    if not is_date(value):
        if str(value).lower() not in WEEKDAYS:
            hint = suggest(value, WEEKDAYS)
            raise InputError(f"expected a weekday or a date such as 2027-01-04. {hint}")
        return str(value).lower()
    day = _parse_day(value)
    if day.year > _LAST_YEAR:
        raise InputError(f"{day} is past the limit of the year {_LAST_YEAR}")
    return day.isoformat()


def weekday_of(start: str) -> WeekdayName:
    return WEEKDAYS[parse_date(start).weekday() if is_date(start) else WEEKDAYS.index(start)]


def parse_time(value: object, start: str) -> float:
    """Seconds from the start, for a duration or a date."""
    if not is_date(value):
        return parse_duration(value)
    moment = parse_date(value)
    if not is_date(start):
        raise InputError(
            f"{value} is a date, so the scenario's start must be one too, as in "
            f"start: {moment.date()}"
        )
    seconds = (moment - parse_date(start)).total_seconds()
    if seconds < 0:
        raise InputError(f"{value} is before the start, {start}")
    if seconds > limits.YEARS * YEAR:
        raise InputError(f"{value} is past the limit of {limits.YEARS:,} years from the start")
    return seconds


def format_time(time: float, start: str) -> str:
    """Text that `parse_time` reads back to exactly `time`: a date, if the start is one."""
    if is_date(start) and time == int(time):
        return format_date(parse_date(start) + timedelta(seconds=time))
    return format_duration(time)


@dataclass(frozen=True)
class DaySet:
    """The days that a list of `Days` names, counted from 0."""

    weekly: frozenset[int]
    spans: tuple[range, ...]

    @classmethod
    def of(cls, days: Sequence[str | int], start: str) -> Self:
        first = WEEKDAYS.index(weekday_of(start))
        return cls(
            frozenset((WEEKDAYS.index(day) - first) % 7 for day in days if day in WEEKDAYS),
            tuple(_span(day, start) for day in days if day not in WEEKDAYS),
        )

    def __contains__(self, day: int) -> bool:
        return day % 7 in self.weekly or any(day in span for span in self.spans)


def _parse_day(value: object) -> date:
    moment = parse_date(value)
    if moment.time() != datetime.min.time():
        raise InputError(f"expected a whole day, as in {moment.date()}, without a time")
    return moment.date()


def _span(days: str | int, start: str) -> range:
    ends = [
        int(end) - 1 if end.isdigit() else int(parse_time(end, start) // DAY)
        for end in str(days).split("..")
    ]
    if ends[-1] < ends[0]:
        raise InputError(f"{days} ends before it begins")
    return range(ends[0], ends[-1] + 1)


def _read_days(value: object) -> str | int:
    if str(value).lower() in WEEKDAYS:
        return str(value).lower()
    ends: list[str | int] = []
    for end in map(str.strip, str(value).split("..", 1)):
        if is_date(end):
            ends.append(_parse_day(end).isoformat())
        elif re.fullmatch("[1-9][0-9]{0,30}", end):
            ends.append(int(end))
        else:
            raise InputError(
                "expected a day's number from 1, or a weekday, a date, or a range of numbers or "
                f"dates as in 2027-07-01..2027-08-31. {suggest(value, WEEKDAYS)}"
            )
    days = ends[0] if len(ends) == 1 else f"{ends[0]}..{ends[1]}"
    if start := _start.get():
        _span(days, start)
    return days


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


Start = Annotated[
    str,
    BeforeValidator(parse_start),
    WithJsonSchema(
        {
            "anyOf": [
                {"enum": [*WEEKDAYS, *(name.title() for name in WEEKDAYS)]},
                {"type": "string", "pattern": f"^{_DATE.pattern}$", "examples": ["2027-01-04"]},
            ]
        }
    ),
]
Moment = Annotated[
    float,
    BeforeValidator(lambda value: parse_time(value, current_start())),
    PlainSerializer(lambda time: format_time(time, current_start())),
    WithJsonSchema({"type": ["string", "integer"], "examples": ["1d 12h", "2027-01-05 11:00"]}),
]
"""A time, in seconds from the start."""
Days = Annotated[
    list[Annotated[str | int, BeforeValidator(_read_days)]],
    BeforeValidator(_listed, json_schema_input_type=list[str | int] | str | int),
]
"""Weekdays, numbers of days from 1, dates, and ranges `FIRST..LAST` that include both ends."""
