"""The one shape of every algorithm that turns answers into labels."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from ...core.arrays import Floats, Ints, Values, known
from ...core.errors import InputError
from ...core.job import Job, JobType
from ...core.kinds import Kind
from ...formats.frames import Labels, job_of


@dataclass(frozen=True)
class Estimates:
    """What an aggregator concludes. Its items are a job's tasks, or for votes the contestants."""

    labels: Values
    """For each item: a position among the classes, a rating, or a rank from 1."""
    confidence: Floats
    """For each item, from 0 to 1, or NaN if the method gives none."""
    reliability: Floats
    """For each worker, from 0 to 1."""
    probabilities: Floats | None = None
    """[task, class], for a method that has them."""
    confusion: Floats | None = None
    """[worker, true class, given class], for a method that estimates it."""
    notes: Sequence[str] = ()
    """Reasons to doubt the labels, in sentences."""
    metrics: Mapping[str, float] = field(default_factory=dict)
    """Figures of the method's own."""
    about_items: Mapping[str, Values] = field(default_factory=dict)
    """More columns for the table of items, such as a contestant's `score`."""
    about_workers: Mapping[str, Values] = field(default_factory=dict)
    """More columns for the table of workers, such as a rater's `bias`."""


class Aggregator(Kind):
    """A subclass defines `estimate`. It is then a `--method` of the commands, a component in a
    scenario, and an estimator on frames that scikit-learn can clone.

    `TruthMethod`, `RatingMethod` and `RankingMethod` do the part that is common to each type of
    answer, and are shorter to subclass.
    """

    family = "method"
    types: ClassVar[tuple[JobType, ...]]
    """The types of job that it takes. A frame is taken to be of the last."""
    requires: ClassVar[tuple[str, ...]] = ()
    """What it needs of an environment, from `crowdproof.core.needs`."""
    itemwise: ClassVar[bool] = False
    """Whether a task's label depends on its own answers alone, and a worker's reliability is a mean
    over its answers."""

    _fitted: tuple[Job, Estimates] | None = None

    @abstractmethod
    def estimate(self, job: Job) -> Estimates:
        """Estimate each item's label and each worker's reliability. Gold must stay as given."""

    def estimate_in_full(self, job: Job) -> Estimates:
        """Like `estimate`, but for a real job: it adds what is too slow for a simulation."""
        return self.estimate(job)

    def worth_checking(self, job: Job, budget: int) -> Ints:
        """Up to `budget` tasks to audit. It is asked again, with those as gold, until it returns
        none or the budget is spent. By default, the tasks that it is least sure of."""
        unknown = np.flatnonzero(~known(job.gold))
        lots = job.stream.at(unknown if job.task_ids is None else job.task_ids[unknown], "audit")
        return unknown[np.lexsort((lots, self.estimate(job).confidence[unknown]))[:budget]]

    def check_size(self, n_workers: int, n_classes: int) -> None:
        """Raise `InputError` if a job of this size would not fit in memory."""

    def check_in_run(self) -> None:
        """Raise `SettingError` for a setting that has no effect in a simulation."""

    def fit(self, answers: pd.DataFrame | Job, gold: Labels | None = None) -> Self:
        """Fit a frame with the columns of `Job.frame`. `gold` gives known labels by task.

        Rows with no label are left out, and of a worker's answers to one task the last counts.
        """
        job = answers if isinstance(answers, Job) else job_of(answers, self.types[-1], gold)
        self._fitted = job, self.estimate_in_full(job)
        return self

    def fit_predict(self, answers: pd.DataFrame, gold: Labels | None = None) -> pd.Series[Any]:
        """Fit, and return the label of each task."""
        return self.fit(answers, gold).labels_

    @property
    def labels_(self) -> pd.Series[Any]:
        """The inferred label of each task, or the rank of each contestant."""
        job, found = self._fit()
        return self._by_item(found.labels if job.sides else job.named(found.labels), "label")

    @property
    def confidence_(self) -> pd.Series[float]:
        """How sure it is of each label, from 0 to 1."""
        return self._by_item(self._fit()[1].confidence, "confidence")

    @property
    def reliabilities_(self) -> pd.Series[float]:
        """How far each worker is to be trusted, from 0 to 1."""
        job, found = self._fit()
        return pd.Series(found.reliability, index=job.workers, name="reliability")

    @property
    def notes_(self) -> list[str]:
        """Reasons to doubt the labels, in sentences."""
        job, found = self._fit()
        return [note if job.sides else f"{self.kind_name}: {note}" for note in found.notes]

    @property
    def metrics_(self) -> dict[str, float]:
        """Figures of the method's own, such as the `camp_confidence` of `anchored`."""
        return dict(self._fit()[1].metrics)

    def tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """A table of the items, and a table of the workers with the least reliable first."""
        job, found = self._fit()
        if job.sides:
            items = pd.DataFrame({"item": job.sides.contestants, **found.about_items})
            items.insert(min(2, items.shape[1]), "rank", found.labels)
            items = items.sort_values("rank", kind="stable", ignore_index=True)
        else:
            columns = {"label": self.labels_.array, "confidence": found.confidence}
            items = pd.DataFrame({"task": job.tasks, **columns, **found.about_items})
        about = {"reliability": found.reliability, "answers": np.bincount(job.worker)}
        workers = pd.DataFrame({"worker": job.workers, **about, **found.about_workers})
        return items, workers.sort_values("reliability", kind="stable", ignore_index=True)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Its settings, for scikit-learn."""
        return {name: value for name, value in self if name != "kind"}

    def set_params(self, **params: Any) -> Self:
        """Change settings in place, as scikit-learn's searches do."""
        vars(self).update(vars(self.model_validate(dict(self) | params)))
        return self

    def __sklearn_clone__(self) -> Self:
        return self.model_validate(deepcopy(dict(self)))

    def _by_item(self, values: Any, name: str) -> pd.Series[Any]:
        job, _ = self._fit()
        items = job.sides.contestants.rename("item") if job.sides else job.tasks
        return pd.Series(values, index=items, name=name)

    def _fit(self) -> tuple[Job, Estimates]:
        if self._fitted is None:
            raise InputError(f"call {type(self).__name__}.fit() first")
        return self._fitted
