"""A leaderboard that is made of votes between pairs of contestants."""

from .environment import Arena

__all__ = ["Arena"]
