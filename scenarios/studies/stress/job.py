"""A requester's real job: its answers, and the labels that they are scored against."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from ....analysis.advice.results import JobFacts, Setup, Suspects
from ....core.answer_types import AnswerType, Classes, Number
from ....core.arrays import Values, known
from ....core.errors import InputError
from ....core.kinds import ByName, Kind
from ....core.run_folder import write_atomically
from ....formats.spreadsheet import to_csv
from ....inference.inspection import inspect_answers
from ....inference.ratings import RaterModel, Ratings
from ....inference.truth import BCC, Votes
from .attacks import CLASSES, LARGE_JOB, RATINGS, STAND_IN, Attack, Repertoire
from .source import Source
from .trial import Labels, Recording

MOST_CLASSES = 100
LEAST_TASKS = 10
LEAST_WORKERS = 2
COPIES = "job"
"""The folder for the answers as they were attacked."""

_ENOUGH_TRUTH = 100


@dataclass(frozen=True)
class RealJob(ABC):
    source: Source
    answers: pd.DataFrame
    """As they were read, without those of the workers who were set aside."""
    recording: Recording
    facts: JobFacts
    repertoire: Repertoire

    family: ClassVar[dict[str, str]] = {
        "classes": "method",
        "ratings": "rating method",
        "votes": "ranking method",
    }

    def methods(self, setups: Sequence[Setup]) -> dict[str, Kind]:
        kinds = ByName(self.family[self.facts.form])
        return {setup.method: kinds.read(setup.method) for setup in setups}

    def write_copies(self, folder: Path) -> None:
        (folder / COPIES).mkdir(exist_ok=True)
        for name, table in self.copies().items():
            write_atomically(folder / COPIES / name, to_csv(table))

    @abstractmethod
    def copies(self) -> dict[str, pd.DataFrame]:
        """The plain tables that a scenario replays, by file name."""

    @abstractmethod
    def scenario(self, folder: Path, setup: Setup, attack: Attack, accounts: int) -> dict[str, Any]:
        """What a trial does, as a scenario that replays the copies in `folder`."""


@dataclass(frozen=True)
class LabelJob(RealJob):
    """Classes or ratings."""

    recording: Labels
    tasks: "pd.Index[str]"
    workers: "pd.Index[str]"

    @classmethod
    def read(cls, source: Source) -> Self:
        read, given, form, about_file = source.contents
        _check_size(source.answers, read)
        answers, suspects, notes = inspected(read, form, given)
        _check_size(f"{source.answers}, without its suspect workers,", answers)

        task, tasks = pd.factorize(answers["task"], sort=True)
        worker, workers = pd.factorize(answers["worker"], sort=True)
        given = pd.Series(index=tasks, dtype=answers["label"].dtype) if given is None else given
        given = given.reindex(tasks)
        kind, answer, truth = _coded(source, answers["label"], given)
        order = np.lexsort((worker, task))
        task, worker, answer = task[order], worker[order], answer[order]

        count = int(known(truth).sum())
        if source.truth and count < LEAST_TASKS:
            raise InputError(
                f"{source.truth} has the truth for {count} answered tasks, and {LEAST_TASKS} are "
                "needed. Without --truth, the inferred labels are used."
            )
        if not source.truth and len(answers) < 1.5 * len(tasks):
            raise InputError(
                f"most tasks of {source.answers} have one answer, so nothing shows which are "
                "wrong. Give the true labels of some with --truth."
            )
        if kind.names:
            votes = Votes.of(task, worker, answer, n_classes=len(kind.names), known=truth)
            apparent: Values = BCC().conclude(votes).labels
        else:
            values = RaterModel().conclude(Ratings.of(task, worker, answer, truth)).values
            apparent = np.clip(values, *_range(source, answer, truth))
        inferred = count < min(_ENOUGH_TRUTH, len(tasks) / 2)
        labels = Labels(task, worker, answer, apparent if inferred else truth, apparent, kind)
        facts = JobFacts(
            source.answers.name,
            "classes" if kind.names else "ratings",
            len(tasks),
            len(workers),
            len(answers),
            int(np.bincount(worker).max()),
            count,
            inferred,
            suspects,
            [*about_file, *notes, *([STAND_IN] * (bool(kind.names) and len(answers) > LARGE_JOB))],
            kind.span if isinstance(kind, Number) else 1.0,
            labels.without_asking(),
        )
        return cls(
            source, answers, labels, facts, CLASSES if kind.names else RATINGS, tasks, workers
        )

    @property
    def scorable(self) -> int:
        return int(known(self.recording.truth).sum())

    def copies(self) -> dict[str, pd.DataFrame]:
        truth, names = self.recording.truth, self.recording.answer_type.names
        rows = known(truth)
        labels = np.array(names, dtype=object)[truth[rows]] if names else truth[rows]
        return {
            "answers.csv": self.answers[["task", "worker", "label"]],
            "truth.csv": pd.DataFrame({"task": self.tasks[rows], "truth": labels}),
        }

    def scenario(self, folder: Path, setup: Setup, attack: Attack, accounts: int) -> dict[str, Any]:
        kind, copies = self.recording.answer_type, folder.resolve() / COPIES
        replay = {"answers": str(copies / "answers.csv"), "truth": str(copies / "truth.csv")}
        thin = {"thin": setup.redundancy} if setup.redundancy else {}
        ring = {"intent": "malicious", "size": 0, "workload": round(self.facts.workload, 2)}
        method = self.methods([setup])[setup.method].kind_name
        return {
            "format": 1,
            "description": f"{self.facts.name}, and a ring that {attack.description}.",
            "seed": 1,
            "duration": "2d",
            "environment": {
                "kind": "labeling",
                **({} if kind.names else {"answer_type": kind.plain()}),
                "replay": replay | thin | {"over": "1d"},
                "tasks_per_hit": 100,
                "gold_at_least": setup.gold,
            },
            "populations": {"ring": ring | attack.ring(setup, self.facts.answers)},
            # The ring joins once the crowd has finished, so that a white-box one has seen it all.
            "timeline": [{"at": "1d", "population": "ring", "set": {"size": accounts}}],
            "components": {"defence": {"kind": method, "every": "2d", "audits": setup.audits}},
        }


def inspected(
    answers: pd.DataFrame, kind: str, truth: "pd.Series[Any] | None"
) -> tuple[pd.DataFrame, Suspects, list[str]]:
    """The answers to attack, who was left out of them, and notes."""
    found = inspect_answers(answers, type=kind)
    # The truth only says which side is honest. Workers who are merely poor stay in the crowd.
    if found.ring and truth is not None:
        found = inspect_answers(answers, type=kind, gold=truth)
    suspects = Suspects(found.ring, found.sure, found.set_aside)
    return answers[~answers["worker"].isin(found.set_aside)], suspects, found.notes


def _coded(
    source: Source, labels: "pd.Series[Any]", truth: "pd.Series[Any]"
) -> tuple[AnswerType, Values, Values]:
    distinct = pd.Index(sorted({*labels.unique(), *truth.dropna().unique()}))
    if labels.nunique() < 2:
        raise InputError(
            f"every answer in {source.answers} is the same, so there is nothing to attack"
        )
    if source.contents.type != "classes":
        answers, values = labels.to_numpy(np.float64), truth.to_numpy(np.float64)
        low, high = _range(source, answers, values)
        return Number(low=low, high=high), answers, values
    if len(distinct) > MOST_CLASSES:
        raise InputError(
            f"{source.answers} has {len(distinct):,} different labels, past the limit of "
            f"{MOST_CLASSES}. If they are numbers, give --type number. If they are free text, "
            "name a column of choices with --answer."
        )
    answers, values = (distinct.get_indexer(pd.Index(one)) for one in (labels, truth))
    return Classes.of(list(distinct)), answers, values


def _range(source: Source, answers: Values, truth: Values) -> tuple[float, float]:
    values = np.append(answers, truth)
    return source.reading.range or (float(np.nanmin(values)), float(np.nanmax(values)))


def _check_size(path: Path | str, answers: pd.DataFrame) -> None:
    tasks, workers = answers["task"].nunique(), answers["worker"].nunique()
    if tasks < LEAST_TASKS or workers < LEAST_WORKERS:
        raise InputError(
            f"{path} is too small to fit: it needs {LEAST_TASKS} tasks and {LEAST_WORKERS} "
            f"workers, and has {tasks:,} and {workers:,}"
        )
