"""How well a respondent's answers fit the way that the others' answers go together."""

import warnings
from dataclasses import dataclass

import numpy as np

from ....core.arrays import Floats
from .indices import correlations, varying
from .scales import ENOUGH_RESPONDENTS

_MOST_FACTORS = 30
_MOST_FITTED = 5000
"""Respondents. More would hardly change the model."""
_LEAST_NOISE = 0.05
"""Of an item's variance, so that two copies of one item cannot outweigh the rest."""
_ROWS_AT_ONCE = 5000


@dataclass(frozen=True)
class FactorModel:
    """Answers are `mean + spread * (factors @ loadings + noise)`, with normal factors and noise.

    The factors are as many as the correlation matrix has eigenvalues above those of unrelated
    items (the Marchenko-Pastur edge). With under 30 respondents there are none.
    """

    mean: Floats
    spread: Floats
    loadings: Floats
    """[factor, item]"""
    noise: Floats
    """Each item's own share of its variance."""

    @classmethod
    def fitted(cls, answers: Floats) -> "FactorModel":
        """Every item must vary."""
        mean, spread = np.nanmean(answers, axis=0), np.nanstd(answers, axis=0)
        answers = answers[:: -(-len(answers) // _MOST_FITTED)]
        rows, items = answers.shape
        if rows < ENOUGH_RESPONDENTS or items < 3:
            return cls(mean, spread, np.zeros((0, items)), np.ones(items))
        from sklearn.decomposition import FactorAnalysis
        from sklearn.exceptions import ConvergenceWarning

        edge = (1 + np.sqrt(items / rows)) ** 2
        count = np.clip((np.linalg.eigvalsh(correlations(answers)) > edge).sum(), 1, _MOST_FACTORS)
        # A missing answer counts as the mean, and its item is stretched back to a variance of 1.
        filled = np.nan_to_num((answers - mean) / spread)
        filled /= np.maximum(filled.std(axis=0), 1e-9)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            found = FactorAnalysis(int(count), svd_method="lapack", tol=0.1, max_iter=50).fit(
                filled
            )
        return cls(mean, spread, found.components_, np.maximum(found.noise_variance_, _LEAST_NOISE))

    def log_likelihood(self, answers: Floats) -> Floats:
        """Of the answers that each respondent gave, without the constant."""
        parts = np.array_split(answers, -(-len(answers) // _ROWS_AT_ONCE))
        return np.concatenate([self._log_likelihood(part) for part in parts])

    def _log_likelihood(self, answers: Floats) -> Floats:
        # Woodbury's identity leaves one small matrix for each respondent, whatever it skipped.
        given, count = ~np.isnan(answers), len(self.loadings)
        scores, weights = np.nan_to_num((answers - self.mean) / self.spread), given / self.noise
        pairs = (self.loadings[:, np.newaxis] * self.loadings).reshape(count**2, len(self.noise))
        inner = np.eye(count) + (weights @ pairs.T).reshape(len(answers), count, count)
        pulls = ((scores * weights) @ self.loadings.T)[..., np.newaxis]
        explained = (pulls * np.linalg.solve(inner, pulls)).sum(axis=(1, 2))
        volume = np.linalg.slogdet(inner)[1] + given @ np.log(self.noise * self.spread**2)
        return np.asarray(-((scores**2 * weights).sum(axis=1) - explained + volume) / 2)


def misfit(answers: Floats) -> Floats:
    """How much likelier a respondent's answers are as noise than under a factor model of all.

    It is the log of that ratio, for each answer. The noise is normal with the respondent's own
    mean and spread, so it suits both one who answers at random and one who keeps to a column.
    It is NaN with fewer than three answers to items that vary.
    """
    values = answers[:, varying(answers)]
    counts = (~np.isnan(values)).sum(axis=1)
    found, rows = np.full(len(values), np.nan), counts >= 3
    if rows.any():
        model, values = FactorModel.fitted(values), values[rows]
        variance = np.nanvar(values, axis=1)
        # Rounding to scale points alone gives about this much.
        assumed = np.maximum(variance, (np.median(model.spread) / 4) ** 2)
        as_noise = -(variance / assumed + np.log(assumed)) / 2
        found[rows] = as_noise - model.log_likelihood(values) / counts[rows]
    return found
