"""Strategies map the items of a turn, as an agent perceives them, to its answers."""

from . import simple, targeted
from .strategy import Brief, Strategy, Turn

__all__ = ["Brief", "Strategy", "Turn", "simple", "targeted"]
