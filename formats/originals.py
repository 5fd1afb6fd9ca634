"""Gives the ids and labels of a frame their own types back, after it was read as text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from ..core.job import Job
from .answers.values import plain
from .tables.cells import cell_text, distinct, with_index


def with_originals(job: Job, frame: pd.DataFrame, columns: Mapping[str, str]) -> Job:
    """`columns` names the column that held each of `task`, `worker` and `label`."""
    frame = with_index(frame)
    values = {cell_text(name): column for name, column in frame.items()}

    def restorer(what: str) -> _Originals:
        """In a wide table, the titles are ids and every cell is a label."""
        if (title := columns.get(what)) in values:
            return _Originals([values[title]])
        return _Originals(values.values() if what == "label" else [frame.columns.to_series()])

    task, label, sides = restorer("task"), restorer("label"), job.sides
    truth = job.truth
    if truth is not None:
        labels = label(pd.Index(truth)) if job.type == "classes" else truth.array
        truth = pd.Series(labels, task(truth.index), name=truth.name)
    if sides is not None:
        label = _Originals(values[columns[side]] for side in ("left", "right") if side in columns)
        sides = sides._replace(contestants=label(sides.contestants))
    models = job.models and replace(
        job.models, tasks=task(job.models.tasks), classes=label(job.models.classes)
    )
    return replace(
        job,
        tasks=task(job.tasks),
        workers=restorer("worker")(job.workers),
        classes=job.classes if sides else label(job.classes),
        sides=sides,
        truth=truth,
        models=job.models if sides else models,
    )


class _Originals:
    def __init__(self, columns: Iterable[pd.Series[Any]]) -> None:
        self._by_text: dict[str, Any] = {}
        for column in columns:
            for value in distinct(column)[1]:
                if not isinstance(value, list | dict | set):  # A label must be hashable.
                    self._by_text.setdefault(plain(cell_text(value)), value)

    def __call__(self, texts: pd.Index[Any]) -> pd.Index[Any]:
        values = [self._by_text.get(text, text) for text in texts.tolist()]
        originals: pd.Index[Any] = pd.Index(values, name=texts.name, tupleize_cols=False)
        return originals
