"""Writes tables that people will open in a spreadsheet."""

from __future__ import annotations

import re

import pandas as pd

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def as_text(value: object) -> object:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe.

    So does text that already looks guarded, so that `from_text` gives back exactly what went in.
    """
    if not isinstance(value, str) or _NUMBER.fullmatch(bare := value.lstrip("'")):
        return value
    is_formula = bare.lstrip().startswith(("=", "+", "-", "@")) or bare.startswith(("\t", "\r"))
    return f"'{value}" if is_formula else value


def from_text(cell: str) -> str:
    """Undo `as_text`, for a table that crowdproof may have written."""
    return cell[1:] if cell and as_text(cell[1:]) == cell else cell


def to_csv(frame: pd.DataFrame) -> str:
    """The frame without its index, with users' text kept as text."""
    safe = frame.copy()
    for place, dtype in enumerate(frame.dtypes):
        column = frame.iloc[:, place]
        if isinstance(dtype, pd.StringDtype) and column.str.match("[A-Za-z0-9]").all():
            continue  # The usual case, seen without a Python call for each cell.
        if dtype.kind not in "biufmM":
            safe.isetitem(place, column.astype(object).map(as_text).array)
    safe.columns = pd.Index([as_text(name) for name in frame.columns])
    return safe.to_csv(index=False, lineterminator="\n")
