"""Text with commas, semicolons, tabs or bars between its values."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import pandas as pd

from ...core import limits
from ...core.errors import InputError
from .cells import Rows, check_size, grid_of, release_memory, without_blank_rows

DELIMITERS = ",;\t|"


@dataclass(frozen=True)
class Delimited:
    """The text, read with one delimiter."""

    path: Path
    utf8: bytes = field(repr=False)
    delimiter: str

    def rows(self) -> Rows:
        return ((line, cells) for line, cells, _ in self._records())

    def grid(self, after: int) -> pd.DataFrame:
        """The rows that start below this line."""
        breaks = max(self.utf8.count(b"\n"), self.utf8.count(b"\r"))
        check_size(self.path, breaks - 1)
        grid = self._regular_grid(after, breaks + (not self.utf8.endswith((b"\n", b"\r"))))
        return self._any_grid(after) if grid is None else grid

    def _regular_grid(self, after: int, last_line: int) -> pd.DataFrame | None:
        """Arrow is ten times as fast, but takes only rows of one line and one width."""
        import pyarrow as pa
        import pyarrow.compute as pc
        from pyarrow import csv as arrow_csv

        first_line, first = next((row for row in self.rows() if row[0] > after), (0, []))
        if not first or b' "' in self.utf8 or self.utf8.count(b'"') % 2:
            return None
        check_size(self.path, last_line - first_line, len(first))
        names = [str(place) for place in range(len(first))]
        try:
            batches = arrow_csv.open_csv(
                pa.BufferReader(self.utf8),
                arrow_csv.ReadOptions(
                    use_threads=False, skip_rows=first_line - 1, column_names=names
                ),
                arrow_csv.ParseOptions(
                    delimiter=self.delimiter, newlines_in_values=True, ignore_empty_lines=False
                ),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
            )
            trimmed = [[*map(pc.utf8_trim_whitespace, batch.columns)] for batch in batches]
        except pa.ArrowInvalid:
            return None
        if sum(len(columns[0]) for columns in trimmed) != last_line - first_line + 1:
            return None
        columns = map(pa.chunked_array, zip(*trimmed, strict=True))
        grid = pd.DataFrame({n: column.to_pandas() for n, column in enumerate(columns)})
        del batches
        release_memory()
        grid.index = pd.RangeIndex(first_line, last_line + 1)
        return without_blank_rows(grid)

    def _any_grid(self, after: int) -> pd.DataFrame:
        doubtful: dict[int, list[str]] = {}

        def rows() -> Rows:
            for line, cells, lines in self._records():
                if line > after:
                    if len(lines) > 1 and self._look_like_rows(lines):
                        doubtful[line] = lines
                    yield line, cells

        grid = grid_of(self.path, rows())
        for line, lines in islice(doubtful.items(), 100):
            if self._swallows_rows(lines, grid.drop(index=line)):
                raise InputError(
                    f"{self.path}, line {line}: a quote opens here and swallows the rows down to "
                    f'line {line + len(lines) - 1}. Write a quote inside a value as "", '
                    "and put quotes around that value."
                )
        return grid

    def _look_like_rows(self, lines: list[str]) -> bool:
        """Whether each line would be a row like the first, if quotes meant nothing."""
        widths = [line.count(self.delimiter) for line in lines if line.strip()]
        return len(widths) > 1 and min(widths) > 0 and widths.count(widths[0]) > len(widths) / 2

    def _swallows_rows(self, lines: list[str], others: pd.DataFrame) -> bool:
        """A value may span lines. It is a slip if its quotes are not as a program writes them,
        or if those lines hold what the other rows hold."""
        try:
            trimmed = (line.rstrip() + "\n" for line in lines)
            list(csv.reader(trimmed, delimiter=self.delimiter, skipinitialspace=True, strict=True))
        except csv.Error:
            return True
        first, *later = (line.split(self.delimiter) for line in lines if line.strip())
        if len(first) < (others != "").any().sum():
            return False
        opened = max(n for n, cell in enumerate(first) if cell.lstrip().startswith('"') or n == 0)
        for cells in later[:20]:
            # After the closing quote come the row's own cells, which prove nothing.
            inside = cells[:opened] if cells is later[-1] else cells
            for place, cell in enumerate(cell.strip() for cell in inside[: others.shape[1]]):
                if cell and (cell in first[place : place + 1] or (others[place] == cell).any()):
                    return True
        return False

    def _records(self) -> Iterator[tuple[int, list[str], list[str]]]:
        """Each row's first line number, its cells, and its lines."""
        csv.field_size_limit(max(csv.field_size_limit(), limits.TABLE_BYTES))
        taken: list[str] = []
        ran_out = False

        def lines() -> Iterator[str]:
            nonlocal ran_out
            for text in io.TextIOWrapper(io.BytesIO(self.utf8), "utf-8", newline=""):
                taken.append(text)
                yield text
            ran_out = True

        line = 1
        for record in csv.reader(lines(), delimiter=self.delimiter, skipinitialspace=True):
            if ran_out:  # Only an open quote makes the reader look past the last line.
                raise InputError(f"{self.path}, line {line}: a quote opens here and never closes")
            if any(cells := [cell.strip() for cell in record]):
                yield line, cells, taken
            line += len(taken)
            taken = []
