"""Spares a component without a window the items that can get no more answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ...core.arrays import Floats, compact
from ...core.summed import Summed, added
from .answers import AnswerLog, Answers
from .component import Findings


@dataclass
class ClosedItems:
    """What the closed items have added to a component's scores and metrics."""

    revision: int
    """Of the world's scoring. Under another, the sums no longer hold."""
    open: Answers = field(default_factory=lambda: Answers.join([]))
    read: int = 0
    """How many of the log's answers have been taken in."""
    trust: Floats = field(default_factory=lambda: np.zeros((2, 0)))
    """By account id: trust times its number of answers, and that number."""
    metrics: dict[str, Summed] = field(default_factory=dict)

    def answers(self, log: AnswerLog) -> Answers:
        """Those to the items that were open at the last fit, or are new."""
        new = log.after(self.read)
        self.open, self.read = Answers.join([self.open, *new] if len(self.open) else new), log.count
        return self.open

    def whole_findings(self, findings: Findings) -> Findings:
        """With each account's trust as the mean over all of its answers."""
        if self.trust.size == 0:
            return findings
        sums = added(self.trust, _trust_sums(self.open, findings))
        accounts = np.flatnonzero(sums[1])
        return replace(findings, accounts=accounts, trust=sums[0, accounts] / sums[1, accounts])

    def whole_metrics(self, recent: Mapping[str, float]) -> dict[str, Summed]:
        names = recent if len(recent) > len(self.metrics) else self.metrics
        return {
            name: part.with_more(self.metrics.get(name))
            if isinstance(part := recent.get(name), Summed)
            else self.metrics[name]
            for name in {**names, **recent, **self.metrics}
        }

    def close(self, answers: Answers, findings: Findings, metrics: Mapping[str, float]) -> None:
        self.trust = added(self.trust, _trust_sums(answers, findings))
        self.metrics = self.whole_metrics(metrics)


def _trust_sums(answers: Answers, findings: Findings) -> Floats:
    # Of an account's answers to one item, only the last counts.
    (accounts, author), (_, item) = compact(answers.account), compact(answers.item)
    pairs = np.unique(item * len(accounts) + author)
    sums = np.zeros((2, accounts.max(initial=-1) + 1))
    sums[1, accounts] = np.bincount(pairs % max(len(accounts), 1))
    sums[0, findings.accounts] = sums[1, findings.accounts] * findings.trust
    return sums
