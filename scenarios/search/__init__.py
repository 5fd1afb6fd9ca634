"""Searches for the worst that a ring can do within a budget."""

from .procedure import WorstCase, attack

__all__ = ["WorstCase", "attack"]
