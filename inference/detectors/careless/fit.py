"""How well a respondent's answers fit the way that the others' answers go together."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ....core.arrays import Floats, Ints
from .indices import usual_shares, varying
from .scales import ENOUGH_RESPONDENTS

_MOST_FACTORS = 30
_FEWEST_FOR_A_FACTOR = 8
"""Respondents."""
_AT_ONCE = 5000
"""Respondents. More would hardly change the model."""
_LEAST_NOISE = 0.05
"""Of an item's variance, so that two copies of one item cannot outweigh the rest."""
_FREEDOM = 20
"""Of the t distribution that attentive answers follow, since some people vary more than others."""
_CARELESS_SHARE = 0.25
"""Before their answers are seen."""
_REFITS = 8
_PILED_UP = 0.3
"""The share of all answers at one end that makes a scale skewed."""


@dataclass(frozen=True)
class FactorModel:
    """Answers are `mean + spread * (factors @ loadings + noise)`.

    The factors are as many as the correlation matrix has eigenvalues above those of unrelated
    items (the Marchenko-Pastur edge).
    """

    mean: Floats
    spread: Floats
    loadings: Floats
    """[factor, item]"""
    noise: Floats
    """Each item's own share of its variance."""

    @classmethod
    def fitted(cls, answers: Floats, weights: Floats | None = None) -> "FactorModel":
        """By Rubin and Thayer's EM, with a weight for each respondent. Every item must vary."""
        weights = np.ones(len(answers)) if weights is None else weights
        totals, items = weights @ ~np.isnan(answers), answers.shape[1]
        mean = weights @ np.nan_to_num(answers) / totals
        centred = np.nan_to_num(answers - mean)
        products = (centred.T * weights) @ centred
        lengths = np.sqrt(np.diag(products))
        spread = lengths / np.sqrt(totals)
        if len(answers) < _FEWEST_FOR_A_FACTOR or items < 3:
            return cls(mean, spread, np.zeros((0, items)), np.ones(items))

        correlations = products / np.outer(lengths, lengths)
        sizes, axes = np.linalg.eigh(correlations)
        edge = (1 + np.sqrt(items / weights.sum())) ** 2
        count = int(np.clip((sizes > edge).sum(), 1, _MOST_FACTORS))
        loadings = (axes[:, -count:] * np.sqrt(np.abs(sizes[-count:] - sizes[:-count].mean()))).T
        for _ in range(30):
            scaled = loadings / _noise(loadings)
            doubt = np.linalg.inv(np.eye(count) + scaled @ loadings.T)
            to_factors = doubt @ scaled
            shared = to_factors @ correlations
            loadings = np.linalg.solve(doubt + shared @ to_factors.T, shared)
        return cls(mean, spread, loadings, _noise(loadings))

    def log_likelihood(self, answers: Floats) -> Floats:
        """Of the answers that each respondent gave, under a multivariate t distribution with the
        model's covariance."""
        parts = np.array_split(answers, -(-len(answers) // _AT_ONCE))
        distance, volume = np.hstack([self._distance_and_volume(part) for part in parts])
        half, scale = (~np.isnan(answers)).sum(axis=1) / 2, _FREEDOM - 2
        constant = special.gammaln(_FREEDOM / 2 + half) - special.gammaln(_FREEDOM / 2)
        tail = (_FREEDOM / 2 + half) * np.log1p(distance / scale)
        return np.asarray(constant - half * np.log(scale * np.pi) - volume / 2 - tail)

    def _distance_and_volume(self, answers: Floats) -> Floats:
        # Woodbury's identity leaves one small matrix for each pattern of skipped items.
        given, count = ~np.isnan(answers), len(self.loadings)
        packed = np.ascontiguousarray(np.packbits(given, axis=1))
        _, first, pattern = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], True, True)
        pairs = (self.loadings[:, np.newaxis] * self.loadings).reshape(count**2, len(self.noise))
        inner = ((given[first] / self.noise) @ pairs.T).reshape(len(first), count, count)
        inner += np.eye(count)
        scores = np.nan_to_num((answers - self.mean) / self.spread)
        pulls = (scores / self.noise) @ self.loadings.T
        explained = np.einsum("ra,rab,rb->r", pulls, np.linalg.inv(inner)[pattern], pulls)
        volume = np.linalg.slogdet(inner)[1][pattern] + given @ np.log(self.noise * self.spread**2)
        return np.array([scores**2 @ (1 / self.noise) - explained, volume])


def misfit(answers: Floats) -> Floats:
    """How much likelier a respondent's answers are as noise than under a factor model.

    It is the log of that ratio, for each answer. The noise is normal with any mean and spread, so
    it suits both one who answers at random and one who keeps to a column. The model is fitted again
    without those who seem careless, or else many of them would make it look like noise too. The
    result is NaN with fewer than three answers to items that vary.
    """
    found = np.full(len(answers), np.nan)
    rows = np.flatnonzero((~np.isnan(answers[:, varying(answers)])).sum(axis=1) >= 3)
    sample = answers[rows[:: len(rows) // _AT_ONCE + 1]]
    if not (items := varying(sample)).any():
        return found
    sample, values = sample[:, items], answers[rows][:, items]
    points = np.unique(sample[~np.isnan(sample)])
    model = FactorModel.fitted(sample)
    at_random = -(~np.isnan(sample)).sum(axis=1) * np.log(np.ptp(points) + np.diff(points).min())
    careless = np.logaddexp(_as_noise(sample, points), at_random) + special.logit(_CARELESS_SHARE)
    for _ in range(_REFITS if len(sample) >= ENOUGH_RESPONDENTS else 0):
        attentive = special.expit(model.log_likelihood(sample) - careless)
        model = FactorModel.fitted(sample, np.maximum(attentive, 1e-3))
    counts = np.maximum((~np.isnan(values)).sum(axis=1), 1)
    attentive = model.log_likelihood(values)
    for end in points[[0, -1]]:
        # A normal model does not know that honest people pile up at a scale's floor or ceiling.
        if usual_shares(sample).get(end, 0) >= _PILED_UP:
            squares = np.nansum((values - end) ** 2, axis=1)
            attentive = np.logaddexp(attentive, _normal(squares, counts, points, spreads=3))
    found[rows] = (_as_noise(values, points) - attentive) / counts
    return found


def _as_noise(answers: Floats, points: Floats) -> Floats:
    """The log likelihood of normal noise whose mean and spread are anywhere on the scale."""
    counts, step = np.maximum((~np.isnan(answers)).sum(axis=1), 1), np.diff(points).min()
    mean = np.nansum(answers, axis=1) / counts
    squares = np.nansum((answers - mean[:, np.newaxis]) ** 2, axis=1)
    means = np.sqrt(counts) * (np.ptp(points) + step)
    return np.asarray(_normal(squares, counts - 1, points, spreads=12) - np.log(means))


def _normal(squares: Floats, counts: Ints, points: Floats, spreads: int) -> Floats:
    """The log likelihood of so many deviations, averaged over spreads in 24ths of the scale."""
    spread = (np.arange(spreads)[:, np.newaxis] + 0.5) / 24 * np.ptp(points)
    variances = spread**2 + np.diff(points).min() ** 2 / 12  # Rounding gives the second part.
    logs = -squares / variances / 2 - counts / 2 * np.log(2 * np.pi * variances)
    return np.asarray(special.logsumexp(logs, axis=0) - np.log(spreads))


def _noise(loadings: Floats) -> Floats:
    return np.asarray(np.maximum(1 - (loadings**2).sum(axis=0), _LEAST_NOISE))
