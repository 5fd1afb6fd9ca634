"""The attacks and defences that a stress test sets against each other."""

from dataclasses import dataclass
from typing import Any

from ....core.units import format_duration

RING = "ring"
COMPONENT = "defence"
TARGETS = 0.2
METHODS = ("majority_vote", "mv_soft", "pm", "kos", "one_coin", "dawid_skene", "bcc")
"""The built-in methods that are quick enough for a white-box ring to fit many times."""
ANCHORED = "anchored"

_GOLD_SHARES = (0.01, 0.02, 0.05)
_LEAST_GOLD = 20


@dataclass(frozen=True)
class Setup:
    method: str
    gold: int = 0
    """How many tasks' truth the operator knows."""

    @property
    def name(self) -> str:
        return f"{self.method} with {self.gold:,} gold tasks" if self.gold else self.method


@dataclass(frozen=True)
class Attack:
    name: str
    metric: str
    disguises: tuple[float, ...] = (0.0,)

    def ring(self, defence: Setup) -> dict[str, Any]:
        if self is UNTARGETED:
            return {"strategy": {"kind": "invert", "shift": 1}}
        if self is TARGETED:
            return {"strategy": {"kind": "targeted", "targets": TARGETS}}
        # The anchored method is slow to fit. With fewer than eight, the ring never gets to try
        # a small number of lies, which is what works best against it.
        fits = 8 if defence.method == ANCHORED else 12
        return {"knowledge": "white_box", "strategy": {"kind": "optimize", "fits": fits}}


UNTARGETED = Attack("untargeted", "accuracy", (0.0, 0.2, 0.4, 0.6))
TARGETED = Attack("targeted", "accuracy_targeted")
WHITE_BOX = Attack("white_box", "accuracy")
ATTACKS = (UNTARGETED, TARGETED, WHITE_BOX)


def gold_defences(tasks: int) -> list[Setup]:
    """In rising order of gold."""
    counts = {min(max(round(share * tasks), _LEAST_GOLD), tasks // 2) for share in _GOLD_SHARES}
    return [Setup(ANCHORED, count) for count in sorted(counts)]


def changes(
    defence: Setup, attack: Attack, accounts: int, disguise: float, duration: float
) -> dict[str, Any]:
    """The ring joins once the crowd has finished, so that a white-box one has seen it all."""
    half = format_duration(duration / 2)
    ring = {"intent": "malicious", "size": 0, "disguise": disguise, **attack.ring(defence)}
    return {
        "environment.tasks.over": half,
        "environment.gold_at_least": defence.gold,
        f"populations.{RING}": ring,
        "timeline": [{"at": half, "population": RING, "set": {"size": accounts}}],
        "components": {COMPONENT: {"kind": defence.method, "every": format_duration(duration)}},
        "record.every": format_duration(duration),
    }
