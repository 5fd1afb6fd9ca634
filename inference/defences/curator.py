"""Leaves the last word to an expert, as far as the expert's time goes."""

import numpy as np
from pydantic import Field

from ...core.arrays import Ints
from .defence import Audited, Feedback, Review


class Curator(Audited, kind="curator"):
    """A curator rules on the pairs that the votes would overturn, most voted first."""

    audits: int = Field(10, ge=0)
    """How many pairs the curator checks at each retraining."""

    def choose_audits(self, feedback: Feedback, budget: int) -> Ints:
        before = np.sign(feedback.support + 0.5 * (feedback.curated == 1))
        after = np.sign(feedback.support + feedback.net() + 0.5 * (feedback.curated == 1))
        return feedback.most_voted((before != after) & (feedback.checked < 0), budget)

    def review(self, feedback: Feedback) -> Review:
        trust = feedback.agreement(feedback.checked[feedback.pair])
        # 2 outweighs the like that a curated pair may start with.
        rulings = np.where(feedback.checked == 1, 2.0, -2.0)
        return Review(
            np.where(feedback.checked >= 0, rulings, feedback.keeping(trust >= 0.5)), trust
        )
