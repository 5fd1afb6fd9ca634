"""Durations and shares as people write them. Inside the engine, time is in seconds."""

import math
import re
from datetime import date, timedelta
from fractions import Fraction
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, PlainSerializer, WithJsonSchema

from . import limits
from .errors import InputError

MINUTE = 60.0
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY
YEAR = 365 * DAY

WeekdayName = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
WEEKDAYS: tuple[WeekdayName, ...] = get_args(WeekdayName)

_UNITS = {"y": YEAR, "w": WEEK, "d": DAY, "h": HOUR, "m": MINUTE, "s": 1.0}
_UNIT = r"(?:year|week|day|hour|min(?:ute)?|sec(?:ond)?)s?|[ywdhms]"
_PART = re.compile(rf"(\d+(?:\.\d+)?(?:e-?\d{{1,3}})?) ?({_UNIT}) *")
_DURATION = re.compile(f"(?:{_PART.pattern})+")


def parse_duration(value: object) -> float:
    """Seconds in `90s`, `3 days` or `1d 12h`. Only zero may go without a unit."""
    text = str(value).strip()
    if text in ("0", "0.0"):
        return 0.0
    if len(text) > 100 or not _DURATION.fullmatch(text):
        raise InputError(
            f"{text[:100]!r} is not a duration. Write a number and a unit, "
            "as in 90s, 5m, 8h, 14d, 2w, 1y or 1d 12h."
        )
    seconds = sum(Fraction(n) * int(_UNITS[unit[0]]) for n, unit in _PART.findall(text))
    if seconds > limits.YEARS * YEAR:
        raise InputError(f"{text} is past the limit of {limits.YEARS:,} years")
    return float(seconds)


def format_duration(seconds: float) -> str:
    """Text that `parse_duration` reads back to exactly `seconds`."""
    if seconds == 0 or seconds != int(seconds):
        return f"{float(seconds)!r}s".replace(".0s", "s")
    parts = []
    for unit in "ydhms" if seconds % YEAR == 0 else "dhms":
        count, seconds = divmod(seconds, _UNITS[unit])
        if count:
            parts.append(f"{count:.0f}{unit}")
    return " ".join(parts)


def format_moment(time: float, start: str) -> str:
    """A simulated time on the calendar. `start` is a weekday or an ISO date.

    >>> format_moment(62 * HOUR, "monday"), format_moment(62 * HOUR, "2027-01-04")
    ('day 3, Wednesday 14:00', 'Wednesday 2027-01-06 14:00')
    """
    day, rest = divmod(int(time), int(DAY))
    clock = f"{rest // 3600:02}:{rest % 3600 // 60:02}"
    if start in WEEKDAYS:
        return f"day {day + 1}, {WEEKDAYS[(WEEKDAYS.index(start) + day) % 7].title()} {clock}"
    today = date.fromisoformat(start) + timedelta(day)
    return f"{WEEKDAYS[today.weekday()].title()} {today} {clock}"


def parse_number(value: object) -> float:
    """A finite number, or a percentage such as `30%`."""
    text = str(value).strip()
    try:
        # Shifting the exponent makes 7% exactly 0.07, which dividing by 100 does not always.
        number = float(text[:-1].strip() + "e-2" if text.endswith("%") else text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"expected a number, not {text[:100]!r}")
    return number


def parse_share(value: object) -> float:
    share = parse_number(value)
    if not 0 <= share <= 1:
        hint = f" For {share:g} in 100, write {share:g}%." if 1 < share <= 100 else ""
        raise InputError(f"{value} is not between 0 and 1 (0% and 100%).{hint}")
    return share


def round_half_up(number: float) -> int:
    # The slack keeps 0.3 / 0.7 * 3.5, which is 1.4999999999999998, a half.
    return math.floor(number + 0.5 + 1e-9)


def _longer_than_zero(seconds: float) -> float:
    if seconds <= 0:
        raise InputError("must be longer than zero")
    return seconds


Duration = Annotated[
    float,
    BeforeValidator(parse_duration),
    PlainSerializer(format_duration),
    WithJsonSchema({"type": ["string", "integer"], "examples": ["90s", "8h", "1d 12h"]}),
]
Period = Annotated[Duration, AfterValidator(_longer_than_zero)]
Share = Annotated[
    float,
    BeforeValidator(parse_share),
    WithJsonSchema({"type": ["number", "string"], "examples": [0.3, "30%"]}),
]
Text = Annotated[
    str,
    BeforeValidator(lambda value: str(value) if isinstance(value, int | float) else value),
    WithJsonSchema({"type": ["string", "number", "boolean"]}),
]
"""A label or an id, which a file may write without quotes."""
