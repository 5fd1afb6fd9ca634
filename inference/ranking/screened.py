"""Finds accounts that favour one contestant, or vote against the board."""

import numpy as np
import pandas as pd
from pydantic import Field
from scipy import special

from ...core.arrays import Floats, Ints
from ...core.words import some_of
from .battles import Battles
from .bradley_terry import BradleyTerry
from .capped import capped
from .method import Ranking
from .strengths import Results, fit_scores

_ROUNDS = 50
_LOYALTY = 0.9
"""The share of its battles in which an account that rigs follows its rule."""


class ScreenedBradleyTerry(BradleyTerry, kind="screened_bradley_terry"):
    """`bradley_terry` in which each account counts by the probability that it is honest.

    The accounts are a mixture. An honest one ties at its own rate, and otherwise follows the
    Bradley-Terry model. One that rigs has a rule: it votes for one contestant, against one, or for
    the lower-ranked side. A rule is rare until several accounts follow it, so a ring's accounts
    give each other away. Scores and probabilities are estimated in turn, as in EM.

    >>> import pandas as pd
    >>> winner = ["left", "left", "tie", "right"] * 20 + ["right"] * 60
    >>> worker = [f"w{row // 4}" for row in range(80)] + ["fan"] * 60
    >>> votes = pd.DataFrame({"left": "x", "right": "y", "winner": winner, "worker": worker})
    >>> ScreenedBradleyTerry().fit(votes).leaderboard_["item"].tolist()
    ['x', 'y']
    """

    changeable = ("suspicion",)

    suspicion: float = Field(0.01, gt=0, le=1)
    """How many accounts are expected to follow any one rule, before the votes are seen."""

    def rank(self, battles: Battles) -> Ranking:
        mixture = _Mixture(battles, self.suspicion)
        # Busy accounts must not set the board that they are first judged by.
        weights = capped(battles, float(np.median(battles.by_voter())), np.inf)
        honest, scores = np.ones(battles.n_voters), None
        for _ in range(_ROUNDS):
            decisive = Results.of(battles, weights * mixture.decisive)
            scores = fit_scores(decisive, scores, tolerance=1e-4)
            earlier, honest = honest, mixture.update(scores)
            weights = honest[battles.voter]
            if np.abs(honest - earlier).max() < 1e-3:
                break
        return self.weighted(battles, weights, honest)

    def remarks(self, found: Ranking, voters: pd.Index) -> list[str]:
        assert found.reliability is not None
        if not (suspects := [str(name) for name in voters[found.reliability < 0.5]]):
            return []
        return [
            f"{len(suspects):,} of {len(voters):,} voters seem to favour or oppose one contestant, "
            f"or to vote against the board, and count for little: {some_of(suspects)}."
        ]


class _Mixture:
    """A hypothesis is that one voter follows one rule: for a contestant that it has met, against
    one, or against the board."""

    def __init__(self, battles: Battles, suspicion: float) -> None:
        self.battles, self.suspicion = battles, suspicion
        self.decisive = (battles.points != 0.5).astype(np.float64)
        overall = (self.decisive.sum() + 1) / (len(battles) + 2)
        rates = (battles.by_voter(self.decisive) + 10 * overall) / (battles.by_voter() + 10)
        self.decides = rates[battles.voter]
        voter, contestant, _ = battles.encounters
        n, everyone = battles.n_contestants, np.arange(battles.n_voters)
        self.voter: Ints = np.concatenate([voter, voter, everyone])
        self.rule: Ints = np.concatenate([contestant, n + contestant, 0 * everyone + 2 * n])
        self.belief = np.zeros(len(self.rule))

    def update(self, scores: Floats) -> Floats:
        """The probability that each voter is honest."""
        others = np.bincount(self.rule, self.belief)[self.rule] - self.belief
        # Less one, so that chance resemblances do not add up to a ring.
        prior = (self.suspicion + np.maximum(others - 1, 0)) / self.battles.n_voters
        odds = np.exp(np.minimum(self._evidence(scores), 500)) * prior
        total = 1 + np.bincount(self.voter, odds)
        self.belief = odds / total[self.voter]
        return np.asarray(1 / total)

    def _evidence(self, scores: Floats) -> Floats:
        """The log-likelihood of each hypothesis, less that of honesty."""
        battles = self.battles
        side = 2 * battles.points - 1
        lead = side * (scores[battles.left] - scores[battles.right])
        usual = self.decides * np.maximum(special.expit(lead), 1e-6)
        kept, broken = np.log(_LOYALTY / usual + 1 - _LOYALTY), np.log(1 - _LOYALTY)
        places = battles.encounters[2].ravel()
        for_left, for_right = np.where(side > 0, kept, broken), np.where(side < 0, kept, broken)
        # The board that a ring saw was an earlier one, so it is the odds that are reversed.
        return np.concatenate(
            [
                np.bincount(places, np.append(for_left, for_right)),
                np.bincount(places, np.append(for_right, for_left)),
                battles.by_voter(-lead),
            ]
        )
