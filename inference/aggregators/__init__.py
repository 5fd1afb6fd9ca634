"""Aggregators: from many answers to one label a task, or to a leaderboard."""

from .aggregator import Aggregator, Estimates

__all__ = ["Aggregator", "Estimates"]
