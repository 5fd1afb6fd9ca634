"""Writes tables that people will open in a spreadsheet."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from ..core.errors import InputError

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def as_text(value: object) -> object:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    if not isinstance(value, str) or _NUMBER.fullmatch(value):
        return value
    is_formula = value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r"))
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


def check_outputs(
    outputs: Iterable[Path | None], inputs: Iterable[Path | None], *, force: bool
) -> None:
    """For a command that reads some files and writes tables as text."""
    read = [path.resolve() for path in filter(None, inputs)]
    taken = []
    for path in filter(None, outputs):
        if path.resolve() in read:
            raise InputError(f"{path} is an input, and would be lost. Name another output.")
        if path.resolve() in taken:
            raise InputError(f"{path} is named twice. Give each output a file of its own.")
        if path.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".pq"):
            raise InputError(f"the output is CSV, so name it {path.with_suffix('.csv')}")
        check_writable(path, force=force)
        taken.append(path.resolve())


def check_writable(path: Path, *, force: bool) -> None:
    """Refuse, before any work is done, an output that would be lost or would lose something."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if path.exists() and not force:
        raise InputError(f"{path} exists. Choose another name, or use --force.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {path.parent}: {error.strerror}") from None
