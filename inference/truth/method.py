"""The one interface of all truth-inference methods."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from ...core import needs
from ...core.arrays import Floats, Ints
from ...core.errors import InputError
from ..estimator import Estimator
from .frames import Encoded, encode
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


class Conclusion(NamedTuple):
    labels: Ints
    probabilities: Floats
    reliability: Floats
    confusion: Floats | None
    notes: tuple[str, ...] = ()
    """Reasons to doubt the labels, in sentences."""
    metrics: Mapping[str, float] = {}

    @property
    def confidence(self) -> Floats:
        return self.probabilities[np.arange(len(self.labels)), self.labels]


class TruthMethod(Estimator):
    """A method implements `infer`. It is then an estimator on frames, and a component."""

    family = "method"
    requires: ClassVar[tuple[str, ...]] = (needs.CLASSES, needs.RIGHT_ANSWERS)
    """What it needs of an environment, from `crowdproof.core.needs`."""
    itemwise: ClassVar[bool] = False
    """Whether a task's label depends on its own answers alone, and trust is agreement with the
    labels."""

    seed: int = 0
    """Breaks ties and starts random searches. In a run it is combined with the run's seed."""

    _fitted: tuple[Encoded, Conclusion] | None = None

    @abstractmethod
    def infer(self, votes: Votes) -> Inferred:
        """The probability of each label for each task, and what it makes of the workers."""

    def check_size(self, n_workers: int, n_classes: int) -> None:
        """Raise `InputError` if the method's state for so many would not fit in memory."""

    def choose_audits(self, votes: Votes, budget: int) -> Ints:
        """Up to `budget` tasks to have checked. It is asked again, with those known, until it
        returns none or the budget is spent. By default, the tasks that it is least sure of."""
        unknown = np.flatnonzero(votes.known < 0)
        lots = votes.stream.at(votes.task_ids[unknown], "audit")
        return unknown[np.lexsort((lots, self.conclude(votes).confidence[unknown]))[:budget]]

    def conclude(self, votes: Votes) -> Conclusion:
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
        return Conclusion(
            labels, probabilities, reliability, inferred.confusion, notes, inferred.metrics
        )

    def fit(
        self,
        answers: pd.DataFrame,
        gold: pd.Series[Any] | Mapping[Any, Any] | None = None,
    ) -> Self:
        """Fit a frame of `task`, `worker` and `label`. `gold` gives known labels by task.

        Rows with no label are left out. Of a worker's answers to one task, the last counts.
        """
        encoded = encode(answers, gold)
        self._fitted = encoded, self.conclude(encoded.votes)
        return self

    def fit_predict(
        self,
        answers: pd.DataFrame,
        gold: pd.Series[Any] | Mapping[Any, Any] | None = None,
    ) -> pd.Series[Any]:
        return self.fit(answers, gold).labels_

    @property
    def labels_(self) -> pd.Series[Any]:
        """The inferred label of each task."""
        names, found = self._fit()
        return pd.Series(names.classes.take(found.labels), index=names.tasks, name="label")

    @property
    def probabilities_(self) -> pd.DataFrame:
        """A row for each task and a column for each class."""
        names, found = self._fit()
        return pd.DataFrame(found.probabilities, index=names.tasks, columns=names.classes)

    @property
    def confidence_(self) -> pd.Series[float]:
        """The probability of each task's label."""
        names, found = self._fit()
        return pd.Series(found.confidence, index=names.tasks, name="confidence")

    @property
    def reliabilities_(self) -> pd.Series[float]:
        """How far each worker is to be trusted, from 0 to 1."""
        names, found = self._fit()
        return pd.Series(found.reliability, index=names.workers, name="reliability")

    @property
    def confusion_matrices_(self) -> pd.DataFrame:
        """For each worker and true class, the probability of giving each class. For a method with
        no such model they are counted against its labels, and NaN where nothing can be counted."""
        (votes, _, workers, classes), found = self._fit()
        confusion = found.confusion
        if confusion is None:
            counts = np.zeros((votes.n_workers, votes.n_classes, votes.n_classes))
            np.add.at(counts, (votes.worker, found.labels[votes.task], votes.label), 1)
            totals = counts.sum(axis=2, keepdims=True)
            confusion = counts / np.where(totals > 0, totals, np.nan)
        rows = pd.MultiIndex.from_product([workers, classes], names=["worker", "truth"])
        return pd.DataFrame(confusion.reshape(len(rows), -1), rows, classes)

    @property
    def notes_(self) -> list[str]:
        """Reasons to doubt the labels, in sentences."""
        return [f"{self.kind_name}: {note}" for note in self._fit()[1].notes]

    @property
    def metrics_(self) -> dict[str, float]:
        """Figures of the method's own, such as the `camp_confidence` of `anchored`."""
        return dict(self._fit()[1].metrics)

    def _fit(self) -> tuple[Encoded, Conclusion]:
        if self._fitted is None:
            raise InputError(f"call {type(self).__name__}.fit() first")
        return self._fitted
