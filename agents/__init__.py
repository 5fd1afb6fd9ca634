"""Agents, their traits and their strategies."""

from .account import Account
from .attacker.agent import Attacker
from .choice import Choice, Listing
from .exposure import Exposure
from .population import Population
from .strategies import Brief, Outlook, Strategy, Turn

__all__ = [
    "Account",
    "Attacker",
    "Brief",
    "Choice",
    "Exposure",
    "Listing",
    "Outlook",
    "Population",
    "Strategy",
    "Turn",
]
