"""Sobol' indices: the shares of an outcome's variance that each parameter accounts for.

`first` is the share that a parameter explains alone, and `total` includes its interactions with
the others. SALib estimates them from N (D + 2) outcomes, for D parameters: N blocks, each of a
point A, then A with each parameter in turn taken from a point B, then B. The 95% intervals come
from resampling the blocks.
"""

from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Floats

INDICES = ["first", "first_low", "first_high", "total", "total_low", "total_high"]
_RESAMPLES = 500
_ROUGH = 0.4


def unit_problem(parameters: int) -> dict[str, Any]:
    """SALib's description of so many parameters, each from 0 to 1."""
    names = [f"x{number}" for number in range(parameters)]
    return {"num_vars": parameters, "names": names, "bounds": [[0.0, 1.0]] * parameters}


def sobol_indices(outcomes: Floats, parameters: int) -> pd.DataFrame | None:
    """A row for each parameter, or `None` if the outcome does not vary.

    A block with a missing outcome is left out whole.
    """
    from SALib.analyze import sobol

    blocks = outcomes.reshape(-1, parameters + 2)
    blocks = blocks[np.isfinite(blocks).all(axis=1)]
    ends = blocks[:, [0, -1]]
    if len(blocks) < 2 or np.ptp(ends) <= 1e-12 * np.abs(ends).max():
        return None
    with np.errstate(divide="ignore", invalid="ignore"):  # A resample may have no variance.
        found = sobol.analyze(
            unit_problem(parameters), blocks.ravel(), False, _RESAMPLES, conf_level=0.95, seed=1
        )
    columns = [
        found[key] + sign * found[f"{key}_conf"] if sign else found[key]
        for key in ("S1", "ST")
        for sign in (0, -1, 1)
    ]
    return pd.DataFrame(dict(zip(INDICES, columns, strict=True)))


def roughness(indices: pd.DataFrame) -> str:
    """A warning if the indices are too unsure to be read as shares, or else nothing."""
    widest = max((indices[f"{key}_high"] - indices[key]).max() for key in ("first", "total"))
    if not widest > _ROUGH:
        return ""
    return (
        f"Too few points: an index may be off by {widest:.2f}, so it can lie outside 0 to 1. "
        "Run the sweep again with twice the --points, which keeps the runs so far."
    )
