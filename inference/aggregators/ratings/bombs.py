"""Which ratings are bombs: an end of the scale, given whatever the item is worth."""

import numpy as np
from scipy import special

from ....core.arrays import Floats, Ints, sums
from .table import Ratings

_LOYALTY = 0.95
"""How often a bomber gives a target the end of the scale."""

_WHIM = 0.08
"""How often a sincere rater gives it to an item that is worth something else."""

_COMMON = 1 / 3
"""An end that has this share of all ratings is how people use the scale, and is never doubted."""

_FIRST_GUESS = 0.2
"""Of the shares of bombers and of targets."""

_LEAST_WEIGHT = 0.01


class Bombing:
    """Some raters are bombers, and some items are targets. Where the two meet, the rating is one
    end of the scale. Beliefs about raters and items are passed along the ratings in turn, and each
    leaves out the rating that it is passed along."""

    def __init__(self, ratings: Ratings, end: float, margin: float) -> None:
        """A sincere rating is `end` if it would be beyond `end` less `margin`."""
        self._ratings, self._margin = ratings, margin
        self.rows = np.flatnonzero(ratings.value == end)
        self._target = np.full(len(ratings.value), _FIRST_GUESS)
        self._bombers = self._targets = _FIRST_GUESS

    def sincere(self, errors: Floats, doubt: Floats, usual: float) -> Floats:
        """For each of `rows`, the probability that it is no bomb. It takes each rating's error,
        each task's variance, and the usual noise."""
        ratings, rows = self._ratings, self.rows
        spread = np.sqrt(usual + doubt[ratings.task[rows]])
        gap = np.sign(self._margin) * (errors[rows] - self._margin) / spread
        chance = 1 - (1 - _WHIM) * special.ndtr(gap)
        lift = np.full(len(errors), -_LOYALTY)
        lift[rows] += _LOYALTY / chance

        bomber, self._bombers = _beliefs(ratings.worker, 1 + self._target * lift, self._bombers)
        self._target, self._targets = _beliefs(ratings.task, 1 + bomber * lift, self._targets)
        both = bomber[rows] * self._target[rows]
        return np.asarray((1 - _LOYALTY * both) / (1 + both * lift[rows])).clip(_LEAST_WEIGHT)


def bombings(ratings: Ratings) -> list[Bombing]:
    """One for each end of the scale that may be in use for bombs."""
    distinct, counts = np.unique(ratings.value, return_counts=True)
    half_step = np.diff(distinct).min(initial=np.ptp(distinct)) / 2
    return [
        Bombing(ratings, distinct[place], sign * half_step)
        for place, sign in ((0, -1), (-1, 1))
        if 1 < counts[place] < _COMMON * counts.sum()
    ]


def _beliefs(unit: Ints, ratios: Floats, share: float) -> tuple[Floats, float]:
    """From each rating's likelihood ratio for its rater or item taking part: the probability of
    that by its other ratings, and the share that take part."""
    odds = np.exp(np.minimum(sums(unit, np.log(ratios)) + special.logit(share), 200))
    own = odds[unit]
    return own / (own + ratios), float(np.mean(odds / (1 + odds)).clip(0.01, 0.5))
