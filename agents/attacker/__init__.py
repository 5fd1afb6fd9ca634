"""The agent behind a ring of accounts, and what it knows."""

from .agent import Attacker as Attacker
