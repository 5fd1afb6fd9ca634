"""The outcomes of a sweep whose settings are a sample from ranges, and so lie on no line."""

import math
from typing import NamedTuple

import pandas as pd

from . import curves
from .sweep import Sweep


class Influence(NamedTuple):
    """How far one parameter goes with a metric, with a 95% interval."""

    parameter: str
    where: dict[str, str]
    """The component, and the case if there are cases."""
    value: float
    low: float
    high: float


def sampled_paths(sweep: Sweep) -> list[str]:
    return [name for name in sweep.parameters if name != "case"]


def strongest(sweep: Sweep) -> Influence | None:
    """On the headline: the largest total Sobol' index, or else Spearman's correlation."""
    keys = ["component", *(["case"] if "case" in sweep.parameters else [])]
    judged = curves.of_components(sweep.results, sweep.headline)["component"].unique()
    found = []
    if sweep.sample == "sobol":
        indices = sweep.sensitivity(sweep.headline)
        for row in indices[indices["component"].isin(judged)].to_dict("records"):
            where = {key: row[key] for key in keys}
            total = row["total"], row["total_low"], row["total_high"]
            found.append(Influence(row["parameter"], where, *total))
    else:
        means = sweep.summary(sweep.headline).dropna(subset="mean")
        for labels, rows in means[means["component"].isin(judged)].groupby(keys, sort=False):
            where = dict(zip(keys, map(str, labels), strict=True))
            for path in sampled_paths(sweep):
                places = rows[path].map(sweep.positions(path) or {})
                if len(rows) > 3 and min(places.nunique(), rows["mean"].nunique()) > 1:
                    found.append(Influence(path, where, *_spearman(places, rows["mean"])))
    return max(found, key=lambda one: abs(one.value), default=None)


def _spearman(x: "pd.Series[float]", y: "pd.Series[float]") -> tuple[float, float, float]:
    """With the interval from Fisher's transform, at a variance of 1.06 / (n - 3)."""
    rho = x.rank().corr(y.rank())
    middle = math.atanh(min(max(rho, -1 + 1e-9), 1 - 1e-9))
    margin = 1.96 * math.sqrt(1.06 / (len(x) - 3))
    return rho, math.tanh(middle - margin), math.tanh(middle + margin)
