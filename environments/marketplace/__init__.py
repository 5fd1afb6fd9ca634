"""A market for paid micro-work, with Mechanical Turk's rules as defaults."""

from .board import Board, Hit, Offer
from .ledger import Payroll
from .rules import MarketRules
from .world import MarketWorld

__all__ = ["Board", "Hit", "MarketRules", "MarketWorld", "Offer", "Payroll"]
