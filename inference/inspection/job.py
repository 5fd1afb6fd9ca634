"""A job of any type of answer, as arrays."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...core.arrays import Floats, Ints
from ...core.errors import InputError
from ..truth.frames import encode
from ..truth.votes import Votes

Gold = Mapping[Any, Any]


@dataclass(frozen=True)
class Job:
    """Arrays have an entry for each row of `votes`."""

    votes: Votes
    """For ratings, only its tasks and workers mean anything."""
    tasks: pd.Index[Any]
    workers: pd.Index[Any]
    given: Ints
    """The answer itself, as a position in `labels`."""
    labels: pd.Index[Any]
    values: Floats | None
    """The answer as a number, if it is a rating."""
    truth: Floats
    """For each task, its gold value or label's position, or NaN."""
    seconds: Floats | None


def places(names: pd.Index[Any], wanted: pd.Series[Any]) -> Ints:
    """The position of each among the names, or -1."""
    return np.asarray(names.get_indexer(pd.Index(wanted)), dtype=np.int64)


def job_of(answers: pd.DataFrame, gold: pd.Series[Any] | Gold | None, *, ratings: bool) -> Job:
    if not ratings:
        votes, tasks, workers, labels = encode(answers, gold)
        rows = _aligned(answers, tasks, workers)
        truth = np.where(votes.known < 0, np.nan, votes.known)
        return Job(votes, tasks, workers, votes.label, labels, None, truth, _seconds(rows))

    if "label" in answers:  # `encode` sorts and checks the ids, but would take numbers for classes.
        values = as_numbers(answers["label"], "rating")
        answers = answers.assign(value=values, label=np.where(np.isnan(values), np.nan, 0))
    votes, tasks, workers, _ = encode(answers)
    rows = _aligned(answers, tasks, workers)
    values = rows["value"].to_numpy(np.float64)
    truth = np.full(len(tasks), np.nan)
    if gold is not None and len(known := pd.Series(gold).dropna()):
        if not known.index.isin(tasks).any():
            raise InputError(
                f"no gold task was answered: {known.index[0]!r} is not like {tasks[0]!r}"
            )
        truth = as_numbers(known.reindex(tasks), "gold value")
    given, distinct = pd.factorize(values, sort=True)
    return Job(votes, tasks, workers, given, pd.Index(distinct), values, truth, _seconds(rows))


def as_numbers(column: pd.Series[Any], what: str) -> Floats:
    values = pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    if (bad := ~np.isfinite(values) & column.notna().to_numpy()).any():
        raise InputError(f"the {what} {column.iloc[int(bad.argmax())]!r} is not a number")
    return values


def _aligned(answers: pd.DataFrame, tasks: pd.Index[Any], workers: pd.Index[Any]) -> pd.DataFrame:
    """The rows that count, in the order of `Votes`."""
    answers = answers[answers["label"].notna()]
    keys = places(tasks, answers["task"]) * len(workers) + places(workers, answers["worker"])
    _, from_end = np.unique(keys[::-1], return_index=True)
    return answers.iloc[len(keys) - 1 - from_end]


def _seconds(rows: pd.DataFrame) -> Floats | None:
    if "seconds" not in rows or rows["seconds"].isna().all():
        return None
    return as_numbers(rows["seconds"], "work time")
