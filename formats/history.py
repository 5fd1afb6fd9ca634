"""Puts earlier answers in front of a job's own."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.job import Job
from .frames import job_of


def with_history(job: Job, history: Job) -> Job:
    """Workers are matched by name. Tasks never are, because each batch may number its own from 1:
    an earlier task with the name of a present one is called `NAME (earlier)`."""
    now, before = job.frame(prompts=True), history.frame(prompts=True)
    if not history.workers.isin(job.workers).any():
        raise InputError(
            f"{history.source} has no worker in common with the answers: "
            f"it has {history.workers[0]!r} where they have {job.workers[0]!r}"
        )
    if job.type == "classes" and not history.classes.isin(job.classes).any():
        raise InputError(
            f"{history.source} has no label in common with the answers: "
            f"it has {history.classes[0]!r} where they have {job.classes[0]!r}"
        )
    notes = [*job.notes, *history.notes]
    if (copied := _copies(before, now)).any():
        notes.append(f"Left out {copied.sum():,} answers that {history.source} only repeats.")
        before = before[~copied]
    if before.empty:
        raise InputError(f"{history.source} holds no answers but those of {job.source}")
    if "task" in now and "task" in before:
        tasks = before["task"]
        before = before.assign(task=tasks.mask(tasks.isin(now["task"]), tasks + " (earlier)"))
    elif "task" in now or "task" in before:
        now, before = (frame.drop(columns="task", errors="ignore") for frame in (now, before))
    if ("time" in now) != ("time" in before):
        notes.append("Times were left out: only one of the answers and the history has them.")
        now, before = (frame.drop(columns="time", errors="ignore") for frame in (now, before))
    both = job_of(pd.concat([before, now], ignore_index=True), job.type, source=job.source)
    assert job.lines is not None
    return replace(
        both,
        past=np.arange(len(both)) < len(before),
        lines=pd.Index(np.append(np.zeros(len(before), int), job.lines), name=job.lines.name),
        clock=job.clock,
        notes=notes,
    )


def _copies(before: pd.DataFrame, now: pd.DataFrame) -> pd.Series[bool]:
    """An export that only grows repeats the answers of the last one. If any answer differs, the
    files merely number their tasks alike."""
    same = [name for name in ("task", "worker", "left", "right") if name in now and name in before]
    answer = "label" if "label" in now else "winner"
    if "time" in now and "time" in before:
        same.append("time")
    if "task" not in same and "time" not in same:
        return pd.Series(False, before.index)
    given = before[same].merge(now.drop_duplicates(same), how="left")[answer].set_axis(before.index)
    return given.notna() & bool((given == before[answer])[given.notna()].all())
