"""The one reader of users' tables: CSV and its relatives, xlsx and Parquet.

Every cell comes back as text without surrounding space, so `007`, `NA` and `None` stay as they
are and a blank is `""`. A frame's index holds the line or row on which each record starts.
"""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core import limits
from ..core.errors import InputError
from ..core.files import read_bytes, read_text

HeaderTest = Callable[[Sequence[str]], bool]
Rows = Iterator[tuple[int, list[str]]]

_DELIMITERS = ",;\t|"
_TITLE_ROWS = 50


def column_key(name: str) -> str:
    """A column's name without letter case, spaces or punctuation: `Task ID` is `taskid`."""
    return re.sub(r"[\W_]+", "", name.casefold())


def read_table(path: Path, is_header: HeaderTest, expected: str) -> pd.DataFrame:
    """The table under the first row that passes `is_header`. `expected` describes that row."""
    suffix = path.suffix.lower()
    if suffix in (".parquet", ".pq"):
        frame = _read_parquet(path)
        if is_header(list(frame.columns)):
            return frame
        raise _no_header(path, expected, [list(frame.columns)])
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: {suffix} files cannot be read. Save it as .xlsx or .csv.")
    is_workbook = suffix in (".xlsx", ".xlsm")
    readings = _sheets(path) if is_workbook else _delimited(path)
    found: dict[str, tuple[list[str], Rows]] = {}
    passed_over: list[list[str]] = []
    for name, rows in readings.items():
        try:
            for _, cells in islice(rows, _TITLE_ROWS):
                if is_header(cells):
                    found[name] = cells, rows
                    break
                passed_over.append(cells)
        except InputError:
            continue  # Quotes make no sense under the wrong delimiter.
    if not found:
        raise _no_header(path, expected, passed_over)
    if is_workbook and len(found) > 1:
        raise InputError(
            f"{path}: the sheets {' and '.join(map(repr, found))} each have {expected}. "
            "Save the one you mean as a file of its own."
        )
    header, rows = max(found.values(), key=lambda candidate: len(candidate[0]))
    return _frame(path, header, rows)


def read_columns(
    path: Path,
    required: Mapping[str, Sequence[str]],
    optional: Mapping[str, Sequence[str]] | None = None,
) -> pd.DataFrame:
    """The wanted columns of a table. Each is given with the other names that it goes by."""
    table = read_table(path, has_columns(required), describe_columns(required))
    return pick_columns(path, table, {**required, **(optional or {})})


def has_columns(wanted: Mapping[str, Sequence[str]]) -> HeaderTest:
    spellings = [set(map(column_key, (name, *others))) for name, others in wanted.items()]
    return lambda cells: all(names & set(map(column_key, cells)) for names in spellings)


def describe_columns(wanted: Mapping[str, Sequence[str]]) -> str:
    names = (
        f"{name} (or {', '.join(others)})" if others else name for name, others in wanted.items()
    )
    return f"the columns {', '.join(names)}"


def pick_columns(
    path: Path, table: pd.DataFrame, wanted: Mapping[str, Sequence[str]]
) -> pd.DataFrame:
    """Those of the wanted columns that `table` has. A column's own name beats its other names."""
    keys = [column_key(title) for title in table.columns]
    picked = {}
    for name, others in wanted.items():
        spellings = {column_key(name)} if column_key(name) in keys else set(map(column_key, others))
        places = [place for place, key in enumerate(keys) if key in spellings]
        if len(places) > 1:
            titles = " and ".join(repr(table.columns[place]) for place in places)
            raise InputError(
                f"{path}: the columns {titles} could each be the {name}. "
                f"Keep the name '{name}' for the one you mean."
            )
        if places:
            picked[name] = table.iloc[:, places[0]]
    return pd.DataFrame(picked)


def place(path: Path, rows: "pd.Series[Any] | pd.DataFrame", bad: ArrayLike) -> str:
    """Where the first bad row is, as in `a.csv, line 3` or `a.json, record 3`."""
    return f"{path}, {rows.index.name or 'line'} {rows.index[int(np.argmax(bad))]}"


def _no_header(path: Path, expected: str, rows: list[list[str]]) -> InputError:
    if not rows:
        return InputError(f"{path} is empty. It needs {expected}.")
    widest: list[str] = max(rows, key=len)
    likeliest = ", ".join(widest)[:300]
    return InputError(f"{path} has no header with {expected}. It has: {likeliest}")


def _frame(path: Path, header: list[str], rows: Rows) -> pd.DataFrame:
    width = len(header)
    lines, records = [], []
    for line, cells in rows:
        if len(cells) != width:
            if any(cells[width:]):
                raise InputError(
                    f"{path}, line {line}: {len(cells)} values under {width} columns. "
                    "Put quotes around a value that holds the separator."
                )
            cells = cells[:width] + [""] * (width - len(cells))
        if cells != header:  # Files joined end to end repeat their header.
            lines.append(line)
            records.append(cells)
    return pd.DataFrame(records, index=lines, columns=header, dtype=str)


def _delimited(path: Path) -> dict[str, Rows]:
    text = normalize("NFC", read_text(path))
    csv.field_size_limit(max(csv.field_size_limit(), limits.TABLE_BYTES))
    return {delimiter: _split(path, text, delimiter) for delimiter in _DELIMITERS}


def _split(path: Path, text: str, delimiter: str) -> Rows:
    ran_out = False

    def lines() -> Iterator[str]:
        nonlocal ran_out
        yield from (match[0] for match in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))
        ran_out = True

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True)
    line = 1
    for record in reader:
        if ran_out:  # Only an open quote makes the reader look past the last line.
            raise InputError(f"{path}, line {line}: a quote opens here and never closes")
        if any(cells := [cell.strip() for cell in record]):
            yield line, cells
        line = reader.line_num + 1


def _sheets(path: Path) -> dict[str, Rows]:
    import openpyxl

    content = io.BytesIO(read_bytes(path))
    try:
        unpacked = sum(entry.file_size for entry in zipfile.ZipFile(content).infolist())
        if unpacked > limits.TABLE_BYTES:
            raise ValueError(f"it unpacks past the limit of {limits.TABLE_BYTES / 1e6:,.0f} MB")
        workbook = openpyxl.load_workbook(content, read_only=True, data_only=True)
        sheets = {}
        for sheet in workbook.worksheets:
            sheet.reset_dimensions()  # Some programs misstate them.
            sheets[sheet.title] = _sheet_rows(list(sheet.iter_rows(values_only=True)))
    except Exception as error:
        raise InputError(f"{path} cannot be read as a workbook: {error}") from None
    return sheets


def _sheet_rows(values: Iterable[Sequence[object]]) -> Rows:
    for line, row in enumerate(values, start=1):
        if any(cells := [_cell_text(value) for value in row]):
            yield line, cells


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None or value != value else normalize("NFC", str(value).strip())


def _read_parquet(path: Path) -> pd.DataFrame:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(read_bytes(path)))
        if file.metadata.num_rows > limits.BATCH_ANSWERS:
            raise InputError(f"{path} is past the limit of {limits.BATCH_ANSWERS:,} rows")
        table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} cannot be read as Parquet: {error}") from None
    frame = pd.DataFrame(
        {
            name: pd.array([_cell_text(value) for value in column.to_pylist()], dtype=str)
            for name, column in zip(table.column_names, table.columns, strict=True)
        }
    )
    frame.index += 1
    return frame.loc[(frame != "").any(axis=1)]
