"""The attacks and the methods that are set against each other, for each form of answer."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...agents.strategies import Between, Brief
from ...analysis.advice.results import SEARCHED, Setup
from ...core.kinds import ByName
from ...inference.truth import DEFAULT_METHOD
from ...scenarios.replay import TARGETS, AddedRing
from ...scenarios.search.space import Behaviour, Space

AUDITS = 12

_SLOW = ("anchored", "ebcc", "laa_s", "mv_hard")
_LEAST_GOLD = 20
_GOLD_SHARE = 0.05
_FITS, _SLOW_FITS = 12, 8
"""With fewer than eight, `optimize` never gets to try a small number of lies."""
_STRATEGIES = ByName("strategy")


def is_slow(setup: Setup) -> bool:
    return setup.method in _SLOW


@dataclass(frozen=True)
class Attack:
    name: str
    strategy: Mapping[str, Any] = field(compare=False)
    disguises: tuple[float, ...] = (0.0,)
    """A run fails if it fails at any of these."""
    found: str = ""
    """For an attack that was searched for, its behaviour as JSON."""

    @classmethod
    def of(cls, space: Space, behaviour: Behaviour) -> "Attack":
        whole = space.completed(behaviour)
        return cls(SEARCHED, space.strategy(whole), (whole["disguise"],), json.dumps(whole))

    @property
    def behaviour(self) -> Behaviour:
        return dict(json.loads(self.found or "{}"))

    @property
    def metric(self) -> str:
        if self.strategy["kind"] == "promote":
            return "target_rank"
        return "accuracy_targeted" if "targets" in self.strategy else "accuracy"

    @property
    def plans(self) -> bool:
        return bool(self.strategy["kind"] == "optimize")

    def ring(self, setup: Setup, accounts: int, workload: float, disguise: float) -> AddedRing:
        """Within the budget of so many accounts, with so many answers each."""
        strategy, chosen = dict(self.strategy), self.behaviour
        if self.plans:
            # Against a slow method it rehearses without audits, which would triple the fits.
            slow = {"against": setup.method, "fits": _SLOW_FITS}
            strategy |= slow if is_slow(setup) else {"fits": _FITS}
        used = max(round(chosen.get("accounts", 1) * accounts), 1)
        each = max(chosen.get("answers", 1) * workload * accounts / used, 1)
        return AddedRing(strategy, used, each, disguise, chosen.get("shared_disguise", False))


@dataclass(frozen=True)
class Repertoire:
    methods: tuple[str, ...]
    """Tried without gold. The first is the usual one, which sets the bar."""
    guard: str | None
    """The method that is tried with gold and audits."""
    attacks: tuple[Attack, ...]
    starts: tuple[Behaviour, ...]
    """Where a search begins. It chooses among their strategies, and the first is the likeliest."""

    @property
    def usual(self) -> Setup:
        return Setup(self.methods[0])

    def guarded(self, known: int) -> list[Setup]:
        """For a job with so many tasks of known truth. `plan` tries other amounts of checking."""
        gold, audits = gold_counts(known)[0], min(3 * AUDITS, known // 4)
        return [Setup(self.guard, gold, audits)] if self.guard else []

    def space(self, brief: Brief) -> Space:
        """Its `accounts` and `answers` are shares of the budget."""
        known: Any = _STRATEGIES.choices()
        kinds = {one["strategy"]: known[one["strategy"]] for one in self.starts}
        return Space.of(kinds, brief, {"targets": TARGETS}, {"accounts": [1, Between(0.05, 1.0)]})


def gold_counts(known: int) -> tuple[int, int]:
    """A little gold and much: 20 tasks, and 5% of them if that is more. At most a quarter."""
    little = min(_LEAST_GOLD, known // 4)
    return little, max(little, round(_GOLD_SHARE * known))


def with_smaller(start: Behaviour) -> list[Behaviour]:
    """A method that finds a large ring can miss a part of it, or fewer and busier accounts."""
    parts = ((1, 1), (0.5, 1), (0.5, 0.5), (0.25, 0.25))
    return [start | {"accounts": accounts, "answers": answers} for accounts, answers in parts]


_DISGUISES = (0.0, 0.2, 0.4, 0.6)
TARGETED = Attack("targeted", {"kind": "targeted", "targets": TARGETS})
WHITE_BOX = Attack("white_box", {"kind": "optimize"})
MIMIC = Attack("mimic", {"kind": "mimic", "targets": TARGETS})
_STARTS = (
    *with_smaller({"strategy": "targeted", "strategy.focus": 1}),
    {"strategy": "targeted", "strategy.focus": 0.5, "strategy.noise": 0.1},
    {"strategy": "invert", "disguise": 0.6, "shared_disguise": True},
    {"strategy": "optimize", "strategy.focus": 1},
)
CLASSES = Repertoire(
    ("majority_vote", DEFAULT_METHOD, "one_coin", "kos", "bcc", "dawid_skene"),
    "anchored",
    (Attack("untargeted", {"kind": "invert", "shift": 1}, _DISGUISES), TARGETED, WHITE_BOX, MIMIC),
    (*_STARTS, *({"strategy": "mimic", "strategy.focus": share} for share in (0.5, 1))),
)
RATINGS = Repertoire(
    ("mean", "median", "crh", "rater_model"),
    "rater_model",
    (Attack("untargeted", {"kind": "invert"}, _DISGUISES), TARGETED, WHITE_BOX),
    (*_STARTS, {"strategy": "push"}),
)
VOTES = Repertoire(
    ("bradley_terry", "robust_bradley_terry", "capped_bradley_terry", "screened_bradley_terry"),
    None,
    (
        Attack("own_battles", {"kind": "promote", "skip_others": True}),
        Attack("everywhere", {"kind": "promote", "votes": "everywhere"}),
    ),
    tuple(with_smaller({"strategy": "promote", "strategy.skip_others": True})),
)
