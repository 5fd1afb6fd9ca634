"""Workers who hand in a language model's answers."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy import special

from ...core.arrays import Floats, known
from ...core.errors import InputError
from ...core.job import Job
from .crowd import LatestAnswers, in_name_order
from .detector import Detector, Evidence
from .following import MODEL, following
from .surprise import FAINT, best_of, named, of_outliers, of_ratio

_WRONG = 0.15
"""A model is taken to be wrong if its label's share is this far below the largest."""


class Pasting(Detector, kind="pasting"):
    """Finds workers who hand in a language model's answers.

    Only the model's errors count: answers that a known label contradicts, or that the other workers
    clearly reject. Honest workers share some of those errors, and a paster shares most.
    """

    model: str = "model"
    """In a scenario, the tasks' trait that holds the model's answer. In an arena it is a trait of
    the contestants, and the model votes for the higher."""

    @property
    def trait(self) -> str:
        return self.model

    def applies(self, job: Job) -> bool:
        return job.models is not None

    def evidence(self, job: Job) -> Evidence:
        crowd, said = LatestAnswers.of(job), _said(job)
        # [model, worker]
        ratio, excess, shared, errors = np.stack(
            [_against(crowd, said[model].to_numpy(np.float64)) for model in said], axis=1
        )
        # Sharing more errors than most only ranks a worker, who may paste part of its work.
        by_model = np.fmax(of_ratio(ratio), np.minimum([*map(of_outliers, excess)], FAINT - 1e-9))
        closest, surprise = by_model.argmax(axis=0), best_of(by_model.max(axis=0), len(ratio))

        def reason(worker: int) -> str:
            model = closest[worker]
            return (
                f"pastes from a language model: matches {said.columns[model]} on "
                f"{shared[model, worker]:,.0f} of the {errors[model, worker]:,.0f} tasks that the "
                "model seems to get wrong"
            )

        notes = []
        if (covered := said.notna().any(axis=1).sum()) < crowd.n_tasks / 2:
            notes.append(f"The models answered only {covered:,} of the {crowd.n_tasks:,} tasks.")
        return Evidence(surprise, reason, dependent=np.flatnonzero(named(surprise)), notes=notes)


def _against(crowd: LatestAnswers, said: Floats) -> Floats:
    """For each worker: the log likelihood ratio, the standard score of the number of errors that
    it shares, that number, and the errors that it met."""
    line = crowd.label_of(said)[crowd.task]
    rows = np.arange(len(line))
    is_same, is_known = crowd.label == line, known(crowd.gold)[crowd.task]
    by_gold = line != crowd.label_of(crowd.gold)[crowd.task]
    # Pasters make the model's errors look right. At first, those who never leave it have no say.
    trust = np.sign(crowd.per_worker((line >= 0) & ~is_same))
    for _ in range(3):
        chance, deficit = crowd.expected(rows, trust)
        is_error = (line >= 0) & np.where(is_known, by_gold, deficit[line, rows] >= _WRONG)
        sided = (is_error & is_same) / crowd.own(chance)
        ratio = following(
            crowd.worker, crowd.n_workers, is_error.astype(np.float64), sided, MODEL
        ).evidence
        trust = special.expit(np.log(crowd.n_workers) - ratio)
    usual = chance[line, rows] * is_error
    shared, mean, variance, met = map(
        crowd.per_worker, (sided > 0, usual, usual - usual**2, is_error)
    )
    return np.array([ratio, (shared - mean) / np.sqrt(variance + 1), shared, met])


def _said(job: Job) -> pd.DataFrame:
    """Each model's answer to each of the job's tasks, coded as the job's answers are, or NaN."""
    assert job.models is not None
    said = job.models.frame() if job.sides is None else _votes(job.models, job)
    said = said[said["task"].isin(job.tasks)].drop_duplicates(["task", "worker"], keep="last")
    if said.empty:
        raise InputError(
            "the models answered none of the job's tasks, which have names such as "
            f"{job.tasks[0]!r}"
        )
    if job.type == "classes":
        if not said["label"].isin(job.classes).any():
            raise InputError(
                f"the models gave none of the job's labels: {said['label'].iloc[0]!r} is not "
                f"like {job.classes[0]!r}"
            )
        said = said.assign(label=job.classes.get_indexer(pd.Index(said["label"])))
    return said.pivot(index="task", columns="worker", values="label").reindex(job.tasks)


def _votes(models: Job, job: Job) -> pd.DataFrame:
    """The models' usual votes, under the job's names for its tasks."""
    theirs, battles = _battles(models), _battles(job)
    if theirs["worker"].is_unique:
        theirs = theirs.assign(worker="the model")
    keys = ["first", "second", *["prompt"] * ("prompt" in theirs and "prompt" in battles)]
    counts = theirs.groupby([*keys, "worker", "label"]).size().sort_values(kind="stable")
    usual = counts.reset_index().drop_duplicates([*keys, "worker"], keep="last")
    return usual.merge(battles[[*keys, "task"]].drop_duplicates(), on=keys)


def _battles(job: Job) -> pd.DataFrame:
    assert job.sides is not None
    left, right, contestants, prompts = job.sides
    names = contestants.astype(str)
    columns = {
        "task": job.tasks.take(job.task),
        "worker": job.workers.take(job.worker),
        "first": names.take(np.minimum(left, right)),
        "second": names.take(np.maximum(left, right)),
        "label": in_name_order(job),
    }
    return pd.DataFrame(columns | ({} if prompts is None else {"prompt": prompts.astype(str)}))
