"""The one measure of evidence, the one rule that combines it, and the one rule that names accounts.

A surprise is -ln p, where p is the probability that an honest account would look at least this bad.
NaN means that the test could not be made.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from ...core.arrays import Bools, Floats, Ints

FALSE_SHARE = 0.01
"""Of the accounts that are named, the share that is expected to be honest, at most."""

FAINT = np.log(20)
"""A surprise of this much or less is not given as a further reason for naming an account."""

_TINY = 30.0
"""Above this surprise, p is so small that 1 - (1 - p)^n is n p."""


def combined(surprises: Sequence[Floats]) -> Floats:
    """One surprise for each account, from several tests.

    Fisher's method adds up weak signs, and Tippett's keeps one strong sign from being diluted. The
    smaller of their p-values counts, with Sidak's correction for having tried both.

    >>> combined([np.array([0.0, 9.0, 5.0]), np.array([0.0, np.nan, 5.0])]).round(1).tolist()
    [0.0, 9.0, 6.9]
    """
    table = np.array(surprises, dtype=np.float64)
    tests = np.maximum(np.count_nonzero(~np.isnan(table), axis=0), 1)
    table = np.nan_to_num(table, posinf=1e9)
    total = table.sum(axis=0)
    # Fisher's p is a Poisson tail, which is summed in logarithms so that it cannot underflow.
    terms = np.arange(len(table))[:, np.newaxis]
    logs = np.where(
        terms < tests, special.xlogy(terms, total) - special.gammaln(terms + 1), -np.inf
    )
    fisher = total - special.logsumexp(logs, axis=0)
    return best_of(np.maximum(fisher, best_of(table.max(axis=0), tests)), np.minimum(tests, 2))


def best_of(surprise: Floats, tries: Floats | Ints | float) -> Floats:
    """What is left of a surprise that was the greatest of so many tries."""
    p = np.exp(-np.clip(surprise, 1e-15, _TINY))
    exact = np.abs(np.log(-np.expm1(tries * np.log1p(-p))))
    return np.asarray(exact + np.maximum(surprise - _TINY, 0))


def named(surprise: Floats, false_share: float = FALSE_SHARE) -> Bools:
    """Which accounts can be accused, by Benjamini and Hochberg's rule."""
    ordered = np.sort(np.nan_to_num(surprise))[::-1]
    bars = np.log(len(ordered) / (false_share * np.arange(1, len(ordered) + 1)))
    return np.asarray(surprise >= ordered[ordered >= bars].min(initial=np.inf))


def of_normal(z: Floats) -> Floats:
    """The surprise of a standard normal value this high."""
    return np.asarray(-special.log_ndtr(-z))


def of_outliers(values: Floats) -> Floats:
    """The surprise of a value this high, if honest values are normal. Their centre and spread are
    the median and the median deviation, which a minority of bad accounts cannot move far."""
    if np.isnan(values).all():
        return values
    deviation = values - np.nanmedian(values)
    spread = np.nanmedian(np.abs(deviation)) / special.ndtri(0.75) or np.nanstd(values)
    return of_normal(deviation / spread) if spread else np.full(len(values), np.nan)


def of_rank(values: Floats) -> Floats:
    """The surprise of a value this high among the others. It needs no model, and is never enough
    to name an account."""
    ranks = pd.Series(values).rank(ascending=False)
    return np.asarray(-np.log((ranks - 0.5) / ranks.count()))


def of_ratio(log_ratio: Floats) -> Floats:
    """The surprise of a log likelihood ratio against honesty. An honest account reaches a ratio of
    r with a probability of at most 1 / r."""
    return np.maximum(log_ratio, 0)


def bar(n_accounts: int) -> float:
    """The surprise at which a single account among so many is named."""
    return float(np.log(n_accounts / FALSE_SHARE))
