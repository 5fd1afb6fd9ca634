"""Ratings as arrays: what every rating method is given."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....core.arrays import Bools, Floats, Ints
from ....core.job import Job
from ..classes.votes import last_of_each


@dataclass(frozen=True)
class Ratings:
    """One row for each (task, worker), sorted. Both are numbered from 0 without gaps."""

    task: Ints
    """For each rating, what was rated."""
    worker: Ints
    """For each rating, who gave it."""
    value: Floats
    """Each rating."""
    known: Floats
    """For each task, its true value if gold or audited, or else NaN."""

    @classmethod
    def of(cls, task: Ints, worker: Ints, value: Floats, known: Floats | None = None) -> Ratings:
        """Sort the rows. Of a worker's repeated ratings of one task, the last counts."""
        rows = last_of_each(task * (int(worker.max()) + 1) + worker)
        known = np.full(int(task.max()) + 1, np.nan) if known is None else known
        return cls(task[rows], worker[rows], value[rows], known)

    @classmethod
    def from_job(cls, job: Job) -> Ratings:
        """The answers of a job of ratings."""
        return cls.of(job.task, job.worker, job.answer, job.gold)

    @cached_property
    def per_task(self) -> Ints:
        """How many ratings each task has."""
        return np.bincount(self.task)

    @cached_property
    def workload(self) -> Ints:
        """How many ratings each worker gave."""
        return np.bincount(self.worker)

    @cached_property
    def is_known(self) -> Bools:
        return ~np.isnan(self.known)

    @cached_property
    def variance(self) -> float:
        """Of all ratings. It is the unit of every tolerance, so that no method minds the scale."""
        return float(self.value.var()) if np.ptp(self.value) else 1.0

    def task_mean(self, values: Floats, weights: Floats | None = None) -> Floats:
        """Each task's mean of a value that is given for each rating."""
        if weights is None:
            return np.bincount(self.task, values) / self.per_task
        return np.bincount(self.task, values * weights) / np.bincount(self.task, weights)

    def with_known(self, estimates: Floats) -> Floats:
        return np.where(self.is_known, self.known, estimates)
