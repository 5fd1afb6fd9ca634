"""What the open stream, the closed batch and the replay have in common."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...agents.answering import Shown
from ...core.arrays import Floats, Ints
from ...core.model import Model
from ...core.recorder import Coded
from ...inference.components import Component, Findings, Observed
from ..marketplace import MarketWorld
from ..turns import Turns
from .metrics import f1
from .settings import LabelingSettings


class LabelingWorld(MarketWorld):
    settings: LabelingSettings

    def __init__(self, model: Model, settings: LabelingSettings, classes: Sequence[str]) -> None:
        super().__init__(model, settings)
        self.classes = classes
        self.positive = self.brief("").code(settings.positive or classes[-1], "positive")
        model.recorder["items"].declare({"difficulty": "float", "posted": "float"})

    def items_at(self, slots: Ints) -> Ints:
        return slots

    def difficulty(self, items: Ints) -> Floats | None:
        return None

    def show(self, turns: Turns) -> Shown:
        items = self.items_at(turns.slots)
        log_odds = self.difficulty(items)
        if turns.drift is not None:
            log_odds = turns.drift if log_odds is None else log_odds + turns.drift
        has_gold = any(agent.recognizes for agent in turns.agents)
        return Shown(
            items, self.truth(items), log_odds, self.gold(items) >= 0 if has_gold else None
        )

    def record_items(self, items: Ints, **columns: Any) -> None:
        difficulty = self.difficulty(items)
        self.model.recorder["items"].extend(
            len(items),
            item=items,
            truth=Coded(self.truth(items), self.classes),
            gold=self.gold(items) >= 0,
            difficulty=0.0 if difficulty is None else difficulty,
            **columns,
        )

    def measure(self, component: Component, seen: Observed, findings: Findings) -> dict[str, float]:
        scored = self.scored(findings)
        truth, labels = self.truth(findings.items[scored]), findings.labels[scored]
        if len(truth) == 0:
            return {}
        return {
            "accuracy": float(np.mean(labels == truth)),
            "f1": f1(truth, labels, len(self.classes), self.positive),
        }
