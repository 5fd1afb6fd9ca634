"""Runs every detector on a job, and puts what they find into tables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Bools, Ints, known, sums
from ..core.errors import InputError, suggest
from ..core.job import RATINGS, TYPES, Job, JobType
from ..formats.frames import Labels, job_of, with_gold
from .aggregators import Aggregator
from .aggregators.classes.pooled import PooledDawidSkene
from .aggregators.pairs.bradley_terry import BradleyTerry
from .aggregators.ratings.rater_model import RaterModel
from .detectors import Evidence, Group
from .detectors.alpha import alpha
from .detectors.combination import joined, signs, telling
from .detectors.crowd import LatestAnswers
from .detectors.detector import DISPUTES, LEAST_MEMBERS
from .detectors.rings import SURE, could_miss

CHECKS = 12
"""How many tasks are listed to be checked next."""

_SMALL = 0.05
"""The share of the accounts up to which a ring that could have been missed counts as small."""


@dataclass(frozen=True)
class Inspection:
    """Who in a job is suspect, what they changed, and what to check next."""

    workers: pd.DataFrame
    """The columns are `worker`, `suspicion`, `bloc`, `reasons`, `answers`, `gold_accuracy` and
    `since`. The most suspect come first, and only those who are named have `reasons`."""
    blocs: pd.DataFrame
    """A row for each ring: its number `bloc`, its `accounts`, `answers`, `disputes` and `habit`,
    the `confidence` that it is the dishonest side, and whether that is `sure`."""
    camps: pd.DataFrame
    """A row for each camp of opinion, with its `accounts`, `answers`, `disputes` and `habit`."""
    disputes: pd.DataFrame
    """`task`, `bloc`, `bloc_says` and `others_say`, with each ring's clearest dispute first."""
    changed: pd.DataFrame
    """`task`, `label` and `label_without` for each label that the named accounts changed. For
    votes, the tasks are the contestants and the labels are their ranks."""
    check_next: pd.DataFrame
    """The `task`s whose true labels would tell the most."""
    alpha: float | None
    """Krippendorff's alpha, or `None` if there is nothing to compare."""
    alpha_interval: tuple[float, float] | None
    """Its 95% interval."""
    could_miss: int
    """The largest ring that could have been missed, if it lies on a fifth of its tasks."""
    least_lies: int
    """A ring of any size could have been missed if its accounts share fewer wrong answers."""
    suspects: Mapping[str, int]
    """For each detector that could be run, how many named workers it tells against."""
    set_aside: list[Any]
    """The workers who are not independent people: rings, pasters and all but one of any copies."""
    notes: list[str]
    """What could not be checked or settled, in sentences."""
    type: str
    """The job's type."""
    n_tasks: int
    """How many tasks the job has."""

    @property
    def ring(self) -> bool:
        """Whether a ring was found."""
        return len(self.blocs) > 0

    @property
    def sure(self) -> bool:
        """Whether known labels show that each ring is the dishonest side. If none was found, it is
        whether only a small one could have been missed."""
        if self.ring:
            return bool(self.blocs["sure"].all())
        small = max(_SMALL * len(self.workers), LEAST_MEMBERS - 1)
        return self.could_miss <= small < len(self.workers) and self.alpha is not None


def inspect_answers(
    answers: pd.DataFrame | Job,
    *,
    type: JobType = "classes",
    gold: Labels | None = None,
    models: pd.DataFrame | None = None,
    check: int = CHECKS,
) -> Inspection:
    """Look for rings, guessers, speeders, copied accounts and answers pasted from language models.

    `answers` has `task`, `worker`, `label` and perhaps `seconds`; for the type `pair` it has
    `left`, `right`, `winner`, `worker` and perhaps `task`. `gold` gives known labels by task.
    `models` is like `answers`, and its workers are language models. `check` is the length of
    `check_next`.

    >>> rows = [(t, w, (t + (w > 6 and t < 10)) % 2) for t in range(40) for w in range(10)]
    >>> found = inspect_answers(pd.DataFrame(rows, columns=["task", "worker", "label"]))
    >>> found.ring, found.set_aside
    (True, [7, 8, 9])
    """
    if type not in TYPES:
        raise InputError(f"there is no type {type!r}. {suggest(type, TYPES)}")
    if check < 0:
        raise InputError(f"the number of tasks to check cannot be {check}")
    job = answers if isinstance(answers, Job) else job_of(answers, type)
    job = job if gold is None else with_gold(job, gold)
    job = job if models is None else replace(job, models=job_of(models, job.type))
    by_detector = signs(job)
    found, crowd = joined(by_detector), LatestAnswers.of(job)
    tasks, workers = job.current()
    is_named = found.named
    found = replace(found, rings=[ring for ring in found.rings if workers[ring.members].any()])
    suspects = np.flatnonzero(is_named & workers).tolist()
    told = Counter(name for one in suspects for name in telling(by_detector, one))
    aside = np.union1d(np.flatnonzero(found.ring_numbers), np.array(found.dependent, dtype=int))
    agreement = alpha(crowd.task, crowd.answer, interval=crowd.is_rating)
    lies, size = could_miss(job)
    rings, earlier = _rings(job, found.rings), job.tasks[~tasks]
    return Inspection(
        workers=_workers(job, found, by_detector),
        blocs=rings,
        camps=_groups(job, found.camps),
        disputes=_without(_disputes(found.rings), earlier),
        changed=_without(_changed(job, is_named), earlier),
        check_next=pd.DataFrame({"task": job.tasks[_worth_checking(job, found)[:check]]}),
        alpha=agreement[0] if agreement else None,
        alpha_interval=agreement[1:] if agreement else None,
        could_miss=size,
        least_lies=lies,
        suspects={name: told[name] for name in by_detector},
        set_aside=job.workers[aside[is_named[aside]]].tolist(),
        notes=[*found.notes, *_doubts(crowd, rings)],
        type=job.type,
        n_tasks=len(job.tasks),
    )


def _workers(job: Job, found: Evidence, by_detector: dict[str, Evidence]) -> pd.DataFrame:
    numbers, nothing = found.ring_numbers, np.full(len(job.workers), np.nan)
    reasons, since = np.full(len(numbers), "", dtype=object), nothing.copy()
    for one in np.flatnonzero(found.named).tolist():
        reasons[one] = (f"in ring {numbers[one]}: " if numbers[one] else "") + found.reason(one)
        if "change" in telling(by_detector, one):
            since[one] = found.columns["since"][one]
    table = pd.DataFrame(
        {
            "worker": job.workers,
            "suspicion": found.suspicion,
            "bloc": pd.Series(numbers, dtype="Int64").where(numbers > 0),
            "reasons": reasons,
            "answers": np.bincount(job.worker),
            "gold_accuracy": found.columns.get("gold_accuracy", nothing),
            "since": since if job.clock is None else job.clock.written(since),
        }
    )[job.current()[1]]
    return table.sort_values("suspicion", ascending=False, kind="stable", ignore_index=True)


def _groups(job: Job, groups: Sequence[Group]) -> pd.DataFrame:
    answers = np.bincount(job.worker)
    rows = [
        (len(one.members), answers[one.members].sum(), len(one.disputes), one.habit)
        for one in groups
    ]
    return pd.DataFrame(rows, columns=["accounts", "answers", "disputes", "habit"])


def _rings(job: Job, rings: Sequence[Group]) -> pd.DataFrame:
    confidence = np.array([ring.confidence for ring in rings], dtype=np.float64)
    table = _groups(job, rings).assign(confidence=confidence, sure=confidence >= SURE)
    table.insert(0, "bloc", np.arange(1, len(rings) + 1))
    return table


def _disputes(groups: Sequence[Group]) -> pd.DataFrame:
    columns = ["task", "bloc", *DISPUTES[1:]]
    tables = [one.disputes.assign(bloc=n) for n, one in enumerate(groups, 1) if len(one.disputes)]
    if not tables:
        return pd.DataFrame(columns=columns)
    return pd.concat(tables, ignore_index=True)[columns]


def _without(table: pd.DataFrame, tasks: pd.Index[Any]) -> pd.DataFrame:
    return table[~table["task"].isin(tasks)].reset_index(drop=True)


def _changed(job: Job, is_named: Bools) -> pd.DataFrame:
    """By the default method of `aggregate`, but votes by the ranking that most leaderboards use. A
    rating has changed if it moves by a quarter of the standard deviation of all ratings. A task
    that only named accounts answered loses its label."""
    if is_named.all() or not is_named.any():
        return pd.DataFrame(columns=["task", "label", "label_without"])
    method: Aggregator = PooledDawidSkene()
    if job.type != "classes":
        method = RaterModel() if job.type in RATINGS else BradleyTerry()

    def labels(some: Job) -> pd.Series[Any]:
        found = method.estimate(some).labels
        return pd.Series(found, some.tasks if some.sides is None else some.sides.contestants)

    label = labels(job)
    without = labels(job.only(~is_named[job.worker])).reindex(label.index)
    differs = ~((label - without).abs() <= (job.type in RATINGS) * job.answer.std() / 4)
    table = pd.DataFrame({"label": label, "label_without": without})[differs]
    if job.type == "classes":
        table = table.apply(lambda codes: codes.map(dict(enumerate(job.classes.astype(object)))))
    whole = [name for name in table if job.sides is not None or job.classes.dtype.kind == "i"]
    if job.type not in RATINGS:
        table = table.astype(dict.fromkeys(whole, "Int64"))
    return pd.DataFrame(table.rename_axis("task").reset_index())


def _worth_checking(job: Job, found: Evidence) -> Ints:
    """The groups' clearest disputes by turns, and then the tasks with the least agreement."""
    crowd, disputes = LatestAnswers.of(job), _disputes(found.rings or found.camps)
    turns = np.argsort(disputes.groupby("bloc").cumcount().to_numpy(), kind="stable")
    agreement = sums(crowd.task, crowd.own(crowd.usual.chance)) / crowd.size
    first = job.tasks.get_indexer(pd.Index(disputes["task"]))[turns]
    order = pd.unique(np.append(first, np.argsort(agreement.round(5), kind="stable")))
    return np.asarray(order[(job.current()[0] & ~known(job.gold))[order]])


def _doubts(crowd: LatestAnswers, rings: pd.DataFrame) -> list[str]:
    notes = []
    if crowd.size.max() < 2:
        notes.append("No task has two answers, so workers cannot be compared.")
    if unsure := np.count_nonzero(~rings["sure"]):
        which = "the ring" if len(rings) == 1 else f"{unsure} of the rings"
        notes.append(f"The answers cannot tell whether {which} or the other workers are honest.")
    return notes
