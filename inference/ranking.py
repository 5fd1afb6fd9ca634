"""Ranking: a leaderboard from votes between pairs, or the items that opposite camps both like."""

from .aggregators.bridging import Bridging
from .aggregators.pairs.battles import Battles
from .aggregators.pairs.bradley_terry import BradleyTerry
from .aggregators.pairs.capped import CappedBradleyTerry
from .aggregators.pairs.elo import Elo
from .aggregators.pairs.method import Ranking, RankingMethod
from .aggregators.pairs.robust import RobustBradleyTerry
from .aggregators.pairs.screened import ScreenedBradleyTerry

__all__ = [
    "Battles",
    "BradleyTerry",
    "Bridging",
    "CappedBradleyTerry",
    "Elo",
    "Ranking",
    "RankingMethod",
    "RobustBradleyTerry",
    "ScreenedBradleyTerry",
]
