"""The workers who all but always agree with the inferred labels.

A ring that lies only where the crowd is divided leaves no dispute behind: its answers become the
labels, and the crowd merely looks noisy. It cannot be told from a panel of experts by the answers
alone, so it is only a suspect, for the known tasks to judge.
"""

import numpy as np
from scipy import special

from .....core.arrays import Floats, Ints
from ..votes import Votes

_SPREAD = 8.0
"""The strength of the beta distribution that the other workers' rates of dissent come from."""


def conformists(votes: Votes, labels: Ints, trust: Floats, is_few: np.bool_) -> Floats:
    """Each worker's probability of sharing one low rate of dissent, by EM. It starts from all who
    dissent less than the average, or if `is_few` from the one who dissents least."""
    dissents = np.bincount(votes.worker, votes.label != labels[votes.task])
    assents = votes.workload - dissents
    overall = dissents @ trust / (votes.workload @ trust)
    # The one who dissents least stays inside, or a group of one or two would dissolve.
    rates = (dissents + _SPREAD * overall) / (votes.workload + _SPREAD)
    inside = ((rates < overall) & ~is_few).astype(np.float64)
    inside[first := np.argmax(trust * (overall - rates))] = 1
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
