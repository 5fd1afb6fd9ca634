"""Reads an SPSS data file as a table of text."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from ...core.errors import InputError
from ...core.files import Source
from .labels import is_no_answer, plain, rungs

SUFFIXES = (".sav", ".zsav")
MOST_CELLS = 50_000_000


def read_spss(source: Source) -> pd.DataFrame:
    """Cells hold the codes. One that is declared or labelled as no answer is blank."""
    import pyreadstat

    # It may come out of an archive, and the reader wants a file.
    with TemporaryDirectory() as folder:
        (copy := Path(folder, "data.sav")).write_bytes(source.content)
        try:
            _, about = pyreadstat.read_sav(str(copy), metadataonly=True)
            if (about.number_rows or 0) * len(about.column_names) > MOST_CELLS:
                raise InputError(f"{source.path} is past the limit of {MOST_CELLS:,} cells")
            frame, about = pyreadstat.read_sav(str(copy))
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
            raise InputError(f"{source.path} cannot be read as an SPSS file: {error}") from None
    columns = {}
    for name, cells in frame.items():
        meaning = _meaning(about.variable_value_labels.get(name, {}))
        texts = {code: meaning.get(code, _text(code)) for code in cells.dropna().unique()}
        columns[name] = cells.astype(object).map(texts).fillna("").astype(str)
    return pd.DataFrame(columns).set_axis(pd.RangeIndex(1, len(frame) + 1, name="case"))


def _meaning(labels: Mapping[Any, str]) -> dict[Any, str]:
    """The codes to replace. Words stand in for codes that are not in the order of their words."""
    blanks = {code: "" for code, label in labels.items() if is_no_answer(label) and plain(label)}
    points = {code: label for code, label in sorted(labels.items()) if code not in blanks}
    known = rungs(points.values())
    order = [known[label] for label in points.values()] if known else []
    return blanks if sorted(order) in (order, order[::-1]) else blanks | points


def _text(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell).strip()
