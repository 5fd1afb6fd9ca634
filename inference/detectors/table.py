"""A job of any type with one row for each task and worker, as detectors compare them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from ...core.arrays import UNKNOWN, Floats, Ints, known
from ...core.job import RATINGS, Job
from ...core.pair import LEFT, TIE
from ..aggregators.classes.votes import Votes, last_of_each

FIRST, SECOND = "first", "second"
"""A battle's contestants in order of name, so that it is one task whichever was on the left."""

_made: WeakKeyDictionary[Job, AnswerTable] = WeakKeyDictionary()


@dataclass(frozen=True)
class AnswerTable:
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


def table_of(job: Job) -> AnswerTable:
    """Detectors share one."""
    if job not in _made:
        _made[job] = _table(job)
    return _made[job]


def places(names: pd.Index[Any], wanted: pd.Series[Any]) -> Ints:
    """The position of each among the names, or -1."""
    return np.asarray(names.get_indexer(pd.Index(wanted)), dtype=np.int64)


def in_name_order(job: Job) -> Ints:
    """Each vote's outcome, had the contestant that is first by name been on the left."""
    assert job.sides is not None
    first_won = (job.answer == LEFT) == (job.sides.left < job.sides.right)
    return np.where(job.answer == TIE, TIE, 1 - first_won)


def _table(job: Job) -> AnswerTable:
    rows = last_of_each(job.task * len(job.workers) + job.worker)
    task, worker, gold = job.task[rows], job.worker[rows], job.gold
    seconds = None if job.seconds is None else job.seconds[rows]
    if job.type in RATINGS:
        values, votes = job.answer[rows], Votes.of(task, worker, 0 * task, n_classes=1)
        given, labels = pd.factorize(values, sort=True)
        return AnswerTable(
            votes, job.tasks, job.workers, given, pd.Index(labels), values, gold, seconds
        )
    answer, classes = job.answer, job.classes
    if job.sides is not None:
        answer = in_name_order(job)
        used = np.union1d(answer, gold[known(gold)])
        classes, answer = pd.Index([FIRST, SECOND, "tie"]).take(used), used.searchsorted(answer)
        gold = np.where(known(gold), used.searchsorted(gold), UNKNOWN)
    votes = Votes.of(task, worker, answer[rows], n_classes=len(classes), known=gold)
    truth = np.where(known(gold), gold, np.nan)
    return AnswerTable(votes, job.tasks, job.workers, votes.label, classes, None, truth, seconds)
