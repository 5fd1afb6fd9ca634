"""Ranking: from votes between pairs of contestants to a leaderboard."""

from .battles import Battles
from .bradley_terry import BradleyTerry
from .capped import CappedBradleyTerry
from .component import Leaderboard
from .elo import Elo
from .method import Ranking, RankingMethod
from .screened import ScreenedBradleyTerry

__all__ = [
    "Battles",
    "BradleyTerry",
    "CappedBradleyTerry",
    "Elo",
    "Leaderboard",
    "Ranking",
    "RankingMethod",
    "ScreenedBradleyTerry",
]
