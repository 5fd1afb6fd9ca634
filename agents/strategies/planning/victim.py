"""The attacker's own copy of the component that it attacks."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ....core.answer_types import AnswerType
from ....core.arrays import UNKNOWN, Bools, Floats, Ints, Values, compact, known
from ....core.streams import Stream
from ....inference.components import Answers, Component, Findings, Inference, Known, Observed
from ....inference.components.audits import with_audits
from ....inference.truth import DawidSkene

_FEW_CLASSES = 20


class Ballots(NamedTuple):
    """Answers, real or imagined, to tasks that are numbered from 0."""

    task: Ints
    account: Ints
    label: Values

    def plus(self, more: "Ballots") -> "Ballots":
        return Ballots(*map(np.concatenate, zip(self, more, strict=True)))

    def tally(self, n_tasks: int, n_classes: int, weights: Floats | None = None) -> Floats:
        sums = np.bincount(self.task * n_classes + self.label, weights, n_tasks * n_classes)
        return sums.reshape(n_tasks, n_classes).astype(np.float64)


class Rehearsal(NamedTuple):
    """What the victim would conclude from some answers."""

    labels: Ints
    """For each task; -1 for one without answers."""
    weights: Floats
    """For each answer, roughly how much its author is trusted, in log-odds."""
    found: Findings


@dataclass(frozen=True)
class Victim:
    component: Component
    answer_type: AnswerType
    gold_share: float
    reliability_weight: float | None
    """Lambda."""
    stream: Stream

    @property
    def n_classes(self) -> int:
        return len(self.answer_type.names)

    @property
    def checks(self) -> bool:
        """Whether it has gold or audits, which the attacker can only imagine."""
        return bool(self.gold_share or self.component.audit_budget or self.component.audit_cap)

    @property
    def acts(self) -> bool:
        """Whether it throws out the work of accounts that it distrusts."""
        return self.component.action not in ("none", "flag")

    def findings(self, ballots: Ballots, n_tasks: int, believed: Values | None = None) -> Findings:
        """With `believed` labels standing in for the truth, gold and audits are imagined too."""
        answers = Answers.at_once(ballots.account, ballots.task, ballots.label)
        seen = Observed.of(answers, self.answer_type, self.stream)
        component = self.component.model_copy(deep=True)
        component.start(Observed.of(answers[:0], self.answer_type, self.stream))
        if believed is not None and self.checks:
            gold = np.flatnonzero(self.stream.at(np.arange(n_tasks), "gold") < self.gold_share)
            seen = replace(seen, gold=Known(gold, believed[gold]))
            seen = with_audits(component, seen, believed.__getitem__)
        found = component.fit(seen)
        return replace(found, labels=self.answer_type.as_labels(found.labels, component.kind_name))

    def gives_labels(self) -> bool:
        """Only a fit shows that of a user's own component."""
        task, account = np.divmod(np.arange(100), 10)
        ballots = Ballots(task, account, self.answer_type.guess((task + 0.5) / 10))
        return bool(known(self.findings(ballots, 10).labels).any())

    def fit(self, ballots: Ballots, n_tasks: int, believed: Ints | None = None) -> Rehearsal:
        task, account, label = ballots
        found, labels = self.findings(ballots, n_tasks, believed), np.full(n_tasks, UNKNOWN)
        labels[found.items] = found.labels
        _, worker = compact(account)
        agreed = np.bincount(worker, label == labels[task])
        odds = (agreed + 1) / (np.bincount(worker) - agreed + 1) * (self.n_classes - 1)
        return Rehearsal(labels, np.log(odds)[worker], found)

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
        return replace(self, component=Inference(method=DawidSkene())).verdict(ballots, labels)

    def gain(self, trial: Rehearsal, won: Bools, ring: Ints) -> float:
        """Equation 1 of Tahmasebian et al.: tasks won, plus lambda times the ring's reliability."""
        is_ours, confusion = np.isin(trial.found.accounts, ring), trial.found.confusion
        weight = self.reliability_weight
        if weight is None:
            weight = float(confusion is not None)
        if confusion is None:
            reliability = self.n_classes * np.nansum(trial.found.trust[is_ours])
        else:
            reliability = np.trace(confusion[is_ours], axis1=1, axis2=2).sum()
        return float(won.sum() + weight * reliability)
