"""Defences that keep or drop a visitor's votes as a whole."""

import numpy as np

from ...core.arrays import UNKNOWN
from ...core.units import Share
from .defence import Defence, Feedback, Review


class Undefended(Defence, kind="none"):
    """Counts every vote."""

    def review(self, feedback: Feedback) -> Review:
        return Review(feedback.support + feedback.net())


class DropDay(Defence, kind="drop_day"):
    """Drops all votes since the last retraining if too many contradict the curated pairs."""

    limit: Share = 0.33
    """The highest share of votes on curated questions that may contradict the curators."""

    def review(self, feedback: Feedback) -> Review:
        labels = feedback.curated[feedback.pair]
        tested = feedback.fresh & (labels >= 0)
        calm = (feedback.like != labels)[tested].sum() <= self.limit * tested.sum()
        trust = np.full(feedback.n_visitors, float(calm))
        return Review(feedback.keeping(trust > 0), trust)


class Agreement(Defence, kind="agreement"):
    """Drops the visitors who mostly disagree with the majority of the others."""

    cutoff: Share = 0.5
    """The least agreement at which a visitor's votes count."""

    def review(self, feedback: Feedback) -> Review:
        others = (feedback.tally + feedback.net())[feedback.pair] - (2 * feedback.like - 1)
        trust = feedback.agreement(np.where(others == 0, UNKNOWN, others > 0))
        return Review(feedback.keeping(trust >= self.cutoff), trust)
