"""What a component's actions caught, missed and cost. The component never sees this."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from .component import Component

Peak = tuple[float, float]

LOWER_IS_BETTER = ("false_alarms", "time_to_detection", "honest_banned", "spent")


@dataclass
class Tally:
    rejections: int = 0
    discarded: int = 0
    """Assignments that were thrown out too late to refuse payment."""
    bans: int = 0
    honest_banned: int = 0
    audits: int = 0
    bought: int = 0
    on_audits: float = 0.0
    on_answers: float = 0.0
    false_alarms: int = 0
    by_population: Counter[str] = field(default_factory=Counter)
    """Rejections and bans, under their metrics' names."""
    delays: dict[float, float] = field(default_factory=dict)
    """For each peak that was detected, by its start, how long that took."""

    def alarm(self, since: float, now: float, peaks: Sequence[Peak]) -> None:
        """An alarm is true if a peak overlaps the period that it rang for."""
        starts = [start for start, end in peaks if start < now and end > since]
        self.false_alarms += not starts
        for start in starts:
            self.delays.setdefault(start, now - start)

    def metrics(self, component: Component, ringing: bool | None) -> dict[str, float]:
        """Only those that the component's settings give a meaning."""
        values: dict[str, float] = {}
        if ringing is not None:
            values |= {
                "alarm": ringing,
                "false_alarms": self.false_alarms,
                "peaks_detected": len(self.delays),
            }
        if self.delays:
            values["time_to_detection"] = sum(self.delays.values()) / len(self.delays)
        if self.rejections or component.action in ("reject", "ban"):
            values["rejections"] = self.rejections
        if self.discarded:
            values["discarded"] = self.discarded
        if self.bans or component.action == "ban":
            values |= {"bans": self.bans, "honest_banned": self.honest_banned}
        if self.audits:
            values |= {"audits": self.audits, "spent": self.on_audits + self.on_answers}
        if self.bought or component.buy:
            values |= {"bought": self.bought, "spent": self.on_audits + self.on_answers}
        return values
