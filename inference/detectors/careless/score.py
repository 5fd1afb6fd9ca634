"""One score for each respondent, from its pace and its misfit. It needs no labels."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ....core.arrays import Floats
from ..surprise import combined, of_outliers


def pace(seconds: Sequence[Floats], answers: Floats) -> Floats:
    """A respondent's time as a share of the usual: the median, over the columns of times.

    A single column is the whole survey's time, and is first divided by the answers given.
    """
    times = pd.DataFrame(dict(enumerate(seconds)), index=range(len(answers)), dtype=float)
    if len(seconds) == 1:
        answered = pd.Series((~np.isnan(answers)).sum(axis=1))
        times = times.div(answered.where(answered > 0), axis=0)
    times = times.dropna(how="all").dropna(how="all", axis=1)
    shares = (times / times.median()).median(axis=1)
    return np.asarray(shares.reindex(range(len(answers))), dtype=np.float64)


def suspicion(times: Floats, misfits: Floats) -> Floats:
    """From 0 to 1: one less the probability that an attentive respondent is so quick and fits so
    badly. The two are combined as the detectors' evidence is."""
    quick = -np.log(np.where(times > 0, times, np.nan))
    surprises = [of_outliers(sign.round(9)) for sign in (quick, misfits)]
    return np.asarray(-np.expm1(-combined(surprises)))
