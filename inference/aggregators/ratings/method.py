"""What all aggregators of ratings have in common."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import replace
from typing import ClassVar

import numpy as np
import pandas as pd

from ....core import needs
from ....core.arrays import Floats, Ints
from ....core.job import RATINGS, Job
from ..aggregator import Aggregator, Estimates
from .table import Ratings


class RatingMethod(Aggregator):
    """An aggregator of ratings, which defines `infer`.

    Confidences and reliabilities are taken care of.
    """

    types = RATINGS
    requires: ClassVar[tuple[str, ...]] = (needs.NUMBERS, needs.RIGHT_ANSWERS)

    @abstractmethod
    def infer(self, ratings: Ratings) -> Floats:
        """The value of each task."""

    def audit_order(self, ratings: Ratings, lots: Floats) -> Ints:
        """All tasks, those most worth checking first. By default, the least sure. `lots` has a
        uniform draw for each."""
        return np.lexsort((lots, self.conclude(ratings).confidence))

    def conclude(self, ratings: Ratings) -> Estimates:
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
        return Estimates(
            values,
            np.where(ratings.is_known, 1.0, unit / (unit + uncertainty)),
            unit / (unit + noise),
            about_workers={"bias": np.bincount(ratings.worker, errors) / ratings.workload},
        )

    def estimate(self, job: Job) -> Estimates:
        return self.conclude(Ratings.from_job(job))

    def estimate_in_full(self, job: Job) -> Estimates:
        found, bounds = self.estimate(job), job.range
        if job.type == "scale" and not bounds:
            seen = np.append(job.answer, job.gold)
            bounds = np.nanmin(seen), np.nanmax(seen)
        # Taking off a rater's bias can leave the scale.
        return replace(found, labels=found.labels.clip(*bounds)) if bounds else found

    def worth_checking(self, job: Job, budget: int) -> Ints:
        ratings = Ratings.from_job(job)
        ids = np.arange(len(job.tasks)) if job.task_ids is None else job.task_ids
        order = self.audit_order(ratings, job.stream.at(ids, "audit"))
        return order[~ratings.is_known[order]][:budget]

    @property
    def biases_(self) -> pd.Series[float]:
        """How far each worker's ratings lie above the inferred values, on average."""
        job, found = self._fit()
        return pd.Series(found.about_workers["bias"], index=job.workers, name="bias")
