"""Potato's `annotated_instances`: a row for each user and instance, and a column for each option of
each schema. CSV and TSV name it `schema:::option`, and JSON nests it in `label_annotations`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ...core.errors import InputError
from .exports import Export, column
from .labels import ticked

COLUMNS = {"task": "instance_id", "worker": "user"}
_OPTION = re.compile(r"label_annotations\.(.+?)\.(.+)|(.+?):::(.+)")


def matches(header: Sequence[str]) -> bool:
    return "displayed_text" in header and any(
        _OPTION.fullmatch(name) or name == "span_annotations" for name in header
    )


def read(path: Path, table: pd.DataFrame) -> Export:
    schemas: dict[str, dict[str, pd.Series[str]]] = {}
    for title, cells in table.items():
        if (match := _OPTION.fullmatch(str(title))) and match[3] != "span_annotation":
            schemas.setdefault(match[1] or match[3], {})[match[2] or match[4]] = cells
    if not schemas:
        raise InputError(f"{path} holds only spans, which cannot be read")
    fields: dict[str, object] = {}
    for schema, options in schemas.items():
        if all(cells[cells != ""].nunique() <= 1 for cells in options.values()):
            names = pd.Index([re.sub(r"^scale_(?=\d+$)", "", name) for name in options])
            marks = pd.DataFrame(options).ne("").to_numpy()
            fields[schema] = [ticked(list(names[row])) if row.any() else "" for row in marks]
        else:  # A slider, a text box or a grid holds its answers in the cells.
            fields |= {f"{schema}:::{name}": cells.array for name, cells in options.items()}
    ids = {"task": column(table, "instance_id", "id"), "worker": column(table, "user", "user_id")}
    rows = pd.DataFrame(
        {name: one.array for name, one in ids.items() if one is not None}, table.index
    )
    ratings = [name for name, options in schemas.items() if min(options).startswith("scale_")]
    return Export(rows, pd.DataFrame(fields, table.index, dtype=str), list(fields), ratings=ratings)
