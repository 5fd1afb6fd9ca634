"""Any rating method as a component."""

from typing import Annotated

import numpy as np

from ...core.answer_types import Numeric
from ...core.arrays import Ints, compact
from ...core.kinds import Adapter, ByName
from ..ratings import RatingMethod, Ratings
from .component import Component, Findings, Observed, no_ids
from .probation import with_probation


class RatingInference(Component, Adapter):
    """Any rating method as a component. On a scale, its labels lie between the points."""

    wraps = "rating method"

    method: Annotated[RatingMethod, ByName("rating method")]

    @property
    def requires(self) -> tuple[str, ...]:  # type: ignore[override]
        return self.method.requires

    @property
    def incremental(self) -> bool:  # type: ignore[override]
        return self.method.itemwise

    def labeller(self) -> Component:
        return self

    def choose_audits(self, seen: Observed, budget: int) -> Ints:
        if len(seen.answers) == 0:
            return no_ids()
        ratings, items, _ = _ratings(seen)
        order = self.method.audit_order(ratings, seen.stream.at(items, "audit"))
        return items[order[~ratings.is_known[order]][:budget]]

    def fit(self, seen: Observed) -> Findings:
        return with_probation(self._fit, seen)

    def _fit(self, seen: Observed) -> Findings:
        if len(seen.answers) == 0:
            return Findings()
        ratings, items, accounts = _ratings(seen)
        found = self.method.conclude(ratings)
        labels = _numeric(seen).labels_of(found.values)
        return Findings(items, labels, found.confidence, accounts, found.reliability, detail=found)


def _numeric(seen: Observed) -> Numeric:
    assert isinstance(seen.answer_type, Numeric)
    return seen.answer_type


def _ratings(seen: Observed) -> tuple[Ratings, Ints, Ints]:
    """With the ids of their items and accounts."""
    (items, task), (accounts, worker) = compact(seen.answers.item), compact(seen.answers.account)
    values = _numeric(seen).values
    gold, audits = values(seen.gold.label_of(items)), values(seen.audits.label_of(items))
    known = np.where(np.isnan(gold), audits, gold)
    return Ratings.of(task, worker, values(seen.answers.answer), known), items, accounts
