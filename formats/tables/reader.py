"""Finds the table in a file of any format."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from statistics import median_low
from typing import Any
from unicodedata import normalize

import pandas as pd

from ...core.errors import InputError
from ...core.files import Source, open_source
from . import records
from .binary import Worksheet, read_parquet, read_sheets
from .cells import frame_text
from .delimited import DELIMITERS, Delimited
from .joined import Synonyms, under_header
from .names import HeaderTest, describe_columns, has_columns, pick_columns

_TITLE_ROWS = 50
_ENCODING = (
    "Name its encoding, as in --encoding cp1251 (in a scenario, replay.encoding), or save it as "
    "UTF-8. If it is UTF-8, a character on that line is damaged."
)


class NoHeaderError(InputError):
    """No row of the file is the header that was looked for."""

    columns: Sequence[str] = ()
    """The row that is likeliest to be its header."""


class TableFile:
    """A file that has been read once, and can be searched for one header after another."""

    def __init__(
        self,
        table: Path | Source | pd.DataFrame,
        name: str = "the frame",
        encoding: str | None = None,
        *,
        has_option: bool = False,
    ) -> None:
        """`name` stands for a frame's path in messages. `has_option` is whether the user has a way
        to give the `encoding`."""
        self.notes: list[str] = []
        """How it was read, where that is not as expected."""
        self._readings: Mapping[str, Delimited | Worksheet] = {}
        self._frame: pd.DataFrame | None = None
        self._documents: dict[int, Any] = {}
        if isinstance(table, pd.DataFrame):
            self.path, self._frame = Path(name), frame_text(table)
        else:
            self._load(
                open_source(table), encoding, _ENCODING if has_option else "Save it as UTF-8."
            )

    def _load(self, source: Source, encoding: str | None, remedy: str) -> None:
        self.path = source.path
        self._is_workbook = source.suffix in (".xlsx", ".xlsm")
        if source.suffix in (".xls", ".ods", ".numbers"):
            raise InputError(
                f"{self.path}: {source.suffix} files cannot be read. Save it as .xlsx or .csv."
            )
        if source.suffix in (".parquet", ".pq"):
            self._frame = read_parquet(source)
        elif self._is_workbook:
            self._readings = read_sheets(source)
        else:
            # Each of several files joined end to end may bring a byte order mark.
            text = source.text(self.notes, encoding, remedy).replace("\ufeff", "")
            if source.suffix in records.SUFFIXES or records.START.match(text):
                self._documents = records.parse_documents(self.path, text)
                if records.is_plain_list(self._documents):  # It has one reading, made once.
                    self._frame = self._named_table(lambda cells: True, "records")
                    self._documents = {}
            else:
                utf8 = normalize("NFC", text).encode()
                self._readings = {mark: Delimited(self.path, utf8, mark) for mark in DELIMITERS}

    def table(
        self,
        is_header: HeaderTest,
        expected: str,
        *,
        is_later_header: HeaderTest | None = None,
        synonyms: Synonyms = (),
    ) -> pd.DataFrame:
        """The table under the first row that passes `is_header`. `expected` describes that row.
        The other arguments are those of `under_header`."""
        if not self._readings:
            return self._named_table(is_header, expected)
        found, passed_over = self._headers(is_header)
        if not found:
            raise self._no_header(expected, passed_over)
        if self._is_workbook and len(found) > 1:
            raise InputError(
                f"{self.path}: the sheets {' and '.join(map(repr, found))} each have {expected}. "
                "Save the one you mean as a file of its own."
            )
        name = max(found, key=lambda name: len(found[name][1]))
        line, header = found[name]
        grid = self._readings[name].grid(after=line)
        return under_header(self.path, header, grid, is_later_header, synonyms)

    def close(self) -> None:
        """Let go of the content."""
        self._readings, self._frame, self._documents = {}, None, {}

    def has_header(self, is_header: HeaderTest) -> bool:
        if self._readings:
            return bool(self._headers(is_header)[0])
        with suppress(NoHeaderError):
            return self._named_table(is_header, "") is not None
        return False

    def grid(self) -> pd.DataFrame:
        """Every row, for a file that may have no header. Columns are numbered."""
        if not self._readings:
            table = self._named_table(lambda cells: True, "records")
            names = pd.DataFrame([table.columns], index=pd.Index([0], name=table.index.name))
            return pd.concat([names.astype(str), table.set_axis(names.columns, axis=1)])
        widths = {}
        for name, reading in self._readings.items():
            with suppress(InputError):
                if rows := list(islice(reading.rows(), _TITLE_ROWS)):
                    sizes = [len(cells) for _, cells in rows]
                    widths[name] = median_low(sizes), max(sizes)
        if not widths:
            raise self._no_header("a table", [])
        if self._is_workbook and len(tables := [n for n in widths if widths[n][0] > 1]) > 1:
            raise InputError(
                f"{self.path}: the sheets {' and '.join(map(repr, tables))} each have a table. "
                "Save the one you mean as a file of its own."
            )
        return self._readings[max(widths, key=widths.__getitem__)].grid(after=0)

    def _headers(
        self, is_header: HeaderTest
    ) -> tuple[dict[str, tuple[int, list[str]]], list[list[str]]]:
        """For each reading that has the header, its line and its cells; and the rows
        that are not it."""
        found, passed_over = {}, []
        for name, reading in self._readings.items():
            with suppress(InputError):  # Quotes make no sense under the wrong delimiter.
                for line, cells in islice(reading.rows(), _TITLE_ROWS):
                    if is_header(cells):
                        found[name] = line, cells
                        break
                    passed_over.append(cells)
        return found, passed_over

    def _named_table(self, is_header: HeaderTest, expected: str) -> pd.DataFrame:
        frames = iter([] if self._frame is None else [self._frame])
        if self._frame is None and self._documents:
            frames = records.tables_in(self.path, self._documents, is_header)
        passed_over = []
        for frame in frames:
            if is_header(list(frame.columns)):
                return frame
            passed_over.append(list(frame.columns))
        raise self._no_header(expected, [names for names in passed_over[:1] if names])

    def _no_header(self, expected: str, rows: list[list[str]]) -> NoHeaderError:
        if not rows:
            return NoHeaderError(f"{self.path} is empty. It needs {expected}.")
        widest = max(rows, key=lambda cells: sum(map(bool, cells)))
        error = NoHeaderError(
            f"{self.path} has no header with {expected}. It has: {', '.join(widest)[:600]}"
        )
        error.columns = widest
        return error


def read_table(
    path: Path | Source | TableFile,
    is_header: HeaderTest,
    expected: str,
    notes: list[str] | None = None,
) -> pd.DataFrame:
    """The table under the first row that passes `is_header`. `expected` describes that row.
    `notes` gets a sentence if the file is not UTF-8."""
    file = path if isinstance(path, TableFile) else TableFile(path)
    if notes is not None:
        notes += file.notes
    return file.table(is_header, expected)


def read_columns(
    path: Path,
    required: Mapping[str, Sequence[str]],
    optional: Mapping[str, Sequence[str]] | None = None,
) -> pd.DataFrame:
    """The wanted columns of a table. Each is given with the other names that it goes by."""
    wanted, is_header = {**required, **(optional or {})}, has_columns(required)
    table = TableFile(path).table(
        is_header,
        describe_columns(required),
        is_later_header=is_header,
        synonyms=[(name, *others) for name, others in wanted.items()],
    )
    return pick_columns(path, table, wanted)
