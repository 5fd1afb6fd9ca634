"""Bradley and Terry 1952, "Rank analysis of incomplete block designs"."""

from collections.abc import Iterable, Iterator

import numpy as np

from ....core.arrays import Floats
from .battles import Battles
from .method import Ranking, RankingMethod
from .strengths import Results, fit_scores, near_scores

_MOST_REFITTED = 1_000
"""With more contestants, fitting each draw of the voters anew would take minutes."""


class BradleyTerry(RankingMethod, kind="bradley_terry"):
    """Fits each contestant's strength to all votes at once.

    One contestant beats another with the probability `expit(score - other score)`, and a tie is
    half a win each. Scores are the maximum-likelihood logs of strength, with mean 0.

    >>> import pandas as pd
    >>> votes = pd.DataFrame({"left": "x", "right": "y", "winner": ["left", "tie"]})
    >>> BradleyTerry().fit_predict(votes).round(3).to_dict()  # 1.5 wins to 0.5
    {'x': 0.549, 'y': -0.549}
    """

    def rank(self, battles: Battles) -> Ranking:
        return self.weighted(battles, np.ones(len(battles)))

    def weighted(self, battles: Battles, weights: Floats, trust: Floats | None = None) -> Ranking:
        return Ranking(fit_scores(Results.of(battles, weights)), weights, trust)

    def rescore(
        self, battles: Battles, found: Ranking, draws: Iterable[Floats]
    ) -> Iterator[Floats]:
        first, second, _ = battles.pairs
        points = battles.pair_points(found.weights).T.tocsr()
        drawn = (
            Results(first, second, won, lost, battles.n_contestants)
            for won, lost in (np.split(points @ draw, 2) for draw in draws)
        )
        if battles.n_contestants > _MOST_REFITTED:
            return near_scores(Results.of(battles, found.weights), found.scores, drawn)
        return (fit_scores(results, found.scores, tolerance=1e-3) for results in drawn)
