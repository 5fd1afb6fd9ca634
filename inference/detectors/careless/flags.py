"""Flags that allow for the questionnaire.

The usual cut-offs were set on long, balanced inventories. On a short or skewed scale, most honest
people are past one. So an index flags a respondent only if it is also rare among simulated
attentive people, or among those of them with about the same mean answer. They answer by a factor
model of the real file.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from ....core.arrays import Bools, Floats
from ....core.streams import Stream
from .cutoffs import INDICES, Cutoffs, Index
from .fit import FactorModel
from .indices import irv, usual_shares, varying

RARE = 0.015
"""The share of simulated attentive people that one index may flag."""

_PEOPLE_DIFFER = 0.3
"""The lognormal sigma of a person's noise. Without it, Mahalanobis would flag almost nobody."""
_SIMULATED = 4000
_MOST_CELLS = 1_000_000
_MOST_FILES = 100
_DOMINANT = 0.4
"""A scale point with this share of the answers is one that honest people keep to."""
_ALIKE = 200
"""How many simulated people of about the same mean answer a respondent is compared with."""


@dataclass(frozen=True)
class Flags:
    against: dict[Index, Bools]
    """Whom each index flags."""
    honest_share: float
    """The share of the simulated attentive people that any index flags."""


def flags_for(
    answers: Floats, indices_of: Callable[[Floats], dict[Index, Floats]], n_scales: int
) -> Flags:
    """`indices_of` gives the four indices of a table of answers."""

    def judged(table: Floats) -> Floats:
        """A row of mean answers, and then for each index how far out each respondent is, or -inf
        within the usual cut-off."""
        found = indices_of(table)
        objections = Cutoffs().objections(found, table, n_scales)
        given = np.maximum((~np.isnan(table)).sum(axis=1), 1)
        found |= {"longstring": found["longstring"] / given, "irv": -found["irv"]}
        beyond = [np.where(objections[name], found[name], -np.inf) for name in INDICES]
        return np.array([np.nansum(table, axis=1) / given, *beyond]).round(9)

    honest, real = np.hstack([judged(one) for one in _attentive_files(answers)]), judged(answers)
    # One answer throughout can be usual at a scale's end and rare elsewhere.
    edges = np.unique(np.sort(honest[0])[:-_ALIKE:_ALIKE])
    bands, own = (np.searchsorted(edges[1:], means, "right") for means in (honest[0], real[0]))
    overall = _bars(honest[1:])
    by_band = (_bars(honest[1:, bands == band]) for band in range(bands.max() + 1))
    bars = np.column_stack([np.minimum(one, overall) for one in by_band])
    against = dict(zip(INDICES, real[1:] > bars[:, own], strict=True))
    return Flags(against, float((honest[1:] > bars[:, bands]).any(axis=0).mean()))


def _bars(beyond: Floats) -> Floats:
    return np.asarray(np.quantile(beyond, 1 - RARE, axis=1, method="higher"))


def _attentive_files(answers: Floats) -> Iterator[Floats]:
    """Files of the same size. Each item keeps its real answers and its gaps."""
    answers = _without_straight_lines(answers[:: -(-len(answers) // _SIMULATED)])
    varies, rows, random = varying(answers), len(answers), Stream(0).generator("attentive")
    values = answers[:, varies]
    # Cutting a view into a few points weakens its correlations, so the views need stronger ones.
    loadings = FactorModel.fitted(values).loadings / _kept_by_rounding(values)
    loadings /= np.maximum(np.linalg.norm(loadings, axis=0) / 0.98, 1)
    spread = np.sqrt(1 - (loadings**2).sum(axis=0))
    for _ in range(max(min(_SIMULATED // rows, _MOST_CELLS // answers.size, _MOST_FILES), 1)):
        noise = random.normal(size=values.shape) * spread
        noise *= random.lognormal(-(_PEOPLE_DIFFER**2), _PEOPLE_DIFFER, (rows, 1))
        simulated = answers.copy()
        views = random.normal(size=(rows, len(loadings))) @ loadings + noise
        simulated[:, varies] = _in_order_of(views, values)
        yield simulated


def _without_straight_lines(answers: Floats) -> Floats:
    """Many who give one answer throughout would make the model expect it. Those who keep to a
    dominant answer stay, since honest people do that on a skewed scale."""
    dominant = [point for point, share in usual_shares(answers).items() if share >= _DOMINANT]
    kept = ~(irv(answers) < 1e-9) | np.isin(answers, dominant).any(axis=1)
    return answers[kept] if kept.any() else answers


def _kept_by_rounding(answers: Floats) -> Floats:
    """For each item, its correlation with a normal variable that is in the same order."""
    ordered = np.sort(answers, axis=0)
    places = (np.arange(len(answers))[:, np.newaxis] + 0.5) / (~np.isnan(answers)).sum(axis=0)
    normal, centred = special.ndtri(places), ordered - np.nanmean(ordered, axis=0)
    squares = np.nansum(normal**2, axis=0) * np.nansum(centred**2, axis=0)
    return np.asarray(np.nansum(normal * centred, axis=0) / np.sqrt(squares))


def _in_order_of(views: Floats, answers: Floats) -> Floats:
    """Each item's answers dealt out again, the lowest to the lowest view. NaN sorts last."""
    ranks = np.where(np.isnan(answers), np.nan, views).argsort(axis=0).argsort(axis=0)
    return np.take_along_axis(np.sort(answers, axis=0), ranks, axis=0)
