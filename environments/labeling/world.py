"""What the open stream, the closed batch and the replay have in common."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...agents import Brief, Population
from ...agents.answering import Shown
from ...core import needs
from ...core.arrays import Floats, Ints
from ...core.errors import keys_under
from ...core.model import Model
from ...inference.components import Component, Findings, Observed
from ..base.turns import Turns
from ..marketplace import MarketWorld
from .metrics import f1, recognizability
from .rings import Rings
from .settings import LabelingSettings


class LabelingWorld(MarketWorld):
    settings: LabelingSettings

    def __init__(self, model: Model, settings: LabelingSettings, classes: Sequence[str]) -> None:
        super().__init__(model, settings)
        self.classes = classes
        with keys_under("positive"):
            self.positive = int(self.answer_type.code(settings.positive or classes[-1]))
        self.rings = Rings()
        model.recorder["items"].declare({"difficulty": "float", "posted": "float", "copy_of": "id"})

    @property
    def redundancy(self) -> float:
        return self.settings.redundancy

    @property
    def offers(self) -> set[str]:
        return super().offers - ({needs.REPEATED_ITEMS} if self.redundancy <= 1 else set())

    def brief(self, population: str) -> Brief:
        return replace(super().brief(population), redundancy=self.redundancy)

    def foresee(self, name: str, population: Population) -> None:
        super().foresee(name, population)
        self.rings.add(name, population, self.brief(name))

    def gold_share(self) -> float:
        return self.settings.gold

    def items_at(self, slots: Ints) -> Ints:
        return slots

    def content(self, items: Ints) -> Ints | None:
        """Where gold tasks repeat, which one each item is a copy of."""
        return None

    def difficulty(self, items: Ints) -> Floats | None:
        return None

    def show(self, turns: Turns) -> Shown:
        items = self.items_at(turns.slots)
        log_odds = self.difficulty(items)
        if turns.drift is not None:
            log_odds = turns.drift if log_odds is None else log_odds + turns.drift
        shown = Shown(items, self.truth(items), log_odds)
        if any(agent.recognizes or agent.owner is not None for agent in turns.agents):
            gold = self.gold(items) >= 0
            return replace(shown, gold=gold, content=self.content(items), meeting=items)
        return shown

    def record_items(self, items: Ints, **columns: Any) -> None:
        difficulty = self.difficulty(items)
        super().record_items(
            items,
            targeted_by=self.rings.targeted_by(items, self.truth),
            difficulty=0.0 if difficulty is None else difficulty,
            **columns,
        )

    def measure(self, component: Component, seen: Observed, findings: Findings) -> dict[str, float]:
        scored = self.scored(findings)
        items, labels = findings.items[scored], findings.labels[scored]
        if len(items) == 0:
            return {}
        truth = self.truth(items)
        return {
            "accuracy": float(np.mean(labels == truth)),
            "f1": f1(truth, labels, len(self.classes), self.positive),
            **self.rings.accuracies(self.crowd.groups, items, truth, labels),
            **self._recognizability(seen, findings),
        }

    def _recognizability(self, seen: Observed, findings: Findings) -> dict[str, float]:
        malicious = self.crowd.malicious()
        if len(malicious) == 0:
            return {}
        rows = np.flatnonzero(np.isin(seen.answers.account, malicious))
        truth = self.truth(seen.answers.item[rows])
        answers, truth = seen.answers[rows[truth >= 0]], truth[truth >= 0]
        return {"recognizability": recognizability(answers, truth, findings)} if len(truth) else {}
