"""Agents, their traits and their strategies."""

from .account import Account
from .attacker.agent import Attacker
from .exposure import Exposure
from .population import Population
from .strategies import Brief, Outlook, Strategy, Turn

__all__ = ["Account", "Attacker", "Brief", "Exposure", "Outlook", "Population", "Strategy", "Turn"]
