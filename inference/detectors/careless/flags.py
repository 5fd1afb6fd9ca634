"""Flags that allow for the questionnaire.

The usual cut-offs were set on long, balanced inventories. On a short or skewed scale, most honest
people are past one. So an index flags a respondent only if it is also rare among simulated
attentive people, who answer by a factor model of the real file.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from ....core.arrays import Bools, Floats
from ....core.streams import Stream
from .cutoffs import INDICES, Cutoffs, Index
from .fit import FactorModel
from .indices import varying

RARE = 0.02
"""The share of simulated attentive people that one index may flag."""

_PEOPLE_DIFFER = 0.3
"""The lognormal sigma of a person's noise. Without it, Mahalanobis would flag almost nobody."""
_SIMULATED = 4000
_MOST_CELLS = 1_000_000
_MOST_FILES = 100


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
        """[index, respondent]: how far out it is, or -inf if it is within the usual cut-off."""
        found = indices_of(table)
        objections = Cutoffs().objections(found, table, n_scales)
        given = np.maximum((~np.isnan(table)).sum(axis=1), 1)
        found |= {"longstring": found["longstring"] / given, "irv": -found["irv"]}
        rounded = {name: values.round(9) for name, values in found.items()}
        return np.array([np.where(objections[name], rounded[name], -np.inf) for name in INDICES])

    honest = np.hstack([judged(table) for table in _attentive_files(answers)])
    bars = np.quantile(honest, 1 - RARE, axis=1, method="higher", keepdims=True)
    against = dict(zip(INDICES, judged(answers) > bars, strict=True))
    return Flags(against, float((honest > bars).any(axis=0).mean()))


def _attentive_files(answers: Floats) -> Iterator[Floats]:
    """Files of the same size. Each item keeps its real answers and its gaps."""
    answers = answers[:: -(-len(answers) // _SIMULATED)]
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
