"""Runs every detector on a job, and joins what they find."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Ints
from ..core.errors import InputError, suggest
from ..core.job import TYPES, Job, JobType
from ..formats.frames import Labels, job_of, with_gold
from .aggregators.classes.anchored.method import STANDOFFS
from .aggregators.classes.anchored.search import SURE
from .detectors import Bloc, Detector, Evidence, pairs
from .detectors.alpha import interval_alpha, nominal_alpha
from .detectors.camps import Blocs
from .detectors.copies import Copying
from .detectors.guessers import Guessing, Speed
from .detectors.pasters import Pasting
from .detectors.table import AnswerTable, places, table_of

_MOST_SUSPICION = {"paster": 0.95, "copy": 0.7, "rigger": 0.7, "guesser": 0.4, "speeder": 0.4}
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
    answers: pd.DataFrame | Job,
    *,
    type: JobType = "classes",
    gold: Labels | None = None,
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
    job = answers if isinstance(answers, Job) else job_of(answers, type)
    job = job if gold is None else with_gold(job, gold)
    job = job if models is None else replace(job, models=job_of(models, job.type))
    table, aside = table_of(job), np.zeros(len(job.workers), dtype=bool)

    def ask(detectors: Mapping[str, Detector]) -> dict[str, Evidence]:
        return {
            name: one.evidence(job, aside) for name, one in detectors.items() if one.applies(job)
        }

    signs = ask({"paster": Pasting()})
    # Pasters agree with each other without colluding, so they are no part of the search for blocs.
    aside[[one for sign in signs.values() for one in sign.dependent]] = True
    signs |= ask({"rigger": pairs.Rigging(), "copy": Copying()})
    camps = Blocs().evidence(job, aside)
    searches = [*signs.values(), camps]
    blocs = [bloc for found in searches for bloc in found.blocs]
    if job.sides is not None:
        battles = pairs.battles_of(job)
        blocs = [
            replace(bloc, disputes=pairs.with_names(bloc.disputes, battles))
            for bloc in _distinct(blocs)
        ]
    aside[[*signs["copy"].dependent, *(one for bloc in blocs for one in bloc.reasons)]] = True
    signs |= ask({"guesser": Guessing(), "speeder": Speed()})
    signs = {name: signs[name] for name in _MOST_SUSPICION if name in signs}

    order, task = (
        pd.unique(np.concatenate([found.to_check for found in searches])),
        table.votes.task,
    )
    # A voter can meet the same pair again.
    counts = table.votes.workload if job.sides is None else np.bincount(job.worker)
    workers = _workers(table, blocs, signs, counts)
    return Inspection(
        workers,
        _blocs(table, blocs, workers),
        _disputes(blocs),
        pd.DataFrame({"task": job.tasks[order[np.isnan(table.truth[order])][:STANDOFFS]]}),
        nominal_alpha(task, table.given)
        if table.values is None
        else interval_alpha(task, table.values),
        {name: len(sign.reasons) for name, sign in signs.items()},
        job.workers[aside].tolist(),
        [
            *camps.notes,
            *_notes(table, blocs),
            *(note for one in signs.values() for note in one.notes),
        ],
        job.type,
        len(job.tasks),
    )


def _distinct(blocs: Sequence[Bloc]) -> list[Bloc]:
    """Two searches can find the same accounts."""
    kept: list[Bloc] = []
    for bloc in blocs:
        taken = {one for earlier in kept for one in earlier.reasons}
        if len(taken & set(bloc.reasons)) < len(bloc.reasons) / 2:
            kept.append(bloc)
    return kept


def _workers(
    table: AnswerTable, blocs: Sequence[Bloc], signs: Mapping[str, Evidence], counts: Ints
) -> pd.DataFrame:
    n = len(table.workers)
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
    found = pd.DataFrame(
        {
            "worker": table.workers,
            "suspicion": suspicion,
            "bloc": pd.Series(number, dtype="Int64").where(number > 0),
            "reasons": ["; ".join(some) for some in reasons],
            "answers": counts,
        }
    )
    return found.sort_values("suspicion", ascending=False, kind="stable", ignore_index=True)


def _blocs(table: AnswerTable, blocs: Sequence[Bloc], workers: pd.DataFrame) -> pd.DataFrame:
    numbers: Ints = np.arange(1, len(blocs) + 1)
    members = workers.groupby("bloc")["answers"]
    return pd.DataFrame(
        {
            "bloc": numbers,
            "accounts": members.size().reindex(numbers).to_numpy(np.int64),
            "answers": members.sum().reindex(numbers).to_numpy(np.int64),
            "habit": [bloc.habit for bloc in blocs],
            "confidence": np.array([bloc.confidence for bloc in blocs], dtype=np.float64),
            "sure": np.array([_is_sure(table, bloc) for bloc in blocs], dtype=bool),
        }
    )


def _is_sure(table: AnswerTable, bloc: Bloc) -> bool:
    """Numbers alone never settle it: the few may be the only honest ones."""
    is_checked = ~np.isnan(table.truth[places(table.tasks, bloc.disputes["task"])])
    return (bloc.confidence or 0) >= SURE and bool(is_checked.any())


def _disputes(blocs: Sequence[Bloc]) -> pd.DataFrame:
    tables = [bloc.disputes.assign(bloc=place) for place, bloc in enumerate(blocs, 1)]
    columns = ["task", "bloc", "bloc_says", "others_say"]
    return (
        pd.concat(tables, ignore_index=True)[columns] if tables else pd.DataFrame(columns=columns)
    )


def _notes(table: AnswerTable, blocs: Sequence[Bloc]) -> list[str]:
    votes, notes = table.votes, []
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
        if not _is_sure(table, bloc):
            notes.append(
                f"The answers cannot tell whether bloc {place} or the other workers are honest."
            )
    return notes
