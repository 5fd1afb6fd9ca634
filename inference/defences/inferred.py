"""Any truth-inference method, or any other component, as a defence."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from ...core.arrays import Ints, known, positions
from ...core.kinds import Adapter, ByName
from ..aggregators import Aggregator
from ..components import Answers, Component, Inference, Known, Observed
from ..components.actions import distrusted_work
from ..components.inference import Detecting
from ..detectors import Detector
from .defence import Audited, Feedback, Review

SCHEDULE = ("every", "window", "action", "audit_cost", "probation", "buy", "suspend_for")
"""The keys of a component that belong to whatever it defends."""


class ComponentVotes(Audited, Adapter):
    """Each fresh vote counts for the label that a component infers, by its margin. Of a component
    without labels, the votes count that it does not distrust."""

    wraps = "component"

    method: Annotated[Component, ByName("component")]
    gold: bool = True
    """Whether it is given the pairs of curated questions as gold."""

    _fitted: Component | None = None

    @property
    def component(self) -> Component:
        return self.method

    def plain(self) -> dict[str, Any]:
        return {key: value for key, value in super().plain().items() if key not in SCHEDULE}

    def choose_audits(self, feedback: Feedback, budget: int) -> Ints:
        seen = self._seen(feedback)
        chosen = self._started(seen).choose_audits(seen, budget)
        return positions(feedback.pair_ids, chosen)

    def review(self, feedback: Feedback) -> Review:
        seen = self._seen(feedback)
        component = self._started(seen)
        found = component.fit(seen)
        trust = found.trust if len(found.trust) == feedback.n_visitors else None
        if len(found.items) == 0:
            is_kept = ~np.isin(seen.answers.assignment, distrusted_work(component, seen, found))
            return Review(feedback.support + feedback.net(is_kept), trust)
        margins = np.where(known(found.labels), 2.0 * found.labels - 1, 0)
        if found.probabilities is not None:
            margins = found.probabilities[:, 1] - found.probabilities[:, 0]
        margin = np.append(margins, 0)[positions(found.items, feedback.pair_ids)]
        return Review(feedback.support + margin * feedback.per_pair(feedback.fresh), trust)

    def _started(self, seen: Observed) -> Component:
        if self._fitted is None or self._fitted.kind_name != self.kind_name:
            self._fitted = self.component
            self._fitted.start(replace(seen, answers=seen.answers[:0], joined=seen.joined[:0]))
        self._fitted = self.component.with_state_of(self._fitted)
        return self._fitted

    def _seen(self, feedback: Feedback) -> Observed:
        pairs, nothing = feedback.pair_ids, np.zeros(len(feedback.pair))
        gold = Known(
            *(one[(feedback.curated >= 0) & self.gold] for one in (pairs, feedback.curated))
        )
        audits = Known(*(one[feedback.checked >= 0] for one in (pairs, feedback.checked)))
        if feedback.seen is not None:
            return replace(feedback.seen, gold=gold, audits=audits, withheld=None)
        visitor = feedback.visitor
        votes = Answers(nothing, visitor, pairs[feedback.pair], feedback.like, nothing, visitor)
        return Observed(0.0, votes, 2, gold, audits, feedback.stream)


class InferredVotes(ComponentVotes):
    """Each fresh vote counts for the label that a method infers, by the method's margin."""

    wraps = "method"

    method: Annotated[Aggregator, ByName("method")]  # type: ignore[assignment]
    warm_start: bool = False
    """Start each fit from the last one's result. This is faster, and it changes results."""

    @property
    def component(self) -> Component:
        return Inference(method=self.method, warm_start=self.warm_start)


class DetectedVotes(ComponentVotes):
    """Counts the fresh votes of the visitors whom a detector does not name."""

    wraps = "detector"

    method: Annotated[Detector, ByName("detector")]  # type: ignore[assignment]

    @property
    def component(self) -> Component:
        return Detecting(method=self.method)
