"""Settings that are spread over ranges by SALib, as a Latin hypercube or for Sobol' indices."""

import warnings
from collections.abc import Mapping

import numpy as np

from ...analysis.sensitivity import unit_problem
from ...analysis.sweep import Label
from .axes import Varied


def size(method: str, points: int, paths: int) -> int:
    """How many settings a sample has."""
    return points * (paths + 2) if method == "sobol" else points


def sample(
    method: str, points: int, axes: Mapping[str, Varied], seed: int
) -> list[dict[str, Label]]:
    """In the order that `analysis.sensitivity` needs. Whole numbers can make two the same."""
    from SALib.sample import latin, sobol

    problem, seed = unit_problem(len(axes)), seed % 2**31 + 1  # To SALib, 0 is no seed.
    theirs = np.random.get_state()
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The balance properties")  # We note it ourselves.
            shares = (
                sobol.sample(problem, points, calc_second_order=False, seed=seed)
                if method == "sobol"
                else latin.sample(problem, points, seed=seed)
            )
    finally:
        np.random.set_state(theirs)
    return [
        {
            path: axis.setting(axis.quantile(share))
            for (path, axis), share in zip(axes.items(), row, strict=True)
        }
        for row in shares.tolist()
    ]
