"""Runs every check on a job, and joins what they find."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...core.arrays import Bools, Ints
from ...core.errors import InputError, suggest
from ..truth.anchored.method import STANDOFFS
from ..truth.anchored.search import SURE
from . import pairs
from .alpha import interval_alpha, nominal_alpha
from .blocs import Bloc
from .class_blocs import find_class_blocs
from .copies import copies
from .guessers import guessers, speeders
from .job import Gold, Job, job_of, places
from .pasters import pasters
from .rating_blocs import find_rating_blocs
from .signs import Sign

TYPES = ("classes", "scale", "number", "pair")

_MOST_SUSPICION = {"paster": 0.95, "rigger": 0.7, "copy": 0.7, "guesser": 0.4, "speeder": 0.4}
"""What each sign can give alone. Carelessness ranks below anything that takes intent."""


@dataclass(frozen=True)
class Inspection:
    workers: pd.DataFrame
    """`worker`, `suspicion` from 0 to 1, `bloc` (from 1, or missing), `reasons` (empty for a worker
    who is not a suspect) and `answers`, the most suspect first."""
    blocs: pd.DataFrame
    """`bloc`, `accounts`, `answers`, `habit` in words, and `confidence`: the probability that the
    bloc is the dishonest side, and not the rest. That is missing where it cannot be estimated.
    `sure` is whether it is at least 0.95, with the help of known labels."""
    disputes: pd.DataFrame
    """`task`, `bloc`, `bloc_says` and `others_say`, each bloc's clearest first."""
    check_next: pd.DataFrame
    """`task`: the dozen whose true labels would tell the most."""
    alpha: float | None
    """Krippendorff's, nominal or for ratings interval. `None` if there is nothing to compare."""
    suspects: Mapping[str, int]
    """How many workers each check flagged. A check that could not be made is left out."""
    set_aside: list[Any]
    """The workers who are not independent people: blocs, pasters and all but one of any copies."""
    notes: list[str]
    type: str
    n_tasks: int

    @property
    def ring(self) -> bool:
        """Whether there is a bloc."""
        return len(self.blocs) > 0

    @property
    def sure(self) -> bool:
        """Whether the job shows, of each bloc, which side is honest."""
        return bool(self.blocs["sure"].all())


def inspect_answers(
    answers: pd.DataFrame,
    *,
    type: str = "classes",
    gold: pd.Series[Any] | Gold | None = None,
    models: pd.DataFrame | None = None,
) -> Inspection:
    """Look for blocs, guessers, speeders, copied accounts and answers pasted from language models.

    `answers` has `task`, `worker`, `label` and perhaps `seconds`; for the type `pair` it has
    `left`, `right`, `winner`, `worker` and perhaps `task`. `gold` gives known labels by task.
    `models` is like `answers`, and its workers are language models.

    >>> rows = [(t, w, (t + (w > 6 and t < 10)) % 2) for t in range(40) for w in range(10)]
    >>> found = inspect_answers(pd.DataFrame(rows, columns=["task", "worker", "label"]))
    >>> found.ring, found.set_aside
    (True, [7, 8, 9])
    """
    if type not in TYPES:
        raise InputError(f"there is no type {type!r}. {suggest(type, TYPES)}")
    answers, models = _plain(answers), None if models is None else _plain(models)
    if type == "pair":
        answers = pairs.battles_of(answers)
        gold = None if gold is None else pairs.as_gold(gold, answers)
        models = None if models is None else pairs.as_models(models, answers)
    job = job_of(answers, gold, ratings=type in ("scale", "number"))

    signs: dict[str, Sign] = {}
    if models is not None:
        signs["paster"] = pasters(job, models)
    signs["copy"], spare = copies(job)
    # Pasters agree with each other without colluding, so they are no part of the search for blocs.
    pasted = _flagged(job, signs["paster"].reasons if "paster" in signs else {})
    find_blocs = find_class_blocs if job.values is None else find_rating_blocs
    blocs, order, notes = find_blocs(job, pasted if pasted.all() else ~pasted)
    if type == "pair":
        rigging, signs["rigger"] = pairs.riggers(job, answers, ~pasted)
        blocs = [
            replace(bloc, disputes=pairs.with_names(bloc.disputes, answers))
            for bloc in _distinct([*rigging, *blocs])
        ]
        first = [places(job.tasks, bloc.disputes["task"]) for bloc in rigging]
        order = pd.unique(np.concatenate([*first, order]))
    aside = pasted | spare | _flagged(job, *(bloc.reasons for bloc in blocs))
    signs["guesser"] = guessers(job, ~aside)
    if job.seconds is not None:
        signs["speeder"] = speeders(job)

    task = job.votes.task
    workers = _workers(job, blocs, signs)
    if type == "pair":  # A voter can meet the same pair again.
        workers["answers"] = workers["worker"].map(answers["worker"].value_counts())
    return Inspection(
        workers,
        _blocs(job, blocs, workers),
        _disputes(blocs),
        pd.DataFrame({"task": job.tasks[order[np.isnan(job.truth[order])][:STANDOFFS]]}),
        nominal_alpha(task, job.given) if job.values is None else interval_alpha(task, job.values),
        {name: len(sign.reasons) for name, sign in signs.items()},
        job.workers[aside].tolist(),
        [*notes, *_notes(job, blocs), *(note for sign in signs.values() for note in sign.notes)],
        type,
        len(job.tasks),
    )


def _plain(frame: pd.DataFrame) -> pd.DataFrame:
    """Without categorical columns, whose unused categories would count as workers or tasks."""
    coded = frame.select_dtypes("category")
    return frame.assign(**{str(name): np.asarray(column) for name, column in coded.items()})


def _flagged(job: Job, *reasons: Mapping[int, str]) -> Bools:
    return np.isin(np.arange(len(job.workers)), [one for some in reasons for one in some])


def _distinct(blocs: Sequence[Bloc]) -> list[Bloc]:
    """Two searches can find the same accounts."""
    kept: list[Bloc] = []
    for bloc in blocs:
        taken = {one for earlier in kept for one in earlier.reasons}
        if len(taken & set(bloc.reasons)) < len(bloc.reasons) / 2:
            kept.append(bloc)
    return kept


def _workers(job: Job, blocs: Sequence[Bloc], signs: Mapping[str, Sign]) -> pd.DataFrame:
    n = len(job.workers)
    suspicion, number = np.zeros(n), np.zeros(n, dtype=np.int64)
    reasons: list[list[str]] = [[] for _ in range(n)]
    for place, bloc in enumerate(blocs, 1):
        # A sure member is never under 0.75, so that it outranks guessers whichever side is honest.
        suspicion = np.maximum(suspicion, bloc.membership * (1 + (bloc.confidence or 0.9)) / 2)
        for one, why in bloc.reasons.items():
            if not number[one]:
                number[one] = place
                reasons[one].append(f"in bloc {place}: {why}")
    for name, sign in signs.items():
        suspicion = np.maximum(suspicion, _MOST_SUSPICION[name] * sign.suspicion)
        for one, why in sign.reasons.items():
            reasons[one].append(why)
    table = pd.DataFrame(
        {
            "worker": job.workers,
            "suspicion": suspicion,
            "bloc": pd.Series(number, dtype="Int64").where(number > 0),
            "reasons": ["; ".join(some) for some in reasons],
            "answers": job.votes.workload,
        }
    )
    return table.sort_values("suspicion", ascending=False, kind="stable", ignore_index=True)


def _blocs(job: Job, blocs: Sequence[Bloc], workers: pd.DataFrame) -> pd.DataFrame:
    numbers: Ints = np.arange(1, len(blocs) + 1)
    members = workers.groupby("bloc")["answers"]
    return pd.DataFrame(
        {
            "bloc": numbers,
            "accounts": members.size().reindex(numbers).to_numpy(np.int64),
            "answers": members.sum().reindex(numbers).to_numpy(np.int64),
            "habit": [bloc.habit for bloc in blocs],
            "confidence": np.array([bloc.confidence for bloc in blocs], dtype=np.float64),
            "sure": np.array([_is_sure(job, bloc) for bloc in blocs], dtype=bool),
        }
    )


def _is_sure(job: Job, bloc: Bloc) -> bool:
    """Numbers alone never settle it: the few may be the only honest ones."""
    is_checked = ~np.isnan(job.truth[places(job.tasks, bloc.disputes["task"])])
    return (bloc.confidence or 0) >= SURE and bool(is_checked.any())


def _disputes(blocs: Sequence[Bloc]) -> pd.DataFrame:
    tables = [bloc.disputes.assign(bloc=place) for place, bloc in enumerate(blocs, 1)]
    columns = ["task", "bloc", "bloc_says", "others_say"]
    return (
        pd.concat(tables, ignore_index=True)[columns] if tables else pd.DataFrame(columns=columns)
    )


def _notes(job: Job, blocs: Sequence[Bloc]) -> list[str]:
    votes, notes = job.votes, []
    compared = np.bincount(votes.worker, votes.comparable[votes.task])
    if not compared.any():
        notes.append(
            "No task has two answers, so workers cannot be compared, and a ring would not be seen."
        )
    elif np.median(compared) < 10:
        notes.append(
            f"The typical worker has only {np.median(compared):.0f} answers that can be compared. "
            "A ring could be missed, and little can be said of any one worker."
        )
    for place, bloc in enumerate(blocs, 1):
        if not _is_sure(job, bloc):
            notes.append(
                f"The answers cannot tell whether bloc {place} or the other workers are honest."
            )
    return notes
