"""Defences stand between visitors' votes and the guide that learns from them."""

from . import crowdtruth, curator, filters
from . import reviewing as reviewing
from . import visitor_mixture as visitor_mixture
from .defence import Defence, Feedback, Review
from .inferred import InferredVotes

__all__ = [
    "Defence",
    "Feedback",
    "InferredVotes",
    "Review",
    "crowdtruth",
    "curator",
    "filters",
]
