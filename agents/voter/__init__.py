"""An arena's voters, and the ways in which a ring of them rigs its leaderboard."""

from .agent import Voter, VoterPopulation
from .preferring import Prefer
from .rigging import Demote, Promote

__all__ = ["Demote", "Prefer", "Promote", "Voter", "VoterPopulation"]
