"""Agents, their traits and their strategies."""

from .account import Account
from .attacker.agent import Attacker
from .population import Population
from .strategies import Brief, Outlook, Strategy, Turn

__all__ = ["Account", "Attacker", "Brief", "Outlook", "Population", "Strategy", "Turn"]
