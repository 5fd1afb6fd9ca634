"""A world's metrics, which see everything and change nothing."""

import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...inference.components import Component, Findings, Observed
from .answering import Answering


class Scoring(Answering):
    def honest_among(self, accounts: Ints) -> Ints:
        """Those of these accounts that are present and honest."""
        present = self.crowd.present(accounts.tolist())
        return np.array([one.unique_id for one in present if one.intent == "honest"], np.int64)

    def scored(self, findings: Findings) -> Bools:
        """Which of the findings' items count: the truth is known, and not to the operator."""
        return (self.truth(findings.items) >= 0) & (self.gold(findings.items) < 0)

    def measure(self, component: Component, seen: Observed, findings: Findings) -> dict[str, float]:
        """A component's metrics after a fit."""
        right: Floats = (findings.labels == self.truth(findings.items))[self.scored(findings)]
        return {"accuracy": float(right.mean())} if len(right) else {}

    def measure_world(self) -> dict[str, float]:
        """The environment's own metrics."""
        return {"answers": self.answers_given, "accounts": sum(self.crowd.headcounts().values())}
