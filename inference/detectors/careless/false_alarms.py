"""How many attentive respondents the cut-offs would flag on one questionnaire."""

from collections.abc import Callable

import numpy as np

from ....core.arrays import Bools, Floats
from ....core.streams import Stream
from .fit import FactorModel
from .indices import varying

_PEOPLE_DIFFER = 0.3
"""The lognormal sigma of a person's noise. Without it, Mahalanobis would flag almost nobody."""
_SIMULATED = 4000
_MOST_CELLS = 1_000_000


def attentive_share_flagged(answers: Floats, flagged: Callable[[Floats], Bools]) -> float:
    """Screens simulated files of the same size, in which everybody answers by a factor model
    of the real one. Each item keeps its real distribution, and the same answers are missing."""
    varies = varying(answers)
    model = FactorModel.fitted(answers[:, varies])
    answers = answers[:: -(-len(answers) // _SIMULATED)]
    rows, random = len(answers), Stream(0).generator("attentive")
    shares = []
    for _ in range(max(min(_SIMULATED // rows, _MOST_CELLS // answers.size), 1)):
        noise = random.normal(size=(rows, len(model.noise))) * np.sqrt(model.noise)
        noise *= random.lognormal(0, _PEOPLE_DIFFER, (rows, 1))
        views = random.normal(size=(rows, len(model.loadings))) @ model.loadings + noise
        simulated = answers.copy()
        simulated[:, varies] = _in_order_of(views, answers[:, varies])
        shares.append(flagged(simulated).mean())
    return float(np.mean(shares))


def _in_order_of(views: Floats, answers: Floats) -> Floats:
    """Each item's answers dealt out again, the lowest to the lowest view. NaN sorts last."""
    ranks = np.where(np.isnan(answers), np.nan, views).argsort(axis=0).argsort(axis=0)
    return np.take_along_axis(np.sort(answers, axis=0), ranks, axis=0)
