"""Any truth-inference method as a component."""

from dataclasses import replace
from typing import Annotated

from ...core.arrays import Floats, Ints, compact, positions
from ...core.kinds import Adapter, ByName
from ..truth import TruthMethod, Votes
from .component import Component, Findings, Observed, no_ids
from .probation import with_probation


class TruthInference(Component, Adapter):
    """Any truth-inference method as a component."""

    wraps = "method"

    method: Annotated[TruthMethod, ByName("method")]
    warm_start: bool = False
    """Start each fit from the last one's result. This is faster, and it changes results."""

    _last: tuple[Ints, Floats] | None = None

    @property
    def requires(self) -> tuple[str, ...]:  # type: ignore[override]
        return self.method.requires

    @property
    def incremental(self) -> bool:  # type: ignore[override]
        return self.method.itemwise

    def check_size(self, n_accounts: int, n_classes: int) -> None:
        self.method.check_size(n_accounts, n_classes)

    def labeller(self) -> Component:
        return self

    def choose_audits(self, seen: Observed, budget: int) -> Ints:
        if len(seen.answers) == 0:
            return no_ids()
        votes, _ = self._votes(seen)
        return votes.task_ids[self.method.choose_audits(votes, budget)]

    def fit(self, seen: Observed) -> Findings:
        return with_probation(self._fit, seen)

    def _fit(self, seen: Observed) -> Findings:
        if len(seen.answers) == 0:
            return Findings()
        votes, accounts = self._votes(seen)
        found = self.method.conclude(votes)
        if self.warm_start:
            self._last = votes.task_ids, found.probabilities
        return Findings(
            votes.task_ids,
            found.labels,
            found.confidence,
            accounts,
            found.reliability,
            detail=found,
            probabilities=found.probabilities,
            confusion=found.confusion,
            metrics=found.metrics,
            notes=found.notes,
        )

    def _votes(self, seen: Observed) -> tuple[Votes, Ints]:
        items, task = compact(seen.answers.item)
        accounts, worker = compact(seen.answers.account)
        known = seen.known_labels(items)
        votes = Votes.of(
            task,
            worker,
            seen.answers.answer,
            n_classes=seen.n_classes,
            known=known,
            task_ids=items,
            stream=seen.stream,
        )
        audited = positions(items, seen.audits.items)
        return replace(votes, audited=audited[audited >= 0], warm=self._warm(votes)), accounts

    def _warm(self, votes: Votes) -> Floats | None:
        if self._last is None:
            return None
        items, probabilities = self._last
        earlier = positions(items, votes.task_ids)
        start = votes.shares()
        start[earlier >= 0] = probabilities[earlier[earlier >= 0]]
        return start
