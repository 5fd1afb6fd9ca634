"""Agents, their traits and their strategies."""

from .account import Account
from .population import Population
from .strategies import Brief, Strategy, Turn

__all__ = ["Account", "Brief", "Population", "Strategy", "Turn"]
