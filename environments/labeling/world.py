"""What the open stream, the closed batch and the replay have in common."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...agents import Brief, Population
from ...agents.answering import Shown
from ...core import needs
from ...core.answer_types import AnswerType, Classes
from ...core.arrays import UNKNOWN, Bools, Floats, Ints, Values, known
from ...core.errors import keys_under
from ...core.model import Model
from ...inference.components import Component, Findings, Observed
from ..base.turns import Turns
from ..marketplace import MarketWorld
from .metrics import f1, recognizability
from .rings import RingTargets
from .settings import LabelingSettings


class LabelingWorld(MarketWorld):
    settings: LabelingSettings
    sums_metrics = True

    def __init__(self, model: Model, settings: LabelingSettings, answer_type: AnswerType) -> None:
        self.window_unit = "answer" if settings.stay_open else "item"
        super().__init__(model, settings)
        self.answer_type, self.classes = answer_type, answer_type.names
        self.unknown = UNKNOWN if answer_type.dtype is np.int64 else np.nan
        self.positive = len(self.classes) - 1
        if settings.positive:
            with keys_under("positive"):
                self.positive = int(answer_type.code(settings.positive))
        self.rings = RingTargets()
        model.recorder["items"].declare({"difficulty": "float", "posted": "float", "copy_of": "id"})

    @property
    def redundancy(self) -> float:
        return self.settings.redundancy

    @property
    def offers(self) -> set[str]:
        offers = super().offers | {needs.CHOICE}
        offers |= {needs.FEATURES} if "features" in self.item_table.names else set()
        return offers - ({needs.REPEATED_ITEMS} if self.redundancy <= 1 else set())

    def brief(self, population: str) -> Brief:
        return replace(super().brief(population), redundancy=self.redundancy)

    def foresee(self, name: str, population: Population) -> None:
        super().foresee(name, population)
        self.rings.add(name, population, self.brief(name))

    def _best_class(self) -> int:
        return self.positive

    def _targeted_choices(self, choices: Ints) -> Bools | None:
        return self.rings.subsets(self.crowd.groups, choices, self.truth).get("targeted")

    def gold_share(self) -> float:
        return self.settings.gold

    def items_at(self, slots: Ints) -> Ints:
        return slots

    def content(self, items: Ints) -> Ints | None:
        """Where gold tasks repeat, which one each item is a copy of."""
        return None

    def difficulty(self, items: Ints) -> Floats | None:
        return None

    def true_labels(self, items: Ints) -> Values:
        """What labels are scored against. On a scale it can lie between two points."""
        return self.truth(items)

    def show(self, turns: Turns) -> Shown:
        items = self.items_at(turns.slots)
        log_odds = self.difficulty(items)
        if turns.drift is not None:
            log_odds = turns.drift if log_odds is None else log_odds + turns.drift
        shown = Shown(items, self.truth(items), log_odds)
        if any(agent.recognizes or agent.owner is not None for agent in turns.agents):
            gold = known(self.gold(items))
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
        metrics = self._of_labels(seen, findings) | self._shown_targets(findings)
        return metrics | self._of_model(component, seen, findings)

    def _of_labels(self, seen: Observed, findings: Findings) -> dict[str, float]:
        scored = self.scored(findings)
        items, labels = findings.items[scored], findings.labels[scored]
        truth = self.true_labels(items)
        metrics = self.errors(labels, truth)
        if not metrics:
            return {}
        if isinstance(self.answer_type, Classes):
            metrics["f1"] = f1(truth, labels, len(self.classes), self.positive)
        lead = self.settings.headline
        for ending, rows in self.rings.subsets(self.crowd.groups, items, self.truth).items():
            if errors := self.errors(labels[rows], truth[rows]):
                metrics[f"{lead}_{ending}"] = errors[lead]
        if isinstance(self.answer_type, Classes):
            metrics |= self._recognizability(seen, findings)
        return metrics

    def _shown_targets(self, findings: Findings) -> dict[str, float]:
        """Of a method that shows some items and hides others, as `bridging` does."""
        if (shown := findings.about_items.get("shown")) is None:
            return {}
        subsets = self.rings.subsets(self.crowd.groups, findings.items, self.truth)
        return {
            f"shown_{end}": float(shown[rows].mean()) for end, rows in subsets.items() if rows.any()
        }

    def _true_lessons(self, seen: Observed, findings: Findings) -> tuple[Ints, Values]:
        return findings.items, self.true_labels(findings.items)

    def _recognizability(self, seen: Observed, findings: Findings) -> dict[str, float]:
        malicious = self.crowd.malicious()
        if len(malicious) == 0:
            return {}
        rows = np.flatnonzero(np.isin(seen.answers.account, malicious))
        truth = self.truth(seen.answers.item[rows])
        answers, truth = seen.answers[rows[truth >= 0]], truth[truth >= 0]
        return {"recognizability": recognizability(answers, truth, findings)} if len(truth) else {}
