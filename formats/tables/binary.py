"""Workbooks and Parquet."""

from __future__ import annotations

import io
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from ...core import limits
from ...core.errors import InputError
from ...core.files import Source
from .cells import Rows, cell_text, check_size, grid_of, text_rows, without_blank_rows
from .records import flat_table


@dataclass(frozen=True)
class Sheet:
    path: Path
    cells: list[tuple[int, list[str]]] = field(repr=False)

    def rows(self) -> Rows:
        return iter(self.cells)

    def grid(self, after: int) -> pd.DataFrame:
        return grid_of(self.path, (row for row in self.cells if row[0] > after))


def read_sheets(source: Source) -> dict[str, Sheet]:
    import openpyxl

    content = io.BytesIO(source.content)
    try:
        unpacked = sum(entry.file_size for entry in zipfile.ZipFile(content).infolist())
        if unpacked > limits.TABLE_BYTES:
            raise ValueError(f"it unpacks past the limit of {limits.TABLE_BYTES / 1e6:,.0f} MB")
        workbook = openpyxl.load_workbook(content, read_only=True, data_only=True)
        sheets = {}
        for sheet in workbook.worksheets:
            sheet.reset_dimensions()  # Some programs misstate them.
            rows = text_rows(sheet.iter_rows(values_only=True))
            sheets[sheet.title] = Sheet(source.path, list(rows))
    except Exception as error:
        raise InputError(f"{source.path} cannot be read as a workbook: {error}") from None
    return sheets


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
