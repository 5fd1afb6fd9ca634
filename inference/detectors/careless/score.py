"""One score for each respondent, from its pace and its misfit. It needs no labels."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ....core.arrays import Floats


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


def suspicion(*signs: Floats) -> Floats:
    """The mean of a respondent's ranks on these signs, each from 0 to 1.

    A sign that is the same for all is left out. Where one is missing, the rank is the middle.
    """
    table = pd.DataFrame(dict(enumerate(signs))).round(9)
    telling = table.loc[:, table.nunique() > 1]
    ranks = (telling.rank() - 0.5) / telling.count()
    return np.asarray(ranks.fillna(0.5).mean(axis=1).fillna(0.5), dtype=np.float64)
