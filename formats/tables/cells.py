"""Grids: frames of text cells with numbered columns, before any row is taken for the header."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...core.errors import InputError

ROWS = 20_000_000
CELLS = 100_000_000
_CHUNK = 20_000  # Rows that are Python objects at one time.

Rows = Iterator[tuple[int, list[str]]]
"""The rows that are not blank, each with its line."""


def place(path: Path, rows: pd.Series[Any] | pd.DataFrame, bad: ArrayLike) -> str:
    """Where the first bad row is, as in `a.csv, line 3` or `a.json, record 3`."""
    return f"{path}, {rows.index.name or 'line'} {rows.index[int(np.argmax(bad))]}"


def check_size(path: Path, rows: int, columns: int = 1) -> None:
    if rows > ROWS:
        raise InputError(f"{path} is past the limit of {ROWS:,} rows")
    if rows * columns > CELLS:
        raise InputError(f"{path} is past the limit of {CELLS:,} cells")


def release_memory() -> None:
    """Arrow keeps the memory of text that is gone, where NumPy cannot use it."""
    import pyarrow as pa

    pa.default_memory_pool().release_unused()


def cell_text(value: object) -> str:
    """A list or a mapping becomes JSON."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float) and value.is_integer():
        # Past this a float has lost digits, which the exponent shows to a reader of ids.
        return str(int(value)) if abs(value) < 2**53 else f"{value:.16e}"
    if value is None or value is pd.NA or value != value:
        return ""
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False, default=str)
    text = str(value).strip()
    # JSON can spell half of a surrogate pair, which is no letter.
    return text if text.isascii() else normalize("NFC", text.encode(errors="replace").decode())


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """An index with a name is a column like any other."""
    names = [name for name in frame.index.names if name is not None and name not in frame]
    return frame.reset_index(names) if names else frame


def distinct(column: pd.Series[Any]) -> tuple[Any, list[Any]]:
    """Each cell's position among the column's values, or -1 if it is missing, and those values."""
    try:
        places, values = pd.factorize(column)
    except TypeError:  # Lists cannot be hashed.
        return np.arange(len(column)), column.tolist()
    return places, values.tolist()


def frame_text(frame: pd.DataFrame) -> pd.DataFrame:
    """A user's own frame as the table that a file of it would hold."""
    frame, columns = with_index(frame), []
    for _, column in frame.items():
        places, values = distinct(column)
        columns.append(pd.array([*map(cell_text, values), ""], dtype=str).take(places))
    table = pd.DataFrame(dict(enumerate(columns)), pd.RangeIndex(len(frame), name="row"))
    return without_blank_rows(table.set_axis(list(map(cell_text, frame.columns)), axis=1))


def grid_of(path: Path, rows: Rows) -> pd.DataFrame:
    parts, count, width = [], 0, 0
    while chunk := list(islice(rows, _CHUNK)):
        lines, records = zip(*chunk, strict=True)
        count, width = count + len(chunk), max(width, *map(len, records))
        check_size(path, count, width)
        columns = dict(enumerate(zip_longest(*records, fillvalue="")))
        parts.append(pd.DataFrame(columns, index=list(lines), dtype=str))
    return pd.concat(parts).fillna("") if parts else pd.DataFrame(index=pd.Index([], dtype=int))


def without_blank_rows(frame: pd.DataFrame) -> pd.DataFrame:
    blank = np.ones(len(frame), dtype=bool)
    for _, column in frame.items():
        blank &= (column == "").to_numpy()
        if not blank.any():
            return frame
    return frame[~blank]
