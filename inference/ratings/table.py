"""Ratings as arrays: what every rating method is given."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from ...core.arrays import Bools, Floats, Ints
from ...core.errors import InputError
from ..truth.votes import last_of_each

Gold: TypeAlias = "pd.Series[Any] | Mapping[Any, Any] | None"


@dataclass(frozen=True)
class Ratings:
    """One row for each (task, worker), sorted. Both are numbered from 0 without gaps."""

    task: Ints
    worker: Ints
    value: Floats
    known: Floats
    """For each task, its true value if gold or audited, or else NaN."""

    @classmethod
    def of(cls, task: Ints, worker: Ints, value: Floats, known: Floats | None = None) -> Ratings:
        """Sort the rows. Of a worker's repeated ratings of one task, the last counts."""
        rows = last_of_each(task * (int(worker.max()) + 1) + worker)
        known = np.full(int(task.max()) + 1, np.nan) if known is None else known
        return cls(task[rows], worker[rows], value[rows], known)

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


class Encoded(NamedTuple):
    ratings: Ratings
    tasks: pd.Index[Any]
    workers: pd.Index[Any]


def encode(answers: pd.DataFrame, gold: Gold = None) -> Encoded:
    if missing := [name for name in ("task", "worker", "label") if name not in answers.columns]:
        raise InputError(
            f"the answers have no column '{missing[0]}'. They need task, worker and label, "
            f"and have {', '.join(map(str, answers.columns))}."
        )
    answers = answers[answers["label"].notna()]
    if answers.empty:
        raise InputError("there are no answers to infer from")
    value = _numbers(answers["label"], "the answer in row")
    (task, tasks), (worker, workers) = _codes(answers["task"]), _codes(answers["worker"])
    known = None
    if gold is not None and len(given := pd.Series(gold).dropna()):
        rows, known = tasks.get_indexer(given.index), np.full(len(tasks), np.nan)
        if rows.max() < 0:
            raise InputError(
                f"no gold task was answered: {given.index[0]!r} is not like {tasks[0]!r}"
            )
        known[rows[rows >= 0]] = _numbers(given, "the gold label of task")[rows >= 0]
    return Encoded(Ratings.of(task, worker, value, known), tasks, workers)


def _codes(column: pd.Series[Any]) -> tuple[Ints, pd.Index[Any]]:
    codes, names = pd.factorize(column, sort=True)
    if codes.min() < 0:
        row = column.index[int(codes.argmin())]
        raise InputError(f"the answer in row {row} has no {column.name}")
    return codes, names.rename(column.name)


def _numbers(column: pd.Series[Any], where: str) -> Floats:
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    if (bad := np.flatnonzero(~np.isfinite(numbers))).size:
        label = str(column.iloc[bad[0]])
        raise InputError(f"{where} {column.index[bad[0]]} is {label!r}, which is not a number")
    return numbers
