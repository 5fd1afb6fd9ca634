"""Elo 1978, "The rating of chessplayers, past and present"."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from pydantic import Field
from scipy import special

from ....core.arrays import Floats
from .battles import Battles
from .method import Ranking, RankingMethod

_CELLS = 20_000_000
"""How many voters times draws are held at once."""


class Elo(RankingMethod, kind="elo"):
    """Moves two contestants' ratings after each vote, so later votes count for more.

    The left one is expected to take `1 / (1 + 10 ** ((right - left) / scale))` of the point, and
    gains `k` times what it takes beyond that. The right one loses as much.

    >>> import pandas as pd
    >>> Elo().fit_predict(pd.DataFrame({"left": ["x"], "right": "y", "winner": "left"})).to_dict()
    {'x': 1002.0, 'y': 998.0}
    """

    changeable = ("k",)

    k: float = Field(4, gt=0, le=1e6)
    """The most that one vote can move a rating."""
    initial: float = 1000
    """A new contestant's rating."""
    scale: float = Field(400, gt=0)
    """The lead that makes a win ten times as likely as a loss."""

    def rank(self, battles: Battles) -> Ranking:
        ratings, slope = [0.0] * battles.n_contestants, math.log(10) / self.scale
        for left, right, points in _rows(battles):
            expected = 0.5 + math.tanh(slope * (ratings[left] - ratings[right]) / 2) / 2
            gain = self.k * (points - expected)
            ratings[left] += gain
            ratings[right] -= gain
        return Ranking(self.initial + np.array(ratings), np.ones(len(battles)))

    def rescore(
        self, battles: Battles, found: Ranking, draws: Iterable[Floats]
    ) -> Iterator[Floats]:
        """Many draws go through the votes side by side. A voter drawn twice has twice the `k`."""
        slope, draws = math.log(10) / self.scale, iter(draws)
        while batch := list(islice(draws, _CELLS // battles.n_voters + 1)):
            steps = np.column_stack(batch) * (self.k * slope)
            ratings = list(np.zeros((battles.n_contestants, len(batch))))
            for (left, right, points), voter in zip(_rows(battles), battles.voter, strict=True):
                gain = steps[voter] * (points - special.expit(ratings[left] - ratings[right]))
                ratings[left] += gain
                ratings[right] -= gain
            yield from self.initial + np.transpose(ratings) / slope


def _rows(battles: Battles) -> Iterator[tuple[int, int, float]]:
    return zip(battles.left.tolist(), battles.right.tolist(), battles.points.tolist(), strict=True)
