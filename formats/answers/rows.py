"""From an export's rows to a row an answer."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ...core.arrays import Bools, Ints
from ..tables import check_size
from .exports import Export
from .questions import short_name
from .values import plain_cells


def counted(export: Export) -> tuple[Bools, dict[str, int]]:
    """The rows that the platform counts, and how many it does not for each reason."""
    kept, counts = np.ones(len(export.rows), dtype=bool), {}
    for why, rows in export.left_out.items():
        counts[why] = int((kept & rows.to_numpy()).sum())
        kept &= ~rows.to_numpy()
    return kept, counts


def one_a_row(
    path: Path, export: Export, fields: pd.DataFrame, kept: Bools
) -> tuple[pd.DataFrame, Ints]:
    """`task`, `worker` and `label` for each cell, row by row; and the row that each is from."""
    ids, rows = subset(export.rows[["task", "worker"]], np.arange(len(kept)), kept)
    fields = fields if kept.all() else fields[kept]
    if fields.shape[1] == 1:
        return ids.assign(label=fields.iloc[:, 0].array), rows
    check_size(path, fields.size)
    tasks = plain_cells(ids["task"])
    unnamed = tasks == ""
    parts = [
        ids.assign(
            task=(tasks + ":" + short_name(export, name)).mask(unnamed, "").array,
            label=fields[name].array,
        )
        for name in fields.columns
    ]
    order = np.arange(fields.size).reshape(len(parts), -1).T.ravel()
    return pd.concat(parts).iloc[order], rows.repeat(len(parts))


def subset(table: pd.DataFrame, rows: Ints, kept: Bools) -> tuple[pd.DataFrame, Ints]:
    return (table, rows) if kept.all() else (table[kept].copy(), rows[kept])


def joined(parts: Sequence[pd.Series[str]]) -> pd.Series[str]:
    """The name of a task that several columns make up, as in `7:fluency`."""
    names = plain_cells(parts[0])
    for part in parts[1:]:
        names = (names + ":" + plain_cells(part).set_axis(names.index)).mask(names == "", "")
    return names
