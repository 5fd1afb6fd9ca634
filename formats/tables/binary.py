"""Workbooks and Parquet."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ...core import limits
from ...core.errors import InputError
from ...core.files import Source
from .cells import Rows, cell_text, check_size, frame_text, without_blank_rows
from .records import flat_table

SHEET_CELLS = 50_000_000
# A cell with content. One that only has a format closes at once, with a slash.
_CELL = re.compile(rb' r="([A-Z]+)(\d+)"[^>/]*>')
_FAR_COLUMN = re.compile(rb' r="([A-Z]{2,3})\d+"[^>/]*>')


@dataclass(frozen=True)
class Worksheet:
    cells: pd.DataFrame = field(repr=False)

    def rows(self) -> Rows:
        return (
            (int(self.cells.index[n]), self.cells.iloc[n].tolist()) for n in range(len(self.cells))
        )

    def grid(self, after: int) -> pd.DataFrame:
        return self.cells[self.cells.index > after]


def read_sheets(source: Source) -> dict[str, Worksheet]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _check_workbook(source)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(source.content))
        sheets = {name: workbook.get_sheet_by_name(name) for name in workbook.sheet_names}
        return {name: _sheet(one.to_python(), one.start) for name, one in sheets.items()}
    except (CalamineError, zipfile.BadZipFile, zlib.error, OSError, RuntimeError) as error:
        raise InputError(f"{source.path} cannot be read as a workbook: {error}") from None


def _sheet(rows: list[list[Any]], start: tuple[int, int] | None) -> Worksheet:
    grid = frame_text(pd.DataFrame(np.array(rows, dtype=object, ndmin=2), dtype=object))
    lines = grid.index.rename(None) + (start[0] if start else 0) + 1
    return Worksheet(grid.set_axis(range(grid.shape[1]), axis=1).set_axis(lines))


def _check_workbook(source: Source) -> None:
    """calamine makes room for every cell up to the last, and ends the process if it cannot."""
    archive = zipfile.ZipFile(io.BytesIO(source.content))
    if sum(entry.file_size for entry in archive.infolist()) > limits.TABLE_BYTES:
        raise InputError(
            f"{source.path} unpacks past the limit of {limits.TABLE_BYTES / 1e6:,.0f} MB"
        )
    for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
        xml = archive.read(name)
        column = max(set(_FAR_COLUMN.findall(xml)), key=lambda one: (len(one), one), default=b"Z")
        end = max(xml.rfind(b"c></"), xml.rfind(b"v>"), 0) + 1
        cells = _CELL.findall(xml[max(end - 200_000, 0) : end])
        rows = max((int(row) for _, row in cells), default=0)
        width = sum((letter - 64) * 26**n for n, letter in enumerate(reversed(column)))
        if rows * width > SHEET_CELLS:
            raise InputError(
                f"{source.path} has a sheet that reaches to {column.decode()}{rows}, past the "
                f"limit of {SHEET_CELLS:,} cells. Clear any stray cell far from the table."
            )


def read_parquet(source: Source) -> pd.DataFrame:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(source.content))
        check_size(source.path, file.metadata.num_rows, file.metadata.num_columns)
        table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{source.path} cannot be read as Parquet: {error}") from None
    parts = [
        flat_table(source.path, [{name: value} for value in column.to_pylist()])
        if pa.types.is_nested(column.type)
        else _as_text(column).to_frame(name)
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]
    frame = pd.concat(parts, axis=1) if parts else pd.DataFrame()
    frame.index += 1
    return without_blank_rows(frame)


def _as_text(column: Any) -> pd.Series[str]:
    if column.type == "null":
        column = column.cast("string")
    coded = column.combine_chunks().dictionary_encode()
    texts = pd.Series([*map(cell_text, coded.dictionary.to_pylist()), ""], dtype=str)
    places = coded.indices.cast("int64").fill_null(len(texts) - 1).to_numpy()
    return texts.take(places).reset_index(drop=True)
