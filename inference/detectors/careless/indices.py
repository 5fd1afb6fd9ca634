"""Indices of careless responding, as the R package `careless` 1.2.2 defines them.

Each takes a matrix with a row for each respondent, a column for each item in the order asked,
and NaN for a missing answer. An index that is undefined for a respondent is NaN.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ....core.arrays import Bools, Floats

_NO_SPREAD = 1e-20
"""A sum of squares below this is rounding error."""


def longstring(answers: ArrayLike) -> Floats:
    """The longest run of equal answers. A missing answer ends a run, and is a run of one.

    >>> longstring([[1, 1, 2, 2, 2]]).tolist()
    [3.0]
    """
    values = np.asarray(answers, dtype=float)
    starts = np.ones(values.shape, dtype=bool)
    starts[:, 1:] = values[:, 1:] != values[:, :-1]
    place = np.arange(values.shape[1])
    run_began = np.maximum.accumulate(np.where(starts, place, 0), axis=1)
    return np.asarray((place - run_began + 1).max(axis=1, initial=0), dtype=float)


def irv(answers: ArrayLike) -> Floats:
    """Intra-individual response variability: the standard deviation of one person's answers."""
    values = np.asarray(answers, dtype=float)
    squares = (_centred(values, axis=1) ** 2).sum(axis=1)
    return np.sqrt(_ratio(squares, (~np.isnan(values)).sum(axis=1) - 1))


def evenodd(answers: ArrayLike, scales: Sequence[Sequence[int]]) -> Floats:
    """How far the odd and the even items of each scale disagree, from -1 (not at all) to 1.

    It is minus the correlation, over the scales, between the two halves' means, stepped up by
    Spearman and Brown's formula. `scales` holds each scale's columns. Reverse-keyed items must
    have been turned round.
    """
    values = np.asarray(answers, dtype=float)
    if len(scales) < 2:
        return np.full(len(values), np.nan)
    odd, even = (
        np.column_stack([_mean(values[:, list(scale[first::2])], axis=1) for scale in scales])
        for first in (0, 1)
    )
    unpaired = np.isnan(odd + even)
    odd, even = (_centred(np.where(unpaired, np.nan, half), axis=1) for half in (odd, even))
    spread = (odd**2).sum(axis=1) * (even**2).sum(axis=1)
    r = _ratio((odd * even).sum(axis=1), np.sqrt(np.where(spread < _NO_SPREAD, 0, spread)))
    r = np.clip(r, -1 / 3, 1)  # At -1/3 the stepped-up correlation reaches its floor of -1.
    return np.asarray(0 - 2 * r / (1 + r))


def mahalanobis(answers: ArrayLike) -> Floats:
    """The squared Mahalanobis distance from the mean respondent.

    A missing answer counts as its item's mean, and each covariance comes from those who answered
    both items. Items that never vary are left out. With no more respondents than items there is
    no distance.
    """
    values = np.asarray(answers, dtype=float)
    values = values[:, varying(values)]
    given = ~np.isnan(values)
    answered = given.any(axis=1)
    if answered.sum() <= values.shape[1] + 1:
        return np.full(len(values), np.nan)
    centred = _centred(values, axis=0)
    precision = np.linalg.pinv(_pairwise_covariance(centred, given), rcond=1e-12, hermitian=True)
    return np.where(answered, ((centred @ precision) * centred).sum(axis=1), np.nan)


def correlations(answers: Floats) -> Floats:
    """Between items, from those who answered both; 0 where there is none."""
    covariance = _pairwise_covariance(_centred(answers, axis=0), ~np.isnan(answers))
    deviation = np.sqrt(np.diag(covariance))
    return np.nan_to_num(_ratio(covariance, np.outer(deviation, deviation)))


def varying(answers: Floats) -> Bools:
    """Which items have had more than one answer."""
    return np.asarray((_centred(answers, axis=0) ** 2).sum(axis=0) > _NO_SPREAD)


def usual_shares(answers: Floats) -> dict[float, float]:
    """Each scale point's share of the answers of those who do not give one answer throughout."""
    given = answers[irv(answers) > 1e-9].ravel()
    points, counts = np.unique(given[~np.isnan(given)], return_counts=True)
    return dict(zip(points.tolist(), (counts / counts.sum()).tolist(), strict=True))


def _pairwise_covariance(centred: Floats, given: Bools) -> Floats:
    present = given.astype(float)
    pairs, sums = present.T @ present, centred.T @ present
    products = centred.T @ centred - _ratio(sums * sums.T, pairs)
    return np.nan_to_num(_ratio(products, pairs - 1))


def _mean(values: Floats, axis: int) -> Floats:
    given = ~np.isnan(values)
    return _ratio(np.where(given, values, 0).sum(axis=axis), given.sum(axis=axis))


def _centred(values: Floats, axis: int) -> Floats:
    """With 0 for what is missing."""
    return np.where(np.isnan(values), 0, values - np.expand_dims(_mean(values, axis), axis))


def _ratio(above: ArrayLike, below: ArrayLike) -> Floats:
    """NaN where the divisor is not positive."""
    return np.asarray(np.divide(above, np.where(np.greater(below, 0), below, np.nan)))
