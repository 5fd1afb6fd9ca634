"""Ranking: from votes between pairs of contestants to a leaderboard."""

from .aggregators.pairs.battles import Battles
from .aggregators.pairs.bradley_terry import BradleyTerry
from .aggregators.pairs.capped import CappedBradleyTerry
from .aggregators.pairs.elo import Elo
from .aggregators.pairs.method import Ranking, RankingMethod
from .aggregators.pairs.screened import ScreenedBradleyTerry

__all__ = [
    "Battles",
    "BradleyTerry",
    "CappedBradleyTerry",
    "Elo",
    "Ranking",
    "RankingMethod",
    "ScreenedBradleyTerry",
]
