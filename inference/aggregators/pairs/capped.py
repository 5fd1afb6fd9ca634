"""A cap on one account's influence."""

import numpy as np
from pydantic import Field

from ....core.arrays import Floats
from .battles import Battles
from .bradley_terry import BradleyTerry
from .method import Ranking


class CappedBradleyTerry(BradleyTerry, kind="capped_bradley_terry"):
    """`bradley_terry` in which a busy account's votes count for less.

    An account with more than `cap` votes has each scaled down, so that they add up to `cap`. Its
    votes on any one contestant are held to `cap_per_contestant` in the same way.

    >>> import pandas as pd
    >>> winner, worker = ["left"] * 99 + ["right"] * 2, ["fan"] * 99 + ["a", "b"]
    >>> votes = pd.DataFrame({"left": "x", "right": "y", "winner": winner, "worker": worker})
    >>> CappedBradleyTerry(cap=1).fit(votes).leaderboard_["item"].tolist()
    ['y', 'x']
    """

    changeable = ("cap", "cap_per_contestant")

    cap: float = Field(100, gt=0)
    """The most votes that one account counts for."""
    cap_per_contestant: float = Field(5, gt=0)
    """The most that it counts for in one contestant's battles."""

    def rank(self, battles: Battles) -> Ranking:
        return self.weighted(battles, capped(battles, self.cap, self.cap_per_contestant))


def capped(battles: Battles, cap: float, cap_per_contestant: float) -> Floats:
    """The weight of each vote."""
    _, _, places = battles.encounters
    on_one = np.bincount(places.ravel())[places].max(axis=0)
    in_all = battles.by_voter()[battles.voter]
    return np.asarray(np.minimum(np.minimum(cap / in_all, cap_per_contestant / on_one), 1))
