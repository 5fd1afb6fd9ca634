"""CrowdTruth's worker quality as a filter on votes."""

from ...core.units import Share
from ..aggregators.classes.crowdtruth import qualities
from ..truth import Votes
from .defence import Defence, Feedback, Review


class CrowdTruth(Defence, kind="crowdtruth"):
    """Drops the visitors whose CrowdTruth worker quality is low."""

    cutoff: Share = 0.25
    """The least quality at which a visitor's votes count. Coin flips score about 0.25."""

    def review(self, feedback: Feedback) -> Review:
        votes = Votes.of(feedback.pair, feedback.visitor, feedback.like, n_classes=2)
        trust = qualities(votes).workers
        return Review(feedback.keeping(trust >= self.cutoff), trust)
