"""Voters who all vote for one contestant, or all against it.

A ring moves its contestant's score, and its votes then look usual. So each aim is tried with the
contestant's strength among the other voters left free.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import special

from ...core.arrays import Bools, Floats, Ints
from ..aggregators.pairs.battles import Battles, decisiveness
from ..aggregators.pairs.strengths import Results, fit_scores
from .blocs import MEMBER

LEAST_FOLLOWERS = 5
"""Fewer voters than this can share a favourite by taste."""

_SHARES = np.array([0, 0.003, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 0.7])
"""Of the voters who met a contestant, those who might share the aim."""

_SHIFTS, _TIE_SHIFTS = np.linspace(-3, 3, 17), np.array([-0.5, 0, 0.5])
"""In log odds: of the contestant's winning, and of a vote in its battles being decisive."""

_TASTE = 0.6
"""The standard deviation of those log odds of winning among honest voters."""

_LOYALTY = 0.97
_MARGIN = 8.0
"""Nats that an aim must gain, beyond the best that chance gives among so many aims. Honest voters
gain a few by having been shown the same battles."""

_MOST_PRIOR = 1 / 3
"""However large the ring, it takes a voter's own votes to name it."""

LEAST_UPSET = 0.35
"""The points a vote that an aim must move. Always preferring the best contestant is no offence."""


class Aim(NamedTuple):
    gain: float
    """In the log likelihood of the votes."""
    contestant: int
    is_for: bool
    membership: Floats
    """For each voter, the probability of having this aim."""
    met: Ints
    """For each voter, its battles of the contestant."""


def shared_aim(battles: Battles, heard: Bools, weights: Floats) -> Aim | None:
    """The clearest aim among the voters `heard`. The votes' `weights` give a first board."""
    decisive, decides = decisiveness(battles)
    scores = fit_scores(Results.of(battles, decisive * weights), None, tolerance=1e-4)

    own, other = np.append(battles.left, battles.right), np.append(battles.right, battles.left)
    voter, points = np.tile(battles.voter, 2), np.append(battles.points, 1 - battles.points)
    lead = scores[own] - scores[other]
    order = np.lexsort((voter, own))
    order = order[heard[voter[order]]]
    aims = (
        aim
        for rows in np.split(order, np.flatnonzero(np.diff(own[order])) + 1)
        if len(rows) >= LEAST_FOLLOWERS
        for aim in _aims(int(own[rows[0]]), voter[rows], points[rows], lead[rows], decides)
    )
    best = max(aims, key=lambda aim: aim.gain, default=None)
    if best is None or best.gain < np.log(2 * battles.n_contestants) + _MARGIN:
        return None
    return best._replace(membership=best.membership * heard)


def _aims(
    contestant: int, voter: Ints, points: Floats, lead: Floats, decides: Floats
) -> Iterator[Aim]:
    """From one contestant's votes, in order of voter. `decides` has an entry for each voter."""
    voters, firsts, place = np.unique(voter, return_index=True, return_inverse=True)
    # [tie shift, shift, vote or voter]
    decided = special.expit(special.logit(decides[voter]) + _TIE_SHIFTS[:, np.newaxis, np.newaxis])
    wins = special.expit(lead + _SHIFTS[:, np.newaxis])
    chance = np.where(points == 0.5, 1 - decided, decided * np.where(points > 0.5, wins, 1 - wins))
    logs = np.add.reduceat(np.log(chance + 1e-12), firsts, axis=2)
    top = logs.max(axis=(0, 1))
    tastes = special.softmax(-(np.subtract.outer(_SHIFTS, _SHIFTS) ** 2) / (2 * _TASTE**2), axis=1)
    if_honest = np.log(tastes @ np.exp(logs - top) + 1e-300) + top
    null = if_honest.sum(axis=2).max()

    for wanted in (1, 0):
        kept = np.log(np.where(points == wanted, _LOYALTY, (1 - _LOYALTY) / 2))
        ratio = np.exp(np.minimum(np.add.reduceat(kept, firsts) - if_honest, 200))
        fits = np.array(
            [(if_honest + np.log1p(share * (ratio - 1))).sum(axis=2) for share in _SHARES]
        )
        share, ties, shift = np.unravel_index(fits.argmax(), fits.shape)
        prior = min(_SHARES[share], _MOST_PRIOR)
        inside = special.expit(np.log(ratio[ties, shift] + 1e-300) + special.logit(prior))
        inside = np.where(np.bincount(place) > 1, inside, np.minimum(inside, MEMBER))
        if np.count_nonzero(inside > MEMBER) < LEAST_FOLLOWERS:
            continue
        expected = 0.5 + decided[ties, 0] * (wins[shift] - 0.5)
        if np.average(np.abs(wanted - expected), weights=inside[place]) >= LEAST_UPSET:
            membership = np.full(len(decides), prior)
            membership[voters] = inside
            met = np.bincount(voter, minlength=len(decides))
            yield Aim(float(fits.max() - null), contestant, bool(wanted), membership, met)
