"""Truth inference on a requester's own file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ...core.errors import InputError
from ...core.kinds import ByName
from ...core.mistakes import validating
from ...formats.answers.reader import check_truth_fits, read_answers, read_truth
from .method import TruthMethod

File = str | PathLike[str]


@dataclass(frozen=True)
class Aggregation:
    labels: pd.DataFrame
    """`task`, `label` and `confidence`: the method's probability of that label."""
    workers: pd.DataFrame
    """`worker`, `reliability` and `answers`, the least reliable first."""
    notes: list[str]
    """What was read and what was left out, in sentences."""
    scored: int = 0
    """How many tasks were answered, have a true label and are not gold."""
    accuracy: float | None = None
    """On those tasks."""


def aggregate(
    answers: File,
    method: TruthMethod | str | Mapping[str, Any] = "dawid_skene",
    *,
    gold: File | None = None,
    truth: File | None = None,
    answer: str | Sequence[str] = (),
) -> Aggregation:
    """Infer a label for each task of a label file or a platform's export.

    `method` is written as in a scenario, or is an estimator. It is told the labels in `gold`, and
    scored on those in `truth`. `answer` names the answers' columns, where that is not evident.
    """
    with validating("method"):
        estimator: TruthMethod = ByName("method").read(method)
    columns = [answer] if isinstance(answer, str) else answer
    file = read_answers(Path(answers), answer=columns)
    notes = list(file.notes)

    def known(source: File) -> pd.Series[str]:
        path = Path(source)
        labels = read_truth(path, answer=columns)
        check_truth_fits(path, labels, file.answers)
        answered = labels.index.isin(file.answers["task"].unique())
        if not answered.all():
            notes.append(f"{path.name}: nobody answered {(~answered).sum():,} of its tasks.")
        labels = labels[answered]
        if len(unseen := labels[~labels.isin(file.answers["label"].unique())]):
            notes.append(f"{path.name}: nobody gave the label {unseen.iloc[0]!r}.")
        return labels

    told = None if gold is None else known(gold)
    true = None if truth is None else known(truth)
    if true is not None and told is not None:
        true = true[~true.index.isin(told.index)]
        if true.empty:
            raise InputError(f"every task of {truth} is gold, so none is left to score")
    inferred = estimator.fit_predict(file.answers, told)
    labels = pd.DataFrame({"label": inferred, "confidence": estimator.probabilities_.max(axis=1)})
    if labels.index.str.fullmatch("[0-9]+").all():
        labels = labels.sort_index(key=lambda tasks: tasks.str.len(), kind="stable")
    workers = estimator.reliabilities_.sort_values(kind="stable").reset_index()
    workers["answers"] = workers["worker"].map(file.answers["worker"].value_counts())
    if true is None:
        return Aggregation(labels.reset_index(), workers, notes)
    accuracy = float((inferred[true.index] == true).mean())
    return Aggregation(labels.reset_index(), workers, notes, len(true), accuracy)
