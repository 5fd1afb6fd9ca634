"""Finds accounts that favour one contestant, or vote against the board."""

import numpy as np
import pandas as pd
from pydantic import Field
from scipy import special

from ....core.arrays import Floats, Ints, sums
from ....core.words import some_of
from .battles import Battles, decisiveness
from .bradley_terry import BradleyTerry
from .capped import capped
from .method import Ranking
from .strengths import Results, fit_scores

_ROUNDS = 30
_SUSPICION = 0.001
_SHARES = np.array([0, 0.001, 0.01, 0.03, 0.1, 0.3])
"""The shares of the accounts that might follow one rule."""
_BANDS = 6
"""They may be a share of those with at least 1, 2, 4 and so on votes that the rule bears on. Else
a ring of busy accounts would cast suspicion on all who gave its target one vote."""
_LEAST_WEIGHT = 1e-6
"""A contestant that only suspects voted on still gets a score."""
_LOYALTY = 0.99
"""The share of its battles in which an account that rigs follows its rule."""


class ScreenedBradleyTerry(BradleyTerry, kind="screened_bradley_terry"):
    """`bradley_terry` in which each vote counts by the probability that it is not rigged.

    The accounts are a mixture. An honest one ties at its own rate, and otherwise follows the
    Bradley-Terry model. One that rigs has a rule: it votes for one contestant, against one, or for
    the lower-ranked side. Evidence for a rule is pooled over accounts, so a ring's accounts
    give each other away. Scores and probabilities are estimated in turn, as in EM.

    >>> import pandas as pd
    >>> winner = ["left", "left", "tie", "right"] * 20 + ["right"] * 60
    >>> worker = [f"w{row // 4}" for row in range(80)] + ["fan"] * 60
    >>> votes = pd.DataFrame({"left": "x", "right": "y", "winner": winner, "worker": worker})
    >>> ScreenedBradleyTerry().fit(votes).leaderboard_["item"].tolist()
    ['x', 'y']
    """

    changeable = ("suspicion",)

    suspicion: float = Field(_SUSPICION, gt=0, lt=1)
    """The prior probability that any one way of rigging is in use."""

    def rank(self, battles: Battles) -> Ranking:
        mixture, weights = fit_rules(battles, self.suspicion)
        return self.weighted(battles, weights, mixture.honest())

    def remarks(self, found: Ranking, voters: pd.Index) -> list[str]:
        assert found.reliability is not None
        if not (suspects := [str(name) for name in voters[found.reliability < 0.5]]):
            return []
        return [
            f"{len(suspects):,} of {len(voters):,} voters seem to favour or oppose one contestant, "
            f"or to vote against the board, and those votes count for little: {some_of(suspects)}."
        ]


def fit_rules(battles: Battles, suspicion: float = _SUSPICION) -> tuple["Rules", Floats]:
    """Who follows which rule, and the weight of each vote."""
    mixture = Rules(battles, suspicion)
    # Busy accounts must not set the board that they are first judged by.
    weights = capped(battles, float(np.median(battles.by_voter())), np.inf)
    scores = None
    for _ in range(_ROUNDS):
        decisive = Results.of(battles, weights * mixture.decisive)
        scores = fit_scores(decisive, scores, tolerance=1e-4)
        mixture.update(scores)
        earlier, weights = weights, mixture.weights()
        if np.abs(weights - earlier).max() < 1e-2:
            break
    return mixture, weights


class Rules:
    """A hypothesis is that one voter follows one rule: for a contestant that it has met, against
    one, or against the board."""

    def __init__(self, battles: Battles, suspicion: float) -> None:
        self.battles = battles
        rings = np.full(len(_SHARES) - 1, suspicion / (len(_SHARES) - 1))
        self.log_prior = np.log(np.append(1 - suspicion, rings))[:, np.newaxis, np.newaxis]
        self.decisive, rates = decisiveness(battles)
        self.decides = rates[battles.voter]
        voter, contestant, places = battles.encounters
        n, everyone = battles.n_contestants, np.arange(battles.n_voters)
        self.voter: Ints = np.concatenate([voter, voter, everyone])
        rule = np.concatenate([contestant, n + contestant, 0 * everyone + 2 * n])
        met = np.bincount(places.ravel())
        votes = np.concatenate([met, met, np.maximum(battles.by_voter(), 1)])
        self.cell: Ints = rule * _BANDS + np.minimum(np.log2(votes).astype(np.int64), _BANDS - 1)
        self.rule, self.votes, self.n_rules = rule, votes, 2 * n + 1
        self.odds = np.zeros(len(rule))

    def update(self, scores: Floats) -> None:
        ratio = np.exp(np.minimum(self._evidence(scores), 200))
        # What another rule already explains is no evidence for this one.
        rivals = np.maximum(np.bincount(self.voter, self.odds)[self.voter] - self.odds, 0)
        own = np.log1p(_SHARES[:, np.newaxis] * (ratio / (1 + rivals) - 1))
        by_band = np.array([sums(self.cell, row, self.n_rules * _BANDS) for row in own])
        pooled = _from_each_on(by_band.reshape(len(_SHARES), -1, _BANDS))
        rings = special.softmax(self.log_prior + pooled, axis=(0, 2))  # [share, rule, least band]
        # What the other accounts say of the rings that could, and could not, include this one.
        could = rings.cumsum(axis=2).reshape(len(_SHARES), -1)[:, self.cell] / np.exp(own)
        could_not = np.pad(_from_each_on(rings).sum(axis=0)[:, 1:], ((0, 0), (0, 1))).ravel()
        share = _SHARES @ could / (could.sum(axis=0) + could_not[self.cell])
        self.odds = ratio * share / (1 - share)

    def honest(self) -> Floats:
        """For each voter, the probability that it follows no rule."""
        return np.asarray(1 / (1 + np.bincount(self.voter, self.odds)))

    def weights(self) -> Floats:
        """For each vote, the probability that no rule decided it."""
        belief, battles = self.odds * self.honest()[self.voter], self.battles
        partial = belief[: -battles.n_voters].reshape(2, -1).sum(axis=0)
        contrary = belief[-battles.n_voters :]
        rigged = partial[battles.encounters[2]].sum(axis=0) + contrary[battles.voter]
        return np.asarray(np.maximum(1 - rigged, _LEAST_WEIGHT))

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


def _from_each_on(by_band: Floats) -> Floats:
    """Sums over each band and the busier ones."""
    return by_band[..., ::-1].cumsum(axis=-1)[..., ::-1]
