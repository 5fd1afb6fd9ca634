"""How well components' trust tells careless and malicious agents from honest ones."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from .measures import gathered
from .run import Run


@dataclass(frozen=True)
class Detection:
    counts: pd.DataFrame
    """How often each `component` gave each `score` to each `population` and `intent`."""

    @classmethod
    def of(cls, run: Run) -> Self:
        keys = ["component", "score", "population", "intent"]
        pieces = (
            rows.assign(score=rows["score"].round(4), count=1).dropna(subset=["score", "intent"])
            for rows in run.chunks("scores", keys)
        )
        return cls(gathered(pieces, keys, count="sum"))

    @property
    def suspects(self) -> Mapping[str, str]:
        """The populations that were scored while they were not honest, with their intents."""
        rows = self.counts[self.counts["intent"] != "honest"]
        intents = rows.groupby("population", sort=False)["intent"].unique()
        return {str(name): " or ".join(sorted(own)) for name, own in intents.items()}

    def curves(self, population: str) -> dict[str, pd.DataFrame]:
        """Each component's ROC curve for one population against all honest agents, over all fits.

        A curve has the shares of the honest (`false`) and of the population's (`true`) scores
        that lie below each threshold. A component that did not score both has none.
        """
        is_honest = self.counts["intent"] == "honest"
        counts = self.counts.assign(side=np.where(is_honest, "false", "true"))
        counts = counts[is_honest | (counts["population"] == population)]
        curves = {}
        for name, own in counts.groupby("component", sort=False):
            if own["side"].nunique() == 2:
                below = own.groupby(["score", "side"])["count"].sum().unstack(fill_value=0).cumsum()
                curves[str(name)] = pd.concat(
                    [below[:1] * 0, below / below.iloc[-1]], ignore_index=True
                )
        return curves


def area_under(curve: pd.DataFrame) -> float:
    return float(np.trapezoid(curve["true"], curve["false"]))
