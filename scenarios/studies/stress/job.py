"""A requester's real job: its answers, and the labels that they are scored against."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from ....core.arrays import Ints
from ....core.errors import InputError
from ....formats.answers.reader import check_truth_fits, read_answers, read_truth
from ....inference.truth import BCC, TruthMethod, Votes

MOST_CLASSES = 100
LEAST_TASKS = 10
LEAST_WORKERS = 2


@dataclass(frozen=True)
class RealJob:
    name: str
    answers: pd.DataFrame
    """As they were read, with any times."""
    votes: Votes
    workers: "pd.Index[str]"
    classes: list[str]
    truth: Ints
    """For each task, or -1 where it is not known."""
    inferred: bool
    """Whether `truth` only holds inferred labels."""
    notes: list[str]

    @classmethod
    def read(cls, path: Path, truth_path: Path | None, answer: Sequence[str] = ()) -> Self:
        file = read_answers(path, times=True, answer=answer)
        answers = file.answers
        task, tasks = pd.factorize(answers["task"], sort=True)
        worker, workers = pd.factorize(answers["worker"], sort=True)
        known = pd.Series(index=tasks, dtype=str)
        if truth_path is not None:
            known = read_truth(truth_path, answer=answer)
            check_truth_fits(truth_path, known, answers)
            known = known.reindex(tasks)
        classes = pd.Index(sorted({*answers["label"].unique(), *known.dropna().unique()}))
        _check_size(path, len(tasks), len(workers), len(classes))
        label = classes.get_indexer(pd.Index(answers["label"]))
        votes = Votes.of(task, worker, label, n_classes=len(classes))
        if truth_path is None:
            if len(answers) < 1.5 * len(tasks):
                raise InputError(
                    f"most tasks of {path} have one answer, so nothing shows which are wrong. "
                    "Give the true labels of some with --truth."
                )
            truth = BCC().conclude(votes).labels
        elif (count := int(known.notna().sum())) < LEAST_TASKS:
            raise InputError(
                f"{truth_path} has the truth for {count} answered tasks, and a fit needs "
                f"{LEAST_TASKS}. Without --truth, the inferred labels are used."
            )
        else:
            truth = classes.get_indexer(pd.Index(known))
        return cls(
            path.name, answers, votes, workers, list(classes), truth, not truth_path, file.notes
        )

    @property
    def redundancy(self) -> float:
        return len(self.answers) / self.votes.n_tasks

    def accuracy(self, method: TruthMethod) -> float:
        return float(np.mean((method.conclude(self.votes).labels == self.truth)[self.truth >= 0]))


def _check_size(path: Path, tasks: int, workers: int, classes: int) -> None:
    if tasks < LEAST_TASKS or workers < LEAST_WORKERS:
        raise InputError(
            f"{path} is too small to fit: it needs {LEAST_TASKS} tasks and {LEAST_WORKERS} "
            f"workers, and has {tasks:,} and {workers:,}"
        )
    if classes < 2:
        raise InputError(f"every answer in {path} is the same, so there is nothing to attack")
    if classes > MOST_CLASSES:
        raise InputError(
            f"{path} has {classes:,} different labels, past the limit of {MOST_CLASSES}. "
            "If they are free text, name a column of choices with --answer."
        )
