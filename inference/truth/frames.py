"""From a frame with any hashable ids and labels to `Votes`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...core import limits
from ...core.arrays import Ints, compact
from ...core.errors import InputError
from .votes import Votes

PROBABILITIES = 100_000_000


class Encoded(NamedTuple):
    votes: Votes
    tasks: pd.Index[Any]
    workers: pd.Index[Any]
    classes: pd.Index[Any]


def encode(
    answers: pd.DataFrame, gold: pd.Series[Any] | Mapping[Any, Any] | None = None
) -> Encoded:
    if missing := [name for name in ("task", "worker", "label") if name not in answers.columns]:
        raise InputError(
            f"the answers have no column '{missing[0]}'. They need task, worker and label, "
            f"and have {', '.join(map(str, answers.columns))}."
        )
    label, classes = _codes(answers["label"])
    if not (label >= 0).all():
        answers, label = answers[label >= 0], label[label >= 0]
    if answers.empty:
        raise InputError("there are no answers to infer from")
    (task, tasks), (worker, workers) = _codes(answers["task"]), _codes(answers["worker"])
    for name, codes in (("task", task), ("worker", worker)):
        if codes.min() < 0:
            raise InputError(
                f"the answer in row {answers.index[int(codes.argmin())]} has no {name}"
            )
    if len(classes) > limits.CLASSES:
        raise InputError(
            f"the answers hold {len(classes):,} different labels, past the limit of "
            f"{limits.CLASSES:,}. Is the label column free text?"
        )
    if len(tasks) * len(classes) > PROBABILITIES:
        raise InputError(
            f"{len(tasks):,} tasks and {len(classes):,} classes are past the limit of "
            f"{PROBABILITIES:,} probabilities. Split the job."
        )
    known = None
    if gold is not None:
        known, classes = _known(pd.Series(gold).dropna(), tasks, classes)
    votes = Votes.of(task, worker, label, n_classes=len(classes), known=known)
    return Encoded(votes, tasks, workers, classes)


def _codes(column: pd.Series[Any]) -> tuple[Ints, pd.Index[Any]]:
    """Codes in order of value, never of row."""
    if column.dtype == np.int64 and len(column):
        numbers, places = compact(np.asarray(column, np.int64))
        return places, pd.Index(numbers, name=column.name)
    if isinstance(column.dtype, pd.CategoricalDtype) and _is_sorted_text(column):
        used, places = compact(np.asarray(column.cat.codes, np.int64))
        return places, column.cat.categories.take(used).rename(column.name)
    codes, values = pd.factorize(column)
    try:
        # Arrow sorts text several times as fast as Python does.
        is_objects = values.dtype == object and values.inferred_type == "string"
        order = (values.astype("string[pyarrow]") if is_objects else values).argsort()
    except (TypeError, UnicodeError):
        order = np.argsort([repr(value) for value in values])
    ranks = np.full(len(order) + 1, -1)  # The last entry keeps a missing value's code at -1.
    ranks[order] = np.arange(len(order))
    return ranks[codes], values.take(order).rename(column.name)


def _is_sorted_text(column: pd.Series[Any]) -> bool:
    names = column.cat.categories
    in_order = names.inferred_type == "string" and (names[:-1] < names[1:]).all()
    return bool(in_order and not column.cat.ordered and not column.hasnans)


def _known(
    gold: pd.Series[Any], tasks: pd.Index[Any], classes: pd.Index[Any]
) -> tuple[Ints, pd.Index[Any]]:
    rows = tasks.get_indexer(gold.index)
    if len(gold) and rows.max() < 0:
        raise InputError(f"no gold task was answered: {gold.index[0]!r} is not like {tasks[0]!r}")
    labels = pd.Index(gold[rows >= 0])
    unseen = labels[classes.get_indexer(labels) < 0].unique()
    if len(unseen):
        if len(unseen) == labels.nunique() and len(classes) > 1:
            raise InputError(
                f"no answer has a gold label: {unseen[0]!r} is not like {classes[0]!r}"
            )
        classes = classes.append(unseen).rename(classes.name)
    known = np.full(len(tasks), -1)
    known[rows[rows >= 0]] = classes.get_indexer(labels)
    return known, classes
