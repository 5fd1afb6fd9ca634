"""A leaderboard that no single account can move far: the default of `aggregate`."""

import numpy as np
from pydantic import Field
from scipy import special

from ....core.arrays import Floats, Ints
from .battles import Battles
from .bradley_terry import BradleyTerry
from .method import Ranking
from .strengths import Results, fit_scores

_ROUNDS = 30


class RobustBradleyTerry(BradleyTerry, kind="robust_bradley_terry"):
    """`bradley_terry` with a bound on how far one account can move a contestant's score.

    An account's pull on a contestant is the points that it gave beyond those expected. Where that
    would move the score by more than `influence` standard errors, its votes on that contestant are
    weighted down, as in Huber's M-estimator. The bound is tighter for an account that differs from
    the others by more than chance allows. An account always counts for as many votes on a
    contestant as that contestant's median voter, so a ring of small accounts passes.

    >>> import pandas as pd
    >>> winner, worker = ["left"] * 99 + ["right"] * 3, ["fan"] * 99 + ["a", "b", "c"]
    >>> votes = pd.DataFrame({"left": "x", "right": "y", "winner": winner, "worker": worker})
    >>> RobustBradleyTerry().fit(votes).leaderboard_["item"].tolist()
    ['y', 'x']
    """

    changeable = ("influence", "outlier")

    influence: float = Field(0.5, gt=0)
    """The most that one account may move a score, in standard errors of the others' votes."""
    outlier: float = Field(2, gt=0)
    """An account that differs from the others by z standard errors, more than this many, has its
    bound multiplied by `(outlier / z)²`."""

    def rank(self, battles: Battles) -> Ranking:
        _, contestant, places = battles.encounters
        count = np.bincount(places.ravel())
        least = np.minimum(_lower_medians(contestant, count)[contestant] / count, 1)
        # Busy accounts must not set the board that they are first judged by.
        weights, scores = least, None
        for _ in range(_ROUNDS):
            results = Results.of(battles, weights[places].min(axis=0))
            scores = fit_scores(results, scores, tolerance=1e-4)
            earlier, weights = weights, np.maximum(self._allowed(battles, scores, weights), least)
            if np.abs(np.log(weights / earlier)).max() < 0.05:
                break
        return self.weighted(battles, weights[places].min(axis=0))

    def _allowed(self, battles: Battles, scores: Floats, weights: Floats) -> Floats:
        """For each voter and contestant that have met, the weight that keeps within the bound."""
        _, contestant, places = battles.encounters
        chance = special.expit(scores[battles.left] - scores[battles.right])
        surplus = np.array([[1], [-1]]) * (battles.points - chance)
        own = np.bincount(places.ravel(), np.tile(chance * (1 - chance), 2)) + 1e-9
        others = np.maximum(np.bincount(contestant, own)[contestant] - own, 1e-9)
        # Losses that are discounted for the opponent's sake must not hide wins that are not.
        pull = np.maximum(
            np.abs(np.bincount(places.ravel(), surplus.ravel())),
            np.abs(np.bincount(places.ravel(), (surplus * weights[places[::-1]]).ravel())),
        )
        z = pull * (1 + weights * own / others) / np.sqrt(own * (1 + own / others))
        bound = self.influence * np.sqrt(others) / np.maximum(z / self.outlier, 1) ** 2
        return np.asarray(bound / np.maximum(pull, bound))


def _lower_medians(group: Ints, values: Ints) -> Ints:
    sizes = np.bincount(group)
    return values[np.lexsort((values, group))][np.cumsum(sizes) - sizes + (sizes - 1) // 2]
