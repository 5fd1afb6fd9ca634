"""Any truth-inference method as a defence."""

from dataclasses import replace
from typing import Annotated

import numpy as np

from ...core.arrays import Ints
from ...core.kinds import Adapter, ByName
from ..truth import TruthMethod, Votes
from .defence import Audited, Feedback, Review


class InferredVotes(Audited, Adapter):
    """Each fresh vote counts for the label that the method infers, by the method's margin."""

    wraps = "method"

    method: Annotated[TruthMethod, ByName("method")]
    gold: bool = True
    """Whether the method is given the pairs of curated questions as gold."""

    def choose_audits(self, feedback: Feedback, budget: int) -> Ints:
        return self.method.choose_audits(self._votes(feedback), budget)

    def review(self, feedback: Feedback) -> Review:
        found = self.method.conclude(self._votes(feedback))
        margin = found.probabilities[:, 1] - found.probabilities[:, 0]
        support = feedback.support + margin * feedback.per_pair(feedback.fresh)
        return Review(support, found.reliability)

    def _votes(self, feedback: Feedback) -> Votes:
        votes = Votes.of(
            feedback.pair,
            feedback.visitor,
            feedback.like,
            n_classes=2,
            known=feedback.known if self.gold else feedback.checked,
            task_ids=feedback.pair_ids,
            stream=feedback.stream,
        )
        return replace(votes, audited=np.flatnonzero(feedback.checked >= 0))
