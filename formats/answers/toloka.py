"""Toloka's assignments: a row a task, several to an assignment."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from .exports import Export, by_status, column, pick, starting

COLUMNS = {"task": "ASSIGNMENT:task_id", "worker": "ASSIGNMENT:worker_id"}


def matches(header: Sequence[str]) -> bool:
    return any(name.lower().startswith("output:") for name in header)


def read(path: Path, table: pd.DataFrame) -> Export:
    rows = pick(
        table,
        **COLUMNS,
        assignment="ASSIGNMENT:assignment_id",
        started="ASSIGNMENT:started",
        time="ASSIGNMENT:submitted",
    )
    inputs = starting(table, "INPUT:")
    if "task" not in rows and inputs.shape[1]:
        rows["task"] = [" | ".join(cells) for cells in inputs.itertuples(index=False)]
    left_out = by_status(table, "ASSIGNMENT:status")
    if (verdicts := column(table, "ACCEPT:verdict")) is not None:
        rejected = verdicts.str.lstrip("'").isin(["-", "\u2212"])
        if "assignment" in rows:  # The verdict stands on one row, and holds for them all.
            rejected |= rows["assignment"].isin(set(rows["assignment"][rejected]) - {""})
        left_out["of assignments rejected in ACCEPT:verdict"] = rejected
    fields = starting(table, "OUTPUT:")
    gold = {name: column(table, "GOLDEN:" + name.partition(":")[2]) for name in fields.columns}
    known = {name: cells for name, cells in gold.items() if cells is not None}
    return Export(rows, fields, list(fields.columns), "OUTPUT:", left_out, known)
