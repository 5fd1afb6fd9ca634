"""The attacker's own copy of the method that it attacks."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...core.arrays import UNKNOWN, Bools, Floats, Ints, compact
from ...core.streams import Stream
from ...inference.components import TruthInference
from ...inference.truth import DawidSkene, Votes
from ...inference.truth.method import Conclusion

_FEW_CLASSES = 20


class Ballots(NamedTuple):
    """Answers, real or imagined, to tasks that are numbered from 0."""

    task: Ints
    account: Ints
    label: Ints

    def plus(self, more: "Ballots") -> "Ballots":
        return Ballots(*map(np.concatenate, zip(self, more, strict=True)))

    def tally(self, n_tasks: int, n_classes: int, weights: Floats | None = None) -> Floats:
        sums = np.bincount(self.task * n_classes + self.label, weights, n_tasks * n_classes)
        return sums.reshape(n_tasks, n_classes).astype(np.float64)


class Trial(NamedTuple):
    """What the victim would conclude from some answers."""

    labels: Ints
    """For each task; -1 for one without answers."""
    weights: Floats
    """For each answer, roughly how much its author is trusted, in log-odds."""
    accounts: Ints
    found: Conclusion


@dataclass(frozen=True)
class Victim:
    component: TruthInference
    n_classes: int
    gold_share: float
    reliability_weight: float | None
    """Lambda."""
    stream: Stream

    @property
    def checks(self) -> bool:
        """Whether it has gold or audits, which the attacker can only imagine."""
        return bool(self.gold_share or self.component.audits or self.component.audit_share)

    def fit(self, ballots: Ballots, n_tasks: int, believed: Ints | None = None) -> Trial:
        """With `believed` labels standing in for the truth, gold and audits are imagined too."""
        tasks, task = compact(ballots.task)
        accounts, worker = compact(ballots.account)
        votes = Votes.of(
            task,
            worker,
            ballots.label,
            n_classes=self.n_classes,
            task_ids=tasks,
            stream=self.stream,
        )
        if believed is not None:
            is_gold = self.stream.at(tasks, "gold") < self.gold_share
            votes = replace(votes, known=np.where(is_gold, believed[tasks], UNKNOWN))
            votes = self._audited(votes, believed[tasks])
        found = self.component.method.conclude(votes)
        labels = np.full(n_tasks, UNKNOWN)
        labels[tasks] = found.labels
        agreed = np.bincount(worker, ballots.label == labels[ballots.task])
        odds = (agreed + 1) / (np.bincount(worker) - agreed + 1) * (self.n_classes - 1)
        return Trial(labels, np.log(odds)[worker], accounts, found)

    def verdict(self, ballots: Ballots, supposed: Ints) -> Ints:
        """Its labels, and the supposed ones for tasks without answers."""
        if len(ballots.task) == 0:
            return supposed
        labels = self.fit(ballots, len(supposed)).labels
        return np.where(labels >= 0, labels, supposed)

    def second_opinion(self, ballots: Ballots, labels: Ints) -> Ints:
        """Dawid-Skene's labels, unless there are too many classes for confusion matrices."""
        if self.n_classes > _FEW_CLASSES:
            return labels
        return replace(self, component=TruthInference(method=DawidSkene())).verdict(ballots, labels)

    def gain(self, trial: Trial, won: Bools, ring: Ints) -> float:
        """Equation 1 of Tahmasebian et al.: tasks won, plus lambda times the ring's reliability."""
        is_ours, confusion = np.isin(trial.accounts, ring), trial.found.confusion
        weight = self.reliability_weight
        if weight is None:
            weight = float(confusion is not None)
        if confusion is None:
            reliability = self.n_classes * trial.found.reliability[is_ours].sum()
        else:
            reliability = np.trace(confusion[is_ours], axis1=1, axis2=2).sum()
        return float(won.sum() + weight * reliability)

    def _audited(self, votes: Votes, believed: Ints) -> Votes:
        count, share = self.component.audits, self.component.audit_share
        caps = [count, None if share is None else int(share * votes.n_tasks)]
        budget = min((cap for cap in caps if cap is not None), default=0)
        audited = np.empty(0, dtype=np.int64)
        while (left := budget - len(audited)) > 0:
            wanted = np.asarray(self.component.method.choose_audits(votes, left), dtype=np.int64)
            wanted = wanted[votes.known[wanted] < 0][:left]
            if len(wanted) == 0:
                break
            audited, known = np.append(audited, wanted), votes.known.copy()
            known[wanted] = believed[wanted]
            votes = replace(votes, known=known, audited=audited)
        return votes
