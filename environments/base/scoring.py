"""A world's metrics, which see everything and change nothing."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from ...core.answer_types import Numeric
from ...core.arrays import Bools, Ints, Values, known
from ...core.summed import Summed, root_of_ratio
from ...inference.components import Component, Findings, Observed
from ...inference.components.train import Train
from ...inference.learners import Predictor
from .answering import Answering
from .held_out import HeldOut


class Scoring(Answering):
    sums_metrics: ClassVar[bool] = False
    """A promise that `measure` gives `Summed` values, from which long runs save much time."""
    _ideal: tuple[object, Predictor | None] = None, None
    """The last learner and items that were trained on true labels, and the model."""

    def honest_among(self, accounts: Ints) -> Ints:
        """Those of these accounts that are honest, or were when they left."""
        return np.compress([one == "honest" for _, one in self.crowd.standing(accounts)], accounts)

    def scored(self, findings: Findings) -> Bools:
        """Which of the findings' items count: the truth is known, and not to the operator."""
        return known(self.truth(findings.items)) & ~known(self.gold(findings.items))

    def measure(self, component: Component, seen: Observed, findings: Findings) -> dict[str, float]:
        """A component's metrics after a fit. A detector's findings have no items."""
        scored = self.scored(findings)
        return self.errors(findings.labels[scored], self.truth(findings.items)[scored])

    def held_out(self) -> HeldOut | None:
        """The examples on which trained models are scored."""
        return None

    def _true_lessons(self, seen: Observed, findings: Findings) -> tuple[Ints, Values]:
        """The items that `train` has learnt from, with their true labels."""
        return findings.items, self.truth(findings.items)

    def _of_model(
        self, component: Component, seen: Observed, findings: Findings
    ) -> dict[str, float]:
        if findings.predictor is None or (test := self.held_out()) is None:
            return {}
        metrics = test.score(findings.predictor, findings.reads, self.answer_type)
        if not isinstance(component, Train):
            return metrics
        # Components that differ in their labels alone, as most do, share this fit.
        items, labels = self._true_lessons(seen, findings)
        if self._ideal[0] != (asked := (component.learner.plain(), items.tobytes())):
            self._ideal = asked, component.model(seen, items, labels)
        if (ideal := self._ideal[1]) is not None:
            name = next(iter(metrics))
            metrics[f"{name}_true_labels"] = test.score(ideal, findings.reads, self.answer_type)[
                name
            ]
        return metrics

    def errors(self, labels: Values, truth: Values) -> dict[str, float]:
        """`accuracy`; or for ratings and numbers `rmse` and `mae`, of the labels there are."""
        if not isinstance(kind := self.answer_type, Numeric):
            right = int(np.sum(labels == truth))
            return {"accuracy": Summed([right, len(truth)])} if len(truth) else {}
        gaps = np.abs(kind.values(labels) - kind.values(truth))[known(labels)]
        if len(gaps) == 0:
            return {}
        return {
            "rmse": Summed([float(gaps @ gaps), len(gaps)], root_of_ratio),
            "mae": Summed([float(gaps.sum()), len(gaps)]),
        }

    @property
    def scoring_revision(self) -> int | None:
        """Changes when items that are closed would be scored anew. `None` if they always are."""
        is_fixed = self.fixed_items and self.window_unit == "item" and not self.record.by_population
        return self.crowd.revision if is_fixed and self.sums_metrics else None

    def measure_populations(
        self, findings: Findings, punished: Mapping[str, int]
    ) -> dict[str, float]:
        """If `record` asks for it: the labels against each population's own view of the items, the
        mean trust in those of its accounts that are present, and its part in `punished`."""
        values: dict[str, float] = {}
        for name, group in self.crowd.groups.items() if self.record.by_population else ():
            items, labels = (
                one[self.scored(findings)] for one in (findings.items, findings.labels)
            )
            own = self.errors(labels, group.truth(items, self.truth(items)))
            if (rated := np.isin(findings.accounts, list(group.members))).any():
                own["trust"] = float(findings.trust[rated].mean())
            values |= {f"{metric}_{name}": value for metric, value in own.items()}
            values |= {key: punished.get(key, 0) for key in (f"rejections_{name}", f"bans_{name}")}
        return values

    def populations_of(self, accounts: Ints) -> list[str]:
        """The population that each of these accounts is in, or was in when it left."""
        return [population for population, _ in self.crowd.standing(accounts)]

    def measure_crowd(self) -> dict[str, float]:
        """The metrics that every environment has beside its own."""
        return {**self.crowd.attackers(), **self._measure_attention()}

    def measure_world(self) -> dict[str, float]:
        """The environment's own metrics, at each `record.every`."""
        return {"answers": self.answers_given, "accounts": sum(self.crowd.headcounts().values())}
