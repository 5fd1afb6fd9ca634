"""A world's metrics, which see everything and change nothing."""

import numpy as np

from ...core.answer_types import Numeric
from ...core.arrays import Bools, Ints, Values, known
from ...inference.components import Component, Findings, Observed
from .answering import Answering


class Scoring(Answering):
    def honest_among(self, accounts: Ints) -> Ints:
        """Those of these accounts that are present and honest."""
        present = self.crowd.present(accounts.tolist())
        return np.array([one.unique_id for one in present if one.intent == "honest"], np.int64)

    def scored(self, findings: Findings) -> Bools:
        """Which of the findings' items count: the truth is known, and not to the operator."""
        return known(self.truth(findings.items)) & ~known(self.gold(findings.items))

    def measure(self, component: Component, seen: Observed, findings: Findings) -> dict[str, float]:
        """A component's metrics after a fit."""
        scored = self.scored(findings)
        return self.errors(findings.labels[scored], self.truth(findings.items)[scored])

    def errors(self, labels: Values, truth: Values) -> dict[str, float]:
        """`accuracy`; or for ratings and numbers `rmse` and `mae`, of the labels there are."""
        if not isinstance(kind := self.answer_type, Numeric):
            return {"accuracy": float(np.mean(labels == truth))} if len(truth) else {}
        gaps = np.abs(kind.values(labels) - kind.values(truth))[known(labels)]
        return (
            {"rmse": float(np.mean(gaps**2) ** 0.5), "mae": float(gaps.mean())} if len(gaps) else {}
        )

    def measure_world(self) -> dict[str, float]:
        """The environment's own metrics."""
        return {"answers": self.answers_given, "accounts": sum(self.crowd.headcounts().values())}
