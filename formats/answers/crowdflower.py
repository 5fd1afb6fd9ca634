"""The full report of CrowdFlower, later Figure Eight and Appen: a row a judgment."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ..tables import column_key
from .exports import Export, column, pick, varying

_OWN = re.compile(r"_.*|orig_.*|.*_gold(_reason)?|worker.?id", re.IGNORECASE)


def matches(header: Sequence[str]) -> bool:
    return "_unit_id" in map(str.lower, header) and "workerid" in map(column_key, header)


def read(path: Path, table: pd.DataFrame) -> Export:
    rows = pick(
        table, task="_unit_id", worker="_worker_id", started="_started_at", time="_created_at"
    )
    if "time" in rows and "started" in rows:  # The judgments of one page share their times.
        rows["assignment"] = rows["worker"] + " " + rows["started"] + " " + rows["time"]
    fields = table.loc[:, [not _OWN.fullmatch(name) for name in table.columns]]
    columns = {name: column(table, f"{name}_gold") for name in fields.columns}
    # Several known answers, one a line, mean that any of them passes.
    gold = {
        name: known.mask(known.str.contains("\n"), "")
        for name, known in columns.items()
        if known is not None
    }
    differing = varying(fields, rows["task"])
    tainted = column(table, "_tainted")
    return Export(
        rows,
        fields,
        [name for name in fields.columns if name in differing or name in gold],
        left_out={} if tainted is None else {"marked as tainted": tainted.str.lower() == "true"},
        gold=gold,
        month_first=True,
        separator="\n",
    )
