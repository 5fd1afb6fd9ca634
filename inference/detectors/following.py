"""The test of whether an account follows a line: a ring's answers, or a language model's.

Where the line disputes the crowd, an account gives the line's answer with some probability, its
leaning, and otherwise answers as the crowd's model expects. Honest people share mistakes too, so
their leanings are half-normal. Followers share one high leaning. An account's evidence is the ratio
of those two likelihoods.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from ...core.arrays import Floats, Ints, sums

LEANINGS = np.array([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.98])
_SHARES = np.array([0.003, 0.03, 0.1, 0.3, 0.6])
"""Of the accounts, those that might be followers."""


class Line(NamedTuple):
    """What is assumed of those who follow a kind of line, and of those who do not."""

    least: float
    """Followers lean by this much or more."""
    eccentric: float
    """The share of honest accounts that may have any leaning, such as those that always err."""
    spreads: tuple[float, ...]
    """Those that honest leanings may have. The best is fitted."""


RING = Line(0.8, 0.01, (0.15,))
MODEL = Line(0.5, 0, (0.15, 0.22, 0.33, 0.5, 1.0))


class Following(NamedTuple):
    evidence: Floats
    """For each worker, the log likelihood ratio."""
    leaning: float
    """That of the followers."""


def following(
    worker: Ints, n_workers: int, at_stake: Floats, sided: Floats, line: Line
) -> Following:
    """For each answer, `at_stake` is the probability that the line disputes its task, and `sided`
    the probability that it is the line's answer, divided by its chance if honest."""
    least, eccentric, spreads = line
    rows = np.flatnonzero(at_stake > 1e-4)
    worker, lift = worker[rows], (sided - at_stake)[rows]
    met = np.unique(worker)
    curves = likelihoods(worker, lift, met)
    shapes = special.softmax(-(np.outer(np.reciprocal(spreads), LEANINGS) ** 2) / 2, axis=1)
    honest = (1 - eccentric) * shapes @ curves + eccentric * curves.mean(axis=0)
    follows = curves[least <= LEANINGS]
    # [share, spread, leaning]
    fits = np.array(
        [np.log((1 - one) * honest[:, np.newaxis] + one * follows).sum(axis=2) for one in _SHARES]
    )
    _, spread, place = np.unravel_index(fits.argmax(), fits.shape)
    evidence = np.zeros(n_workers)
    evidence[met] = np.log(follows[place] / honest[spread])
    return Following(evidence, float(LEANINGS[least <= LEANINGS][place]))


def likelihoods(unit: Ints, lift: Floats, wanted: Ints) -> Floats:
    """[leaning, wanted worker or task], each relative to its best leaning. A leaning of x makes an
    answer 1 + x `lift` times as likely."""
    logs = np.array([sums(unit, np.log1p(one * lift))[wanted] for one in LEANINGS])
    return np.asarray(np.exp(logs - logs.max(axis=0)) + 1e-200)
