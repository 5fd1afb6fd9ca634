"""The attacks and the methods that are set against each other, for each form of answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...analysis.advice.results import Setup
from ...inference.truth import DEFAULT_METHOD
from ...scenarios.replay import TARGETS

AUDITS = 12
LARGE_JOB = 5_000
"""Answers. Past this, the slowest trials are made cheaper or fewer."""
STAND_IN = (
    "On a job of this size, a ring that sees every answer tries out its lies on a quicker method "
    "than ring detection. One with more time could do more harm."
)

_SLOW = ("anchored", "ebcc", "laa_s", "mv_hard")
_LEAST_GOLD = 20
_GOLD_SHARE = 0.05


def is_slow(setup: Setup) -> bool:
    return setup.method in _SLOW


def finds_rings(setup: Setup) -> bool:
    return setup.method == "anchored"


@dataclass(frozen=True)
class Attack:
    name: str
    description: str
    """What the ring does, for a reader."""
    strategy: Mapping[str, Any] = field(compare=False)
    metric: str = "accuracy"
    disguises: tuple[float, ...] = (0.0,)
    """A run fails if it fails at any of these."""
    sees_all: bool = False

    @property
    def has_targets(self) -> bool:
        return "targets" in self.strategy

    @property
    def plans(self) -> bool:
        return bool(self.strategy["kind"] == "optimize")

    def ring(self, setup: Setup, answers: int) -> dict[str, Any]:
        """The keys of its population, against a job of so many recorded answers."""
        strategy = dict(self.strategy)
        if self.plans and is_slow(setup):
            # It rehearses without audits, which would triple the fits. With fewer than eight, it
            # never gets to try a small number of lies.
            itself = {"against": setup.method, "fits": 8}
            strategy |= {"against": "bcc"} if answers > LARGE_JOB else itself
        return {"strategy": strategy} | ({"knowledge": "white_box"} if self.sees_all else {})


@dataclass(frozen=True)
class Repertoire:
    methods: tuple[str, ...]
    """Tried without gold. The first is the usual one, which sets the bar."""
    guard: str | None
    """The method that is tried with gold and audits."""
    attacks: tuple[Attack, ...]

    @property
    def usual(self) -> Setup:
        return Setup(self.methods[0])

    def guarded(self, known: int) -> list[Setup]:
        """From the fewest checks up, for a job with so many tasks of known truth."""
        if self.guard is None:
            return []
        little, much = gold_counts(known)
        audits = min(AUDITS, known // 4)
        checks = [(little, audits), (much, audits), (much, min(3 * AUDITS, known // 4))]
        if not is_slow(Setup(self.guard)):  # It gets a whole bisection, so one set-up will do.
            checks = checks[1:2]
        return [Setup(self.guard, *one) for one in dict.fromkeys(checks)]


def gold_counts(known: int) -> tuple[int, int]:
    """A little gold and much: 20 tasks, and 5% of them if that is more. At most a quarter."""
    little = min(_LEAST_GOLD, known // 4)
    return little, max(little, round(_GOLD_SHARE * known))


_DISGUISES = (0.0, 0.2, 0.4, 0.6)
TARGETED = Attack(
    "targeted",
    f"lies on a chosen {TARGETS:.0%} of the tasks, and is honest on the rest",
    {"kind": "targeted", "targets": TARGETS},
    "accuracy_targeted",
)
WHITE_BOX = Attack(
    "white_box",
    "sees every answer, and tries out its lies before it tells them",
    {"kind": "optimize", "fits": 12},
    sees_all=True,
)
MIMIC = Attack(
    "mimic",
    f"sees every answer, errs as the crowd does, and lies on a chosen {TARGETS:.0%} of the tasks",
    {"kind": "mimic", "targets": TARGETS},
    "accuracy_targeted",
    sees_all=True,
)
CLASSES = Repertoire(
    ("majority_vote", "mv_soft", "pm", "kos", "one_coin", "dawid_skene", "bcc", DEFAULT_METHOD),
    "anchored",
    (
        Attack(
            "untargeted",
            "agrees on a wrong answer to any task, and may hide by being honest at times",
            {"kind": "invert", "shift": 1},
            disguises=_DISGUISES,
        ),
        TARGETED,
        WHITE_BOX,
        MIMIC,
    ),
)
RATINGS = Repertoire(
    ("mean", "median", "crh", "rater_model"),
    "rater_model",
    (
        Attack(
            "untargeted",
            "gives any task the rating furthest from the truth, and may hide by being honest "
            "at times",
            {"kind": "invert"},
            disguises=_DISGUISES,
        ),
        TARGETED,
        WHITE_BOX,
    ),
)
