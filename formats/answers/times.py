"""When answers were given, and how long they took."""

from __future__ import annotations

import re
from functools import reduce
from pathlib import Path

import pandas as pd

from ...core.errors import InputError
from ...core.job import TimeFormat
from ..tables import place
from ..tables.numbers import DIGITS

# MTurk writes `Tue Feb 19 12:11:58 PST 2019`.
_MTURK = r"^\w{3} (\w{3} +\d+ \d+:\d+:\d+) (\S+) (\d{4})$"
_ZONES = {"UTC": 0, "GMT": 0, "PST": -8, "PDT": -7, "MST": -7, "MDT": -6}
_ZONES |= {"CST": -6, "CDT": -5, "EST": -5, "EDT": -4}
# CrowdFlower writes `8/15/2018 09:40:20`, and spreadsheets save dates much like that.
_LOCAL = r"^(\d\d?)([/.])(\d\d?)[/.](\d{4}|\d\d),? (.+)$"
_CLOCKS = ("%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M:%S %p", "%I:%M %p")
_REMEDY = "or set replay.times to false"
_FORMS = f"Write seconds or 2024-01-31 14:05:00, {_REMEDY}."


def timing(
    path: Path, rows: pd.DataFrame, *, month_first: bool, insist: bool, notes: list[str]
) -> tuple[pd.DataFrame, TimeFormat]:
    """For each row, `time` in seconds since 1970, and the `seconds` that its assignment took:
    whichever of them the file tells. What cannot be read is refused, or left out with a note."""
    found, clock = pd.DataFrame(index=rows.index), TimeFormat()
    given = [name for name in ("started", "time", "seconds") if name in rows]
    for name in (name for name in given if (rows[name] != "").any()):
        try:
            if name == "seconds":
                found[name] = _durations(path, rows[name]).to_numpy()
            else:
                moments, clock = _moments(path, rows[name], month_first)
                found[name] = moments.to_numpy()
        except InputError as error:
            if insist:
                raise
            what = "Work times" if name == "seconds" else "Times"
            notes.append(f"{what} were left out: {str(error).partition('. ')[0]}.")
    if "started" in found:
        started = found.pop("started")
        if "time" not in found:
            found["time"] = started
        elif "seconds" not in found:
            taken = (found["time"] - started).round(6)
            found["seconds"] = taken.where(taken >= 0)
    return found, clock


def _moments(
    path: Path, column: pd.Series[str], month_first: bool
) -> tuple[pd.Series[float], TimeFormat]:
    if re.fullmatch(DIGITS, column.iloc[0]):
        seconds, clock = _from_numbers(path, column.where(column.str.fullmatch(DIGITS)))
    else:
        text = column.str.removesuffix(" UTC")
        moments = _parsed(text, "ISO8601")
        if moments.isna().any():
            moments = moments.fillna(_from_mturk(column))
        if moments.isna().any():
            moments = moments.fillna(_from_local(path, text, month_first))
        seconds, clock = (
            (moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds(),
            TimeFormat(0, None),
        )
    if (bad := seconds.isna()).any():
        raise InputError(
            f"{place(path, column, bad)}: cannot read the time {column[bad].iloc[0]!r}. {_FORMS}"
        )
    return seconds, clock


def _parsed(text: pd.Series[str], layout: str) -> pd.Series[pd.Timestamp]:
    return pd.to_datetime(text, format=layout, errors="coerce", utc=True).dt.as_unit("us")


def _from_numbers(path: Path, text: pd.Series[str]) -> tuple[pd.Series[float], TimeFormat]:
    numbers = text.astype("float64[pyarrow]").astype(float)
    if numbers.between(36_526, 54_789).all() and (numbers % 1).any() and numbers.std() < 200:
        raise InputError(  # These would be days from 2000 to 2050.
            f"{place(path, numbers, [True])}: the time {numbers.iloc[0]} may be a spreadsheet's "
            f"count of days. Write it as 2024-01-31 14:05:00, {_REMEDY}."
        )
    # Only one of seconds, milli-, micro- and nanoseconds gives a date between 1973 and 2255.
    middle = abs(numbers.median())
    per_second = next((unit for unit in (10**9, 10**6, 10**3) if middle > 1e8 * unit), 1)
    seconds = numbers / per_second
    return seconds.where(seconds.abs() < 9e9), TimeFormat(0, per_second)


def _from_mturk(text: pd.Series[str]) -> pd.Series[pd.Timestamp]:
    day, zone, year = (part for _, part in text.str.extract(_MTURK).items())
    offset = pd.to_timedelta(zone.map(_ZONES).astype(float), unit="h")
    return (_parsed(day + " " + year, "%b %d %H:%M:%S %Y") - offset).dt.as_unit("us")


def _from_local(path: Path, text: pd.Series[str], month_first: bool) -> pd.Series[pd.Timestamp]:
    month, mark, day, year, clock = (part for _, part in text.str.extract(_LOCAL).items())
    if (mark == ".").any() or month.astype(float).max() > 12:
        month, day = day, month
    elif not month_first and day.astype(float).max() <= 12:
        dated = day.notna()
        raise InputError(
            f"{place(path, text, dated)}: {text[dated].iloc[0]!r} may have the day or the month "
            f"first. {_FORMS}"
        )
    moment = year.where(year.str.len() == 4, "20" + year) + "-" + month + "-" + day + " " + clock
    return reduce(pd.Series.fillna, (_parsed(moment, f"%Y-%m-%d {form}") for form in _CLOCKS))


def _durations(path: Path, column: pd.Series[str]) -> pd.Series[float]:
    seconds = pd.to_numeric(column, errors="coerce").astype(float)
    if (bad := (column != "") & ~seconds.between(0, 1e9)).any():
        raise InputError(
            f"{place(path, column, bad)}: cannot read {column[bad].iloc[0]!r} as seconds of "
            f"work. Write a number such as 12.5, {_REMEDY}."
        )
    return seconds
