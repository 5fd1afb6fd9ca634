"""Estimates a scenario's settings from an observed curve, with an interval."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.errors import InputError
from .statistics import CONFIDENCE

LEAST_RUNS = 20
_FURTHEST = 3
"""How much further from the runs the observation may be than any run is from the others."""


def calibrate(settings: pd.DataFrame, curves: ArrayLike, observed: ArrayLike) -> pd.DataFrame:
    """For each setting, its `estimate` and a 95% interval from `low` to `high`.

    `settings` has a row for each run, drawn at random from the ranges that you think possible.
    Each run needs a seed of its own. `curves` has the same rows, with the numbers that were
    measured in that run, and `observed` has those numbers from the real world.

    A ridge regression predicts the settings from the curve. The interval is the jackknife+ of
    Barber et al. (2021), which is built from the error on each run when that run is left out.
    """
    from scipy.spatial import KDTree
    from sklearn.linear_model import RidgeCV

    x, y, seen = (np.asarray(one, dtype=float) for one in (curves, settings, observed))
    runs = len(y)
    if runs < LEAST_RUNS:
        raise InputError(f"a 95% interval needs at least {LEAST_RUNS} runs, not {runs}")
    if seen.ndim != 1 or x.shape != (runs, len(seen)):
        raise InputError(
            f"expected a curve of {seen.size} numbers for each of the {runs} runs, not {x.shape}"
        )
    if not all(np.isfinite(one).all() for one in (x, y, seen)):
        raise InputError("a curve or a setting has a missing value. Leave that reading out of all.")
    middle, spread = x.mean(0), np.where(np.ptp(x, axis=0) > 0, x.std(0), 1)
    x, seen = (x - middle) / spread, (seen - middle) / spread
    tree = KDTree(x)
    if tree.query(seen)[0] > _FURTHEST * np.max(tree.query(x, [2])[0]):
        raise InputError(
            "the observed curve is unlike every run, so no setting in these ranges explains it. "
            "Widen the ranges, or add the missing cause to the scenario."
        )
    model = RidgeCV(alphas=np.logspace(-4, 4, 9), alpha_per_target=True)
    estimates, errors = np.empty((2, *y.shape))
    for run in range(runs):
        model.fit(np.delete(x, run, 0), np.delete(y, run, 0))
        estimates[run], left_out = model.predict([seen, x[run]]).reshape(2, -1)
        errors[run] = abs(y[run] - left_out)
    rank = math.ceil(CONFIDENCE * (runs + 1))
    columns = {
        "estimate": np.median(estimates, 0),
        "low": np.sort(estimates - errors, 0)[runs - rank],
        "high": np.sort(estimates + errors, 0)[rank - 1],
    }
    return pd.DataFrame(columns, index=settings.columns)
