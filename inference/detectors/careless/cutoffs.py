"""All four indices at once, and the values past which they count against a respondent."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
from pydantic import Field
from scipy import special

from ....core.arrays import Bools, Floats
from ....core.settings import Settings
from ....core.units import Share
from . import indices

Index = Literal["longstring", "irv", "evenodd", "mahalanobis"]
INDICES: tuple[Index, ...] = get_args(Index)

FEWEST_ITEMS = 6
"""On fewer, an attentive person often gives one answer throughout."""
_FEWEST_SCALES = 3
"""Over two scales, a correlation is always 1 or -1."""


def all_indices(
    answers: Floats, keyed: Floats, scales: Sequence[Sequence[int]]
) -> dict[Index, Floats]:
    """`keyed` is `answers` with the reverse-keyed items turned round. Only even-odd uses it."""
    return {
        "longstring": indices.longstring(answers),
        "irv": indices.irv(answers),
        "evenodd": indices.evenodd(keyed, scales),
        "mahalanobis": indices.mahalanobis(answers),
    }


class Cutoffs(Settings):
    longstring: Share = 0.5
    """Objects to a run of equal answers that is longer than this share of the items."""
    irv: float = Field(0.5, ge=0)
    """Objects to answers whose standard deviation is below this many scale points."""
    evenodd: float = Field(0, ge=-1, le=1)
    """Objects to an even-odd index above this. At 0 the halves of the scales are unrelated."""
    mahalanobis: Share = 0.999
    """Objects to a squared distance beyond this quantile of the chi-squared distribution."""

    def objections(
        self, found: dict[Index, Floats], answers: Floats, n_scales: int
    ) -> dict[Index, Bools]:
        """Whom each index counts against. One that is undefined counts against nobody."""
        given = (~np.isnan(answers)).sum(axis=1)
        enough = given >= FEWEST_ITEMS
        dimensions = max(int(indices.varying(answers).sum()), 1)
        return {
            "longstring": enough & (found["longstring"] > self.longstring * given),
            "irv": enough & (found["irv"] < self.irv),
            # The slack keeps a correlation of exactly 0 from falling either way by rounding.
            "evenodd": (found["evenodd"] > self.evenodd + 1e-9) & (n_scales >= _FEWEST_SCALES),
            "mahalanobis": found["mahalanobis"] > special.chdtri(dimensions, 1 - self.mahalanobis),
        }
