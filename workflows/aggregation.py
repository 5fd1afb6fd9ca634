"""`aggregate`: labels, ratings or a leaderboard from a requester's own answers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.job import Job, JobType
from ..core.kinds import ByName
from ..core.mistakes import validating
from ..formats.options import ReadOptions, takes_read_options
from ..formats.reading import KnownLabels, Table, read
from ..formats.spreadsheet import to_csv
from ..inference.aggregators import Aggregator
from ..inference.detectors.lockstep import without_lockstep
from ..inference.truth import DEFAULT_METHOD, PooledDawidSkene
from .saving import files_among, save_texts

Method: TypeAlias = Aggregator | str | Mapping[str, Any] | None

_METHODS = ByName("method")
_DEFAULTS: dict[JobType, str] = {
    "classes": DEFAULT_METHOD,
    "scale": "rater_model",
    "number": "rater_model",
    "pair": "robust_bradley_terry",
}


@dataclass(frozen=True)
class Aggregation:
    """What `aggregate` has inferred."""

    labels: pd.DataFrame
    """`task`, `label` and `confidence`. For votes between pairs, the columns are `item`, `score`,
    `rank`, `rank_low` and `rank_high`."""
    workers: pd.DataFrame
    """`worker`, `reliability` and `answers`, the least reliable first. Ratings add `bias`."""
    notes: list[str]
    """What was read, what was left out and what to doubt, in sentences."""
    scored: int = 0
    """How many tasks were answered, have a true label and are not gold."""
    accuracy: float | None = None
    """For classes, the share of those tasks that it got right."""
    rmse: float | None = None
    """For ratings, the root mean squared error on those tasks."""
    mae: float | None = None
    """For ratings, the mean absolute error on those tasks."""
    method: str = ""
    """The kind that was used."""
    _inputs: tuple[Path, ...] = ()

    def save(self, folder: str | PathLike[str], *, force: bool = False) -> None:
        """Write `labels.csv` and `workers.csv` into a folder."""
        tables = {"labels.csv": self.labels, "workers.csv": self.workers}
        texts = {name: to_csv(table.round(6)) for name, table in tables.items()}
        save_texts(Path(folder), texts, self._inputs, force=force)


@takes_read_options
def aggregate(
    answers: Table | Job,
    method: Method = None,
    *,
    gold: KnownLabels | None = None,
    truth: KnownLabels | None = None,
    history: Table | None = None,
    out: str | PathLike[str] | None = None,
    force: bool = False,
    **options: Any,
) -> Aggregation:
    """Infer a label for each task, or rank the contestants of votes between pairs.

    `method` is written as in a scenario, or is an estimator. It is told the labels in `gold`, and
    is scored on those in `truth`. `history` holds the workers' earlier answers, which inform trust
    and get no labels. With `out`, the result is saved in that folder. The other
    keywords are those of `ReadOptions`. If `type` is left out, it follows from the method.
    """
    chosen = _named(method)
    if chosen and options.get("type") is None and not isinstance(answers, Job):
        options["type"] = chosen.types[-1]
    reading = ReadOptions.of(**options)
    if chosen and reading.type:
        _check_fits(chosen, reading.type)
    job = read(answers, reading, gold=gold, truth=truth, history=history, gold_for_votes=False)
    if job.type == "pair" and job.past is not None:
        raise InputError(
            "--history has no effect on a leaderboard. To count earlier votes, join the files."
        )
    true = job.scorable()
    if true is not None and true.empty:
        name = next(iter(files_among(truth)), "the truth")
        raise InputError(f"every task of {name} is gold, so none is left to score")

    chosen = chosen or _default(job.type, method if isinstance(method, Mapping) else {})
    _check_fits(chosen, job.type)
    labels, workers = _without_history(job, *chosen.fit(job).tables())
    workers, doubts = without_lockstep(job, workers)
    result = Aggregation(
        _in_numeric_order(labels),
        workers,
        [*job.notes, *chosen.notes_, *doubts],
        method=chosen.kind_name,
        _inputs=files_among(answers, gold, truth, history),
        **({} if true is None else _scores(chosen.labels_.reindex(true.index), true, job.type)),
    )
    if out is not None:
        result.save(out, force=force)
    return result


def method_for(method: str, type: JobType) -> Aggregator:
    """The aggregator of this name, which must take answers of this type."""
    chosen: Aggregator = _METHODS.read(method)
    _check_fits(chosen, type)
    return chosen


def _named(method: Method) -> Aggregator | None:
    if method is None or (isinstance(method, Mapping) and "kind" not in method):
        return None
    with validating("method"):
        chosen: Aggregator = _METHODS.read(method)
    if not isinstance(chosen, Aggregator):
        raise InputError(f"{chosen.kind_name} is no method of aggregation")
    return chosen


def _default(type: JobType, settings: Mapping[str, Any]) -> Aggregator:
    with validating("method"):
        if type == "classes":  # Looking a name up imports every kind, which takes a while.
            return PooledDawidSkene.model_validate(dict(settings))
        chosen: Aggregator = _METHODS.read({"kind": _DEFAULTS[type], **settings})
    return chosen


def _check_fits(method: Aggregator, type: JobType) -> None:
    if type not in method.types:
        raise InputError(
            f"{method.kind_name} is no method for the type {type}. "
            f"Its default is {_DEFAULTS[type]}."
        )


def _without_history(
    job: Job, labels: pd.DataFrame, workers: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    if job.past is None:
        return labels, workers
    counts = np.bincount(job.worker[~job.past], minlength=len(job.workers))
    workers = workers.assign(answers=counts[job.workers.get_indexer(pd.Index(workers["worker"]))])
    kept = labels[job.current()[0]], workers[workers["answers"] > 0]
    return kept[0].reset_index(drop=True), kept[1].reset_index(drop=True)


def _scores(inferred: pd.Series[Any], true: pd.Series[Any], type: JobType) -> dict[str, Any]:
    if type == "classes":
        is_right = inferred.to_numpy(object) == true.to_numpy(object)
        return {"scored": len(true), "accuracy": float(is_right.mean())}
    errors = inferred.to_numpy(np.float64) - true.to_numpy(np.float64)
    rmse, mae = np.sqrt(np.mean(errors**2)), np.abs(errors).mean()
    return {"scored": len(true), "rmse": float(rmse), "mae": float(mae)}


def _in_numeric_order(labels: pd.DataFrame) -> pd.DataFrame:
    """Ids are in order as text, where 10 comes before 2."""
    if "task" not in labels or not labels["task"].astype(str).str.fullmatch("[0-9]+").all():
        return labels
    return labels.sort_values(
        "task", key=lambda tasks: tasks.astype(str).str.len(), kind="stable", ignore_index=True
    )
