"""What a component's actions caught, missed and cost. The component never sees this."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from .component import Component

Peak = tuple[float, float]

LOWER_IS_BETTER = (
    "false_alarms",
    "time_to_detection",
    "honest_banned",
    "honest_suspended",
    "spent",
)
BY_POPULATION = ("unfair_rejections", "suspensions", "bans")
"""What each population has suffered from all components together."""
_COUNTS = (
    "rejections", "discarded", "bans", "honest_banned", "suspensions", "honest_suspended", "audits",
    "spent", "bought",
)  # fmt: skip


@dataclass
class ActionCounts:
    rejections: int = 0
    discarded: int = 0
    """Assignments that were thrown out too late to refuse payment."""
    bans: int = 0
    honest_banned: int = 0
    suspensions: int = 0
    honest_suspended: int = 0
    audits: int = 0
    bought: int = 0
    on_audits: float = 0.0
    on_answers: float = 0.0
    false_alarms: int = 0
    by_population: Counter[str] = field(default_factory=Counter)
    """Rejections and bans, under their metrics' names."""
    delays: dict[float, float] = field(default_factory=dict)
    """For each peak that was detected, by its start, how long that took."""
    awaited: list[Component] = field(default_factory=list)
    """The settings that a timeline entry with a `when` may give the component."""
    _counted: set[str] = field(default_factory=set)

    def alarm(self, since: float, now: float, peaks: Sequence[Peak]) -> None:
        """An alarm is true if a peak overlaps the period that it rang for."""
        starts = [start for start, end in peaks if start < now and end > since]
        self.false_alarms += not starts
        for start in starts:
            self.delays.setdefault(start, now - start)

    def metrics(self, component: Component, ringing: bool | None, now: float) -> dict[str, float]:
        """A count is there, if only as 0, once the component's settings give it a meaning."""
        values: dict[str, float] = {}
        if ringing is not None:
            values |= {
                "alarm": ringing,
                "false_alarms": self.false_alarms,
                "peaks_detected": len(self.delays),
            }
        if self.delays:
            values["time_to_detection"] = sum(self.delays.values()) / len(self.delays)
        for settings in (component, *self.awaited):
            self._counted |= _counts_of(settings, now)
        self._counted |= {"spent"} if self.audits else set()
        counts = {name: getattr(self, name) for name in _COUNTS}
        return values | {
            name: count for name, count in counts.items() if count or name in self._counted
        }

    @property
    def spent(self) -> float:
        return self.on_audits + self.on_answers


def _counts_of(component: Component, now: float) -> set[str]:
    groups = {
        ("rejections", "discarded"): component.rejects,
        ("bans", "honest_banned"): component.action == "ban",
        ("suspensions", "honest_suspended"): component.action == "suspend",
        ("audits", "spent"): component.audit_budget and now > 0,
        ("bought", "spent"): component.buy,
    }
    return {name for names, applies in groups.items() if applies for name in names}
