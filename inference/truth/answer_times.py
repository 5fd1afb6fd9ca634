"""When answers were given, and how long they took."""

from pathlib import Path

import pandas as pd

from ...core.errors import InputError

# MTurk writes `Tue Feb 19 12:11:58 PST 2019`.
_MTURK = r"^\w{3} (\w{3} +\d+ \d+:\d+:\d+) (\S+) (\d{4})$"
_ZONES = {"UTC": 0, "GMT": 0, "PST": -8, "PDT": -7, "MST": -7, "MDT": -6}
_ZONES |= {"CST": -6, "CDT": -5, "EST": -5, "EDT": -4}
# CrowdFlower writes the first, and a spreadsheet saves it again as one of the others.
_MONTH_FIRST = [
    f"%m/%d/{year} {clock}"
    for year in ("%Y", "%y")
    for clock in ("%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p")
]
_REMEDY = "or set replay.times to false"


def timing(path: Path, rows: pd.DataFrame, *, month_first: bool) -> pd.DataFrame:
    """For each row, `time` in seconds from the midnight (UTC) before the first, and the `seconds`
    that its assignment took: whichever of them the file tells."""
    moments = {
        name: _moments(path, rows[name], month_first)
        for name in ("started", "time")
        if name in rows and (rows[name] != "").any()
    }
    found = pd.DataFrame(index=rows.index)
    if moments:
        last = moments.get("time", moments.get("started"))
        assert last is not None
        found["time"] = (last - last.min().normalize()).dt.total_seconds()
    if "seconds" in rows and (rows["seconds"] != "").any():
        found["seconds"] = _durations(path, rows["seconds"])
    elif len(moments) == 2:
        taken = (moments["time"] - moments["started"]).dt.total_seconds()
        found["seconds"] = taken.where(taken >= 0)
    return found


def _moments(path: Path, column: "pd.Series[str]", month_first: bool) -> "pd.Series[pd.Timestamp]":
    text = column.str.removesuffix(" UTC")
    if text.str.fullmatch(r"[\d.]+").iloc[0]:
        numbers = pd.to_numeric(text, errors="coerce")
        moments = pd.to_datetime(numbers.where(numbers < 9e9), unit="s", utc=True)
    else:
        moments = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
    if moments.isna().any():
        parts = column.str.extract(_MTURK)
        local = pd.to_datetime(
            parts[0] + " " + parts[2], format="%b %d %H:%M:%S %Y", errors="coerce", utc=True
        )
        offset = pd.to_timedelta(parts[1].map(_ZONES).astype(float), unit="h")
        moments = moments.fillna(local - offset)
    for layout in _MONTH_FIRST if month_first else ():
        if moments.isna().any():
            moments = moments.fillna(pd.to_datetime(text, format=layout, errors="coerce", utc=True))
    if (bad := moments.isna()).any():
        raise InputError(
            f"{path}, line {bad.idxmax()}: cannot read the time {column[bad].iloc[0]!r}. "
            f"Write seconds or 2024-01-31 14:05:00, {_REMEDY}."
        )
    return moments


def _durations(path: Path, column: "pd.Series[str]") -> "pd.Series[float]":
    seconds = pd.to_numeric(column, errors="coerce").astype(float)
    if (bad := (column != "") & ~seconds.between(0, 1e9)).any():
        raise InputError(
            f"{path}, line {bad.idxmax()}: cannot read {column[bad].iloc[0]!r} as seconds of "
            f"work. Write a number such as 12.5, {_REMEDY}."
        )
    return seconds
