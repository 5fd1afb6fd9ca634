"""crowd-kit's aggregators (Ustalov, Pavlichenko and Tseitlin 2024) as methods."""

from __future__ import annotations

import inspect
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import JsonValue, model_validator

from ....core.errors import InputError, SettingError, suggest
from .method import Inferred, TruthMethod
from .votes import Votes, normalised


class CrowdKit(TruthMethod, kind="crowdkit"):
    """Any of crowd-kit's aggregators of class labels. crowd-kit must be installed.

    Gold reaches the aggregators that take it. A task that the aggregator leaves out gets its vote.

    Ustalov, Pavlichenko and Tseitlin 2024, "Learning from crowds with Crowd-Kit".

    >>> import pandas as pd
    >>> rows = zip("111222333", "abcabcabc", "xxyyyxxxy")
    >>> answers = pd.DataFrame(rows, columns=["task", "worker", "label"])
    >>> CrowdKit(aggregator="Wawa").fit_predict(answers).tolist()  # doctest: +SKIP
    ['x', 'y', 'x']
    """

    aggregator: str
    """A class of `crowdkit.aggregation`, such as `GLAD` or `MACE`."""
    settings: dict[str, JsonValue] = {}
    """The arguments of that class."""

    @model_validator(mode="after")
    def _exists(self) -> Self:
        choices = _aggregators()
        if self.aggregator not in choices:
            problem = f"crowd-kit has no aggregator of class labels named {self.aggregator!r}."
            raise SettingError(("aggregator",), f"{problem} {suggest(self.aggregator, choices)}")
        arguments = inspect.signature(choices[self.aggregator]).parameters
        for key in self.settings:
            if key not in arguments:
                raise SettingError(("settings", key), f"unknown key. {suggest(key, arguments)}")
        return self

    def infer(self, votes: Votes) -> Inferred:
        probabilities = votes.shares()
        if votes.label.min() == votes.label.max():  # Several aggregators fail on one class.
            return Inferred(probabilities)
        found = self._aggregate(votes).reindex(range(votes.n_tasks), columns=range(votes.n_classes))
        weights = found.astype(np.float64).fillna(0).to_numpy()
        decided = weights.sum(axis=1) > 0
        probabilities[decided] = normalised(weights[decided])
        return Inferred(probabilities)

    def _aggregate(self, votes: Votes) -> pd.DataFrame:
        from sklearn.base import BaseEstimator

        # Some aggregators call on scikit-learn, whose newer versions insist on this base class.
        kind = type(self.aggregator, (_aggregators()[self.aggregator], BaseEstimator), {})
        answers = pd.DataFrame({"task": votes.task, "worker": votes.worker, "label": votes.label})
        gold = pd.Series(votes.known).rename_axis("task")[votes.known >= 0]
        try:
            made = kind(**self.settings)
            wanted = inspect.signature(made.fit_predict).parameters.get("true_labels")
            if wanted and gold.empty and wanted.default is wanted.empty:
                raise ValueError("it needs gold tasks")
            known = {"true_labels": gold} if wanted and not gold.empty else {}
            labels = made.fit_predict(answers, **known)
        except Exception as error:
            raise InputError(f"crowd-kit's {self.aggregator} failed: {error}") from error
        probabilities = getattr(made, "probas_", None)
        return pd.get_dummies(labels) if probabilities is None else pd.DataFrame(probabilities)


def _aggregators() -> dict[str, Any]:
    try:
        from crowdkit import aggregation
    except ImportError as error:
        raise InputError(f"this needs crowd-kit: pip install crowd-kit ({error})") from None
    return {
        name: found
        for name, found in inspect.getmembers(aggregation, inspect.isclass)
        if issubclass(found, aggregation.base.BaseClassificationAggregator)
    }
