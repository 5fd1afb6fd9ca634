"""The workers who all but always agree with the inferred labels.

A ring that lies only where the crowd is divided leaves no dispute behind: its answers become the
labels, and the crowd merely looks noisy. It cannot be told from a panel of experts by the answers
alone, so it is only a suspect, for the known tasks to judge.
"""

import numpy as np
from scipy import special

from .....core.arrays import Floats, Ints, Values
from ..votes import Votes

_SPREAD = 8.0
"""The strength of the beta distribution that the other workers' rates of dissent come from."""


def conformists(votes: Votes, labels: Ints, trust: Floats) -> list[Floats]:
    """Two guesses at each worker's probability of sharing one low rate of dissent. One starts from
    the worker who dissents least, and the other from all who dissent less than the average."""
    dissents = np.bincount(votes.worker, votes.label != labels[votes.task])
    overall = dissents @ trust / (votes.workload @ trust)
    rates = (dissents + _SPREAD * overall) / (votes.workload + _SPREAD)
    first = int(np.argmax(trust * (overall - rates)))
    starts = np.zeros(votes.n_workers), (rates < overall).astype(np.float64)
    return [_fitted(votes, dissents, trust, start, first) for start in starts]


def _fitted(votes: Votes, dissents: Values, trust: Floats, inside: Floats, first: int) -> Floats:
    """By EM. The `first` stays inside, or a group of one or two would dissolve."""
    assents = votes.workload - dissents
    inside[first] = 1
    for _ in range(20):
        low, high = (
            (dissents @ weights + 0.5) / (votes.workload @ weights + 1)
            for weights in (trust * inside, trust * (1 - inside))
        )
        prior = _SPREAD * high, _SPREAD * (1 - high)
        if_inside = dissents * np.log(low) + assents * np.log1p(-low)
        if_outside = special.betaln(dissents + prior[0], assents + prior[1]) - special.betaln(
            *prior
        )
        share = (inside @ trust + 1) / (trust.sum() + 2)
        inside = special.expit(if_inside - if_outside + special.logit(share))
        inside[first] = 1
    return inside
