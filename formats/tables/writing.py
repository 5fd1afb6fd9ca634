"""Writes a table in the format that its file's name promises."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from ...core.errors import InputError
from ..spreadsheet import as_text, to_csv

Writer = Callable[[pd.DataFrame], str | bytes]

_WRITERS: dict[str, Writer] = {
    ".csv": to_csv,
    ".tsv": lambda table: table.map(as_text).to_csv(sep="\t", index=False, lineterminator="\n"),
    ".json": lambda table: table.to_json(orient="records", force_ascii=False, indent=1) + "\n",
    ".jsonl": lambda table: table.to_json(orient="records", force_ascii=False, lines=True),
    ".parquet": lambda table: table.to_parquet(index=False),
}


def writer_for(path: Path) -> Writer:
    """A name with no suffix, or `.txt`, gets CSV."""
    suffix = path.suffix.lower()
    if suffix not in (*_WRITERS, "", ".txt"):
        raise InputError(f"{path} cannot be written. End its name in one of {', '.join(_WRITERS)}.")
    return _WRITERS.get(suffix, to_csv)
