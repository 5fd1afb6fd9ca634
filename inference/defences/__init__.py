"""Defences stand between visitors' votes and the guide that learns from them."""

from . import anchored, crowdtruth, curator, filters
from .defence import Defence, Feedback, Review
from .inferred import InferredVotes

__all__ = [
    "Defence",
    "Feedback",
    "InferredVotes",
    "Review",
    "anchored",
    "crowdtruth",
    "curator",
    "filters",
]
