"""What all aggregators of class labels have in common."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np
import pandas as pd

from ....core import needs
from ....core.arrays import Floats, Ints
from ....core.job import Job
from ..aggregator import Aggregator, Estimates
from .safeguards import straying_shares, unchecked_answers
from .votes import Votes


@dataclass(frozen=True)
class Inferred:
    """What a method concludes."""

    probabilities: Floats
    """[task, label]; each row sums to 1."""
    reliability: Floats | None = None
    """For each worker, from 0 to 1. Left out, it is the agreement with the inferred labels."""
    confusion: Floats | None = None
    """[worker, true label, given label], for a method that estimates it."""
    notes: Sequence[str] = ()
    """Reasons to doubt the labels, as sentences that follow the method's name and a colon."""
    metrics: Mapping[str, float] = field(default_factory=dict)
    """Figures of the method's own."""


class TruthMethod(Aggregator):
    """An aggregator of class labels, which defines `infer`. Ties, gold labels and workers'
    reliabilities are taken care of."""

    types = ("classes",)
    requires: ClassVar[tuple[str, ...]] = (needs.CLASSES, needs.RIGHT_ANSWERS)

    seed: int = 0
    """Breaks ties and starts random searches. In a run it is combined with the run's seed."""

    @abstractmethod
    def infer(self, votes: Votes) -> Inferred:
        """The probability of each label for each task, and any estimates about the workers."""

    def estimate(self, job: Job) -> Estimates:
        return self.conclude(Votes.from_job(job))

    def worth_checking(self, job: Job, budget: int) -> Ints:
        return self.choose_audits(Votes.from_job(job), budget)

    def choose_audits(self, votes: Votes, budget: int) -> Ints:
        """Up to `budget` tasks to have checked. It is asked again, with those known, until it
        returns none or the budget is spent. By default, the tasks that it is least sure of."""
        unknown = np.flatnonzero(votes.known < 0)
        lots = votes.stream.at(votes.task_ids[unknown], "audit")
        return unknown[np.lexsort((lots, self.conclude(votes).confidence[unknown]))[:budget]]

    def conclude(self, votes: Votes) -> Estimates:
        """Infer, keep known labels, break ties, and rate the workers. A task's only answer
        stands if nothing can be known of its worker."""
        votes = replace(votes, stream=votes.stream.child(self.seed))
        inferred = self.infer(votes)
        probabilities = np.array(inferred.probabilities, dtype=np.float64)
        if probabilities.shape != (votes.n_tasks, votes.n_classes):
            raise ValueError(
                f"{self.kind_name} gave probabilities of shape {probabilities.shape}, "
                f"not {(votes.n_tasks, votes.n_classes)}"
            )
        labels = votes.best(votes.with_known(probabilities))
        rows = unchecked_answers(votes)
        overturned = rows[labels[votes.task[rows]] != votes.label[rows]]
        tasks, answers = votes.task[overturned], votes.label[overturned]
        labels[tasks], probabilities[tasks] = answers, 0
        probabilities[tasks, answers] = 1
        reliability = inferred.reliability
        if reliability is None:
            reliability = votes.agreement(labels)
        notes = (*inferred.notes, *([] if self.itemwise else straying_shares(votes, labels)))
        confidence = probabilities[np.arange(len(labels)), labels]
        return Estimates(
            labels, confidence, reliability, probabilities, inferred.confusion, notes,
            inferred.metrics,
        )  # fmt: skip

    @property
    def probabilities_(self) -> pd.DataFrame:
        """A row for each task and a column for each class."""
        job, found = self._fit()
        return pd.DataFrame(found.probabilities, index=job.tasks, columns=job.classes)

    @property
    def confusion_matrices_(self) -> pd.DataFrame:
        """For each worker and true class, the probability of giving each class. For a method with
        no such model they are counted against its labels, and NaN where nothing can be counted."""
        job, found = self._fit()
        votes, confusion = Votes.from_job(job), found.confusion
        if confusion is None:
            counts = np.zeros((votes.n_workers, votes.n_classes, votes.n_classes))
            np.add.at(counts, (votes.worker, found.labels[votes.task], votes.label), 1)
            totals = counts.sum(axis=2, keepdims=True)
            confusion = counts / np.where(totals > 0, totals, np.nan)
        rows = pd.MultiIndex.from_product([job.workers, job.classes], names=["worker", "truth"])
        return pd.DataFrame(confusion.reshape(len(rows), -1), rows, job.classes)
