"""Which ratings are bombs: an end of the scale, given whatever the item is worth."""

import numpy as np
from scipy import special

from ....core.arrays import Floats, sums
from .table import Ratings

_FIRST_GUESS, _MOST_PRIOR = 0.3, 0.9
_LEAST_WEIGHT = 0.01
_COMMON = 1 / 3
"""An end that has this share of all ratings is how people use the scale, and is never doubted."""


class Bombs:
    """A mixture, fitted by EM. Before a rating is seen, its probability of being a bomb is in
    proportion to the share of bombs among its rater's other ratings, and among its item's."""

    def __init__(self, ratings: Ratings) -> None:
        value, distinct = ratings.value, np.unique(ratings.value)
        self.sincere = np.ones(len(value))
        """For each rating, the probability that it is no bomb."""
        shares = np.array([np.mean(value == distinct[0]), np.mean(value == distinct[-1])])
        self._rows = np.flatnonzero(np.isin(value, distinct[[0, -1]][shares < _COMMON]))
        self._end = (value[self._rows] == distinct[-1]).astype(np.int64)
        self._share = shares[self._end]
        self._half_step = np.diff(distinct).min(initial=np.ptp(distinct)) / 2
        self._bomb = np.full(len(self._rows), _FIRST_GUESS)
        self._ratings = ratings

    def update(self, errors: Floats, weights: Floats, doubt: Floats, usual: float) -> None:
        """Takes each rating's error and weight, each task's variance, and the usual noise."""
        ratings, rows, end, bomb = self._ratings, self._rows, self._end, self._bomb
        task, worker = ratings.task[rows], ratings.worker[rows]
        # The error is measured from the task's other ratings.
        others = np.maximum(1 - weights[rows] * doubt[task], 1e-9)
        gap = (2 * end - 1) * errors[rows] / others - self._half_step
        by_noise = special.ndtr(-gap / np.sqrt(usual + doubt[task] / others))
        if_sincere = by_noise + (1 - by_noise) * self._share

        of_rater, of_item = (
            sums(2 * one + end, bomb)[2 * one + end] - bomb for one in (worker, task)
        )
        prior = (of_rater + 0.01) / (ratings.workload[worker] + 2)
        prior *= (of_item + 0.05) / ratings.per_task[task]
        prior = np.minimum(prior / (sums(end, bomb)[end] / len(errors) + 0.01), _MOST_PRIOR)
        self._bomb = prior / (prior + (1 - prior) * if_sincere)
        self.sincere[rows] = 1 - (1 - _LEAST_WEIGHT) * self._bomb
