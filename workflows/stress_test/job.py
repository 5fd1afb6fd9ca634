"""A requester's real job: its answers, and the labels that they are scored against."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from ...analysis.advice.results import JobFacts, Setup, Suspects
from ...analysis.advice.words import attack_does
from ...core.answer_types import AnswerType, Classes, Number
from ...core.arrays import Ints, Values, known
from ...core.errors import InputError
from ...core.job import Job
from ...core.kinds import Kind
from ...inference.components import Answers
from ...inference.inspection import inspect_answers
from ...inference.ratings import RaterModel, Ratings
from ...inference.truth import BCC, Votes
from ...scenarios.replay import RecordedLabels, Recording
from ..aggregation import method_for
from ..origin import Origin
from .attacks import CLASSES, RATINGS, Attack, Repertoire

MOST_CLASSES = 100
LEAST_TASKS = 10
LEAST_WORKERS = 2
COPIES = "job"
"""The folder for the answers as they were attacked."""

_ENOUGH_TRUTH = 100


@dataclass(frozen=True)
class RealJob(ABC):
    """A job that is about to be attacked."""

    origin: Origin
    job: Job
    """Without the workers who were set aside."""
    recording: Recording
    facts: JobFacts
    repertoire: Repertoire

    def methods(self, setups: Sequence[Setup]) -> dict[str, Kind]:
        return {setup.method: method_for(setup.method, self.job.type) for setup in setups}

    @property
    def still_needed(self) -> dict[str, Any]:
        """The reading options without which the copies would be refused or misread."""
        return self.origin.options.model_dump(include={"keep", "lists"}, exclude_defaults=True)

    @abstractmethod
    def copies(self) -> dict[str, pd.DataFrame]:
        """The plain tables that a scenario replays, by file name."""

    @abstractmethod
    def scenario(self, folder: Path, setup: Setup, attack: Attack, accounts: int) -> dict[str, Any]:
        """What a trial does, as a scenario that replays the copies in `folder`."""


@dataclass(frozen=True)
class LabelJob(RealJob):
    """Classes or ratings."""

    recording: RecordedLabels

    @classmethod
    def of(cls, whole: Job, origin: Origin) -> Self:
        _check_size(whole.source, whole)
        job, suspects, notes = inspected(whole)
        _check_size(f"{job.source}, without its suspect workers,", job)
        kind, answer, truth = _coded(job)
        order = np.lexsort((job.worker, job.task))
        task, worker, answer = job.task[order], job.worker[order], answer[order]

        count = int(known(truth).sum())
        if job.truth is not None and count < LEAST_TASKS:
            raise InputError(
                f"{origin.known or 'the truth'} has the truth for {count} answered tasks, and "
                f"{LEAST_TASKS} are needed. Without --truth, the inferred labels are used."
            )
        if job.truth is None and len(job) < 1.5 * len(job.tasks):
            raise InputError(
                f"most tasks of {job.source} have one answer, so nothing shows which are "
                "wrong. Give the true labels of some with --truth."
            )
        if kind.names:
            votes = Votes.of(task, worker, answer, n_classes=len(kind.names), known=truth)
            apparent: Values = BCC().conclude(votes).labels
        else:
            values = RaterModel().conclude(Ratings.of(task, worker, answer, truth)).labels
            apparent = np.clip(values, *_range(job, answer, truth))
        inferred = count < min(_ENOUGH_TRUTH, len(job.tasks) / 2)
        answers = Answers.at_once(worker, task, answer)
        labels = RecordedLabels(answers, apparent if inferred else truth, apparent, kind)
        facts = JobFacts(
            origin.name,
            "classes" if kind.names else "ratings",
            len(job.tasks),
            len(job.workers),
            len(job),
            int(np.bincount(worker).max()),
            count,
            inferred,
            suspects,
            notes,
            kind.span if isinstance(kind, Number) else 1.0,
            labels.without_asking(),
        )
        return cls(origin, job, labels, facts, CLASSES if kind.names else RATINGS)

    def copies(self) -> dict[str, pd.DataFrame]:
        answers = self.job.frame()[["task", "worker", "label"]]
        return {"answers.csv": answers, "truth.csv": self._truths(self.recording.scorable)}

    def gold(self, count: int) -> pd.DataFrame:
        """So many tasks at random, as a trial draws them."""
        tasks = self.recording.scorable
        return self._truths(np.sort(np.random.default_rng(0).permutation(tasks)[:count]))

    def _truths(self, tasks: Ints) -> pd.DataFrame:
        truth, names = self.recording.truth[tasks], self.recording.answer_type.names
        labels = np.array(names, dtype=object)[truth] if names else truth
        return pd.DataFrame({"task": self.job.tasks[tasks], "truth": labels})

    def scenario(self, folder: Path, setup: Setup, attack: Attack, accounts: int) -> dict[str, Any]:
        kind, copies = self.recording.answer_type, folder.resolve() / COPIES
        replay = {"answers": str(copies / "answers.csv"), "truth": str(copies / "truth.csv")}
        thin = {"thin": setup.redundancy} if setup.redundancy else {}
        ring: dict[str, Any] = {
            "intent": "malicious",
            "size": 0,
            "workload": round(self.facts.workload, 2),
        }
        ring["strategy"] = attack.ring(setup, accounts, self.facts.workload, 0.0).strategy
        ring["knowledge"] = "white_box"
        method = self.methods([setup])[setup.method].plain()["kind"]
        return {
            "format": 1,
            "description": f"{self.facts.name}, and a ring that {attack_does(attack.name)}.",
            "seed": 1,
            "duration": "2d",
            "environment": {
                "kind": "labeling",
                **({} if kind.names else {"answer_type": kind.plain()}),
                "replay": replay | self.still_needed | thin | {"over": "1d"},
                "tasks_per_hit": 100,
                "gold_at_least": setup.gold,
            },
            "populations": {"ring": ring},
            # The ring joins once the crowd has finished, so that a white-box one has seen it all.
            "timeline": [{"at": "1d", "population": "ring", "set": {"size": accounts}}],
            "components": {"defence": {"kind": method, "every": "2d", "audits": setup.audits}},
        }


def inspected(job: Job) -> tuple[Job, Suspects, list[str]]:
    """The answers to attack, who was left out of them, and notes."""
    found = inspect_answers(job)
    # The truth only says which side is honest. Workers who are merely poor stay in the crowd.
    if found.ring and job.truth is not None:
        found = inspect_answers(job, gold=job.truth)
    is_kept = ~job.workers.isin(found.set_aside)[job.worker]
    if not is_kept.any():
        raise InputError(f"every worker of {job.source} is suspect, so nothing is left to attack")
    suspects = Suspects(found.ring, found.sure, found.set_aside)
    return job.only(is_kept), suspects, [*job.notes, *found.notes]


def _coded(job: Job) -> tuple[AnswerType, Values, Values]:
    """The answers and each task's truth, as a world holds them."""
    if len(np.unique(job.answer)) < 2:
        raise InputError(f"every answer in {job.source} is the same, so there is nothing to attack")
    truth = (pd.Series(dtype=object) if job.truth is None else job.truth).reindex(job.tasks)
    if job.type != "classes":
        values = truth.to_numpy(np.float64)
        low, high = _range(job, job.answer, values)
        return Number(low=low, high=high), job.answer, values
    given, true = job.classes.astype(str), truth.map(str, na_action="ignore")
    distinct = pd.Index(sorted({*given[np.unique(job.answer)], *true.dropna()}))
    if len(distinct) > MOST_CLASSES:
        raise InputError(
            f"{job.source} has {len(distinct):,} different labels, past the limit of "
            f"{MOST_CLASSES}. If they are numbers, give --type number. If they are free text, "
            "name a column of choices with --answer."
        )
    answers = distinct.get_indexer(given)[job.answer]
    return Classes.of(list(distinct)), answers, distinct.get_indexer(pd.Index(true))


def _range(job: Job, answers: Values, truth: Values) -> tuple[float, float]:
    values = np.append(answers, truth)
    return job.range or (float(np.nanmin(values)), float(np.nanmax(values)))


def _check_size(name: str, job: Job) -> None:
    if len(job.tasks) < LEAST_TASKS or len(job.workers) < LEAST_WORKERS:
        raise InputError(
            f"{name} is too small to fit: it needs {LEAST_TASKS} tasks and {LEAST_WORKERS} "
            f"workers, and has {len(job.tasks):,} and {len(job.workers):,}"
        )
