"""Workers who hand in a language model's answers."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy import special

from ...core.arrays import Bools, Floats, sums
from ...core.errors import InputError
from ...core.job import Job
from .detector import Detector, Evidence
from .pairs import as_models
from .table import AnswerTable, places, table_of

_LEAST_SHARE = 0.4
"""The least share of a worker's answers that must seem pasted, for it to be flagged."""

_LEAST_Z = 3.5
_IMAGINED = 4.0


class Pasting(Detector, kind="pasting"):
    """Finds workers who hand in a language model's answers.

    A worker's agreement with a model, less that of the others on the same tasks, gives the
    share of its answers that it pasted. A good worker agrees with a good model too, so one is
    flagged only if it also follows the model where most of the others do not.
    """

    def applies(self, job: Job) -> bool:
        return job.models is not None

    def evidence(self, job: Job, aside: Bools) -> Evidence:
        table = table_of(job)
        assert job.models is not None
        models = job.models.frame() if job.sides is None else as_models(job.models, job)
        models = models.dropna(subset="label").drop_duplicates(["task", "worker"], keep="last")
        if not (is_shared := places(table.tasks, models["task"]) >= 0).any():
            raise InputError(
                "the models answered none of the job's tasks, which have names such as "
                f"{table.tasks[0]!r}"
            )
        models = models[is_shared]
        if table.values is None and (places(table.labels, models["label"]) < 0).all():
            raise InputError(
                f"the models gave none of the job's labels: {models['label'].iloc[0]!r} is not "
                f"like {table.labels[0]!r}"
            )
        best, flagged = np.zeros(len(table.workers)), np.zeros(len(table.workers))
        reasons = {}
        for model, answers in models.groupby("worker", sort=True):
            share, is_clear, own, usual = _against(table, _likeness(table, answers))
            best = np.maximum(best, share)
            for one in np.flatnonzero(is_clear & (share > flagged)):
                flagged[one] = share[one]
                reasons[int(one)] = (
                    f"pastes from a language model: matches {model} on {own[one]:.0%} of its "
                    f"tasks, where the others match it on {usual[one]:.0%}"
                )
        notes = []
        if (covered := models["task"].nunique()) < len(table.tasks) / 2:
            notes.append(f"The models answered only {covered:,} of the {len(table.tasks):,} tasks.")
        faint = 0.6 * np.minimum(best / _LEAST_SHARE, 1) ** 0.5
        suspicion = np.where(flagged > 0, 0.6 + 0.4 * np.minimum(best, 1), faint)
        return Evidence(suspicion, reasons, notes, dependent=list(reasons))


def _likeness(table: AnswerTable, answers: pd.DataFrame) -> Floats:
    """For each answer, from 0 to 1, how like this model's it is. NaN where the model gave none."""
    theirs, tasks = np.full(len(table.tasks), np.nan), places(table.tasks, answers["task"])
    if table.values is None:
        theirs[tasks] = places(table.labels, answers["label"])
        return np.asarray(1 - np.minimum(np.abs(table.given - theirs[table.votes.task]), 1))
    theirs[tasks] = answers["label"]
    distance = (table.values - theirs[table.votes.task]) / (table.values.std() or 1)
    return np.asarray(np.exp(-((4 * distance) ** 2)))


def _against(table: AnswerTable, likeness: Floats) -> tuple[Floats, Bools, Floats, Floats]:
    """For each worker: the share pasted, whether that is clear, and its own and the others'
    agreement with the model."""
    votes = table.votes
    asked = ~np.isnan(likeness)
    likeness = np.nan_to_num(likeness)
    others = np.bincount(votes.task)[votes.task] - 1
    usual = np.bincount(votes.task, likeness)[votes.task] - likeness
    usual = (usual + 0.5 * likeness[asked].mean()) / (others + 0.5)

    def total(values: Floats) -> Floats:
        return sums(votes.worker, values * asked)

    excess, count = total(likeness - usual), total(np.ones(len(usual)))
    share = excess / (total(1 - usual) + _IMAGINED)
    # Both the worker's answer and the others' mean vary.
    variance = usual * (1 - usual) * (1 + 1 / np.maximum(others, 1))
    is_clear = (share >= _LEAST_SHARE) & (excess > _LEAST_Z * np.sqrt(total(variance) + 1))
    unpopular = usual < 0.5
    followed = total((likeness - usual) * unpopular) / (total((1 - usual) * unpopular) + 1)
    own, theirs = (total(one) / np.maximum(count, 1) for one in (likeness, usual))
    return special.log_expit(20 * -share) / -20, is_clear & (followed >= _LEAST_SHARE), own, theirs
