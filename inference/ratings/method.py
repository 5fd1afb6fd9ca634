"""The one interface of all rating methods."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from ...core import needs
from ...core.arrays import Floats, Ints
from ...core.errors import InputError
from ..estimator import Estimator
from .table import Encoded, Gold, Ratings, encode


class Conclusion(NamedTuple):
    values: Floats
    confidence: Floats
    reliability: Floats
    bias: Floats


class RatingMethod(Estimator):
    """A method implements `infer`. It is then an estimator on frames, and a component."""

    family = "rating method"
    requires: ClassVar[tuple[str, ...]] = (needs.NUMBERS, needs.RIGHT_ANSWERS)
    """What it needs of an environment, from `crowdproof.core.needs`."""
    itemwise: ClassVar[bool] = False
    """Whether a task's value depends on that task's ratings alone."""

    _fitted: tuple[Encoded, Conclusion] | None = None

    @abstractmethod
    def infer(self, ratings: Ratings) -> Floats:
        """The value of each task."""

    def audit_order(self, ratings: Ratings, lots: Floats) -> Ints:
        """All tasks, those most worth checking first. By default, the least sure. `lots` has a
        uniform draw for each."""
        return np.lexsort((lots, self.conclude(ratings).confidence))

    def conclude(self, ratings: Ratings) -> Conclusion:
        """Infer, keep known values, and judge tasks and workers by how far ratings are off."""
        values = np.asarray(self.infer(ratings), dtype=np.float64)
        if values.shape != ratings.known.shape or not np.isfinite(values).all():
            raise ValueError(f"{self.kind_name} must give one finite number for each task")
        values, count, unit = ratings.with_known(values), ratings.per_task, ratings.variance
        errors = ratings.value - values[ratings.task]
        squares = errors**2
        # An estimate uses up one of its task's ratings. With no second one, nothing is known.
        spare = len(errors) - np.count_nonzero(~ratings.is_known)
        usual = squares.sum() / spare if spare else unit
        uncertainty = (np.bincount(ratings.task, squares) + usual) / count**2
        noise = (np.bincount(ratings.worker, squares) + usual) / (ratings.workload + 1)
        return Conclusion(
            values,
            np.where(ratings.is_known, 1.0, unit / (unit + uncertainty)),
            unit / (unit + noise),
            np.bincount(ratings.worker, errors) / ratings.workload,
        )

    def fit(self, answers: pd.DataFrame, gold: Gold = None) -> Self:
        """Fit a frame of `task`, `worker` and `label`. `gold` gives known values by task.

        Rows with no label are left out. Of a worker's ratings of one task, the last counts.
        """
        encoded = encode(answers, gold)
        self._fitted = encoded, self.conclude(encoded.ratings)
        return self

    def fit_predict(self, answers: pd.DataFrame, gold: Gold = None) -> pd.Series[Any]:
        return self.fit(answers, gold).labels_

    @property
    def labels_(self) -> pd.Series[float]:
        """The inferred value of each task."""
        names, found = self._fit()
        return pd.Series(found.values, index=names.tasks, name="label")

    @property
    def confidence_(self) -> pd.Series[float]:
        """For each task, V / (V + its squared standard error), where V is the variance of all
        ratings. It is 1 for a gold task, and 0.5 where the ratings tell as little as V does."""
        names, found = self._fit()
        return pd.Series(found.confidence, index=names.tasks, name="confidence")

    @property
    def reliabilities_(self) -> pd.Series[float]:
        """For each worker, V / (V + its mean squared error). Below 0.5, it is further from the
        inferred values than a rating usually is from the mean of all."""
        names, found = self._fit()
        return pd.Series(found.reliability, index=names.workers, name="reliability")

    @property
    def biases_(self) -> pd.Series[float]:
        """How far each worker's ratings lie above the inferred values, on average."""
        names, found = self._fit()
        return pd.Series(found.bias, index=names.workers, name="bias")

    def _fit(self) -> tuple[Encoded, Conclusion]:
        if self._fitted is None:
            raise InputError(f"call {type(self).__name__}.fit() first")
        return self._fitted
