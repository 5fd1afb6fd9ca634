"""Moments in words: as dates if a run has them, and otherwise as the time since its start."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Self

from ..core.units import DAY, WEEKDAYS
from .wording import days


@dataclass(frozen=True)
class Calendar:
    start: datetime | None = None
    weekday: int = 0
    """Of time 0, from Monday."""

    @classmethod
    def of(cls, info: Mapping[str, Any]) -> Self:
        """From the content of `run.json` or `sweep.json`."""
        date = info.get("start_date")
        weekday = WEEKDAYS.index(info.get("start", "monday"))
        return cls(datetime.fromisoformat(date) if date else None, weekday)

    @property
    def axis(self) -> str:
        return "Date" if self.start else "Time (days)"

    def point(self, seconds: float) -> str:
        """`6.5 days`, or `10 Jan 2027 12:00`."""
        if self.start is None:
            return days(seconds)
        date = self.start + timedelta(seconds=seconds)
        return f"{date.day} {date:%b %Y}" + (f" {date:%H:%M}" if seconds % DAY else "")

    def at(self, seconds: float) -> str:
        """The same, to follow a verb."""
        if self.start is None and not seconds:
            return "at the start"
        return f"{'on' if self.start else 'after'} {self.point(seconds)}"

    def stretch(self, start: float, end: float) -> str:
        first = self.point(start) if self.start else days(start).split()[0]
        return f"from {first} to {self.point(end)}"

    def instant(self, seconds: float) -> str:
        """To the second, as a trace has it: `Sun 6d 12:00:05`, or `Sun 10 Jan 2027 12:00:05`."""
        day, rest = divmod(int(seconds), int(DAY))
        weekday = WEEKDAYS[(self.weekday + day) % 7][:3].title()
        date = self.point(day * DAY) if self.start else f"{day}d"
        return f"{weekday} {date} {rest // 3600:02}:{rest // 60 % 60:02}:{rest % 60:02}"
