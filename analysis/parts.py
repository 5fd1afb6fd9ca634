"""Reads a table's Parquet files, decoding as little of them as a filter allows.

`pyarrow.dataset` decodes every column before it filters: for one agent out of 20M rows it took
2.3 times the processor time and 1.5 times the memory.
"""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..core.errors import InputError

_READERS = 2
"""Files read at once. Each holds some tens of megabytes."""


@dataclass(frozen=True)
class OneOf:
    column: str
    values: frozenset[Any]

    def may_hold(self, low: Any, high: Any) -> bool:
        return any(low <= value <= high for value in self.values)

    def mask(self, column: pa.ChunkedArray) -> pa.ChunkedArray:
        if not self.values:
            return pa.chunked_array([pa.repeat(False, len(column))])
        if len(self.values) == 1 and pa.types.is_integer(column.type):
            return pc.equal(column, next(iter(self.values)))
        wanted = pa.array(list(self.values))
        if not pa.types.is_dictionary(column.type):
            return pc.is_in(column, wanted)
        # Asking of each distinct text once is several times faster than asking of each row.
        masks = [pc.is_in(chunk.dictionary, wanted).take(chunk.indices) for chunk in column.chunks]
        return pa.chunked_array(masks, pa.bool_())


@dataclass(frozen=True)
class ColumnRange:
    column: str
    start: float
    end: float

    def may_hold(self, low: float, high: float) -> bool:
        return self.start <= high and low <= self.end

    def mask(self, column: pa.ChunkedArray) -> pa.ChunkedArray:
        return pc.and_(pc.greater_equal(column, self.start), pc.less_equal(column, self.end))


Condition = OneOf | ColumnRange


class Parts:
    """The files that a table has at this moment."""

    def __init__(self, folder: Path, columns: Mapping[str, str]) -> None:
        """`columns` describes the table if the run has not written it yet."""
        self.files = sorted(folder.absolute().glob("part-*.parquet"))
        self._columns = columns

    @property
    def schema(self) -> pa.Schema:
        if self.files:
            return _open(self.files[0]).schema_arrow
        types = {"float": pa.float64(), "flag": pa.bool_(), "text": pa.string()}
        return pa.schema(
            [(name, types.get(kind, pa.int64())) for name, kind in self._columns.items()]
        )

    @property
    def rows(self) -> int:
        return sum(_open(path).metadata.num_rows for path in self.files)

    def read(self, columns: Sequence[str], conditions: Sequence[Condition]) -> Iterator[pa.Table]:
        """The rows that meet every condition, in order, a file at a time. Text is coded."""
        # Names do not repeat, and coded, each row group would hold all those of its file.
        text = [one.name for one in self.schema if pa.types.is_string(one.type)]
        text = [column for column in text if column != "name"]
        with ThreadPoolExecutor(_READERS) as pool:
            ahead: deque[Future[list[pa.Table]]] = deque()
            for path in self.files:
                ahead.append(pool.submit(_read, path, text, columns, conditions))
                if len(ahead) > _READERS:
                    yield from ahead.popleft().result()
            for future in ahead:
                yield from future.result()


def _open(path: Path, coded: Sequence[str] | None = None) -> pq.ParquetFile:
    try:
        return pq.ParquetFile(path, read_dictionary=coded, pre_buffer=False)
    except (pa.ArrowInvalid, OSError) as error:
        raise InputError(f"cannot read {path}: {error}") from None


def _read(
    path: Path, text: Sequence[str], columns: Sequence[str], conditions: Sequence[Condition]
) -> list[pa.Table]:
    with _open(path, text) as file:
        try:
            return _read_rows(file, columns, conditions)
        except (pa.ArrowInvalid, OSError) as error:
            raise InputError(f"{path} is damaged: {error}") from None


def _read_rows(
    file: pq.ParquetFile, columns: Sequence[str], conditions: Sequence[Condition]
) -> list[pa.Table]:
    stored = [file.metadata.row_group(group) for group in range(file.num_row_groups)]
    sizes, names = np.array([one.num_rows for one in stored], np.int64), file.schema.names
    is_wanted = sizes > 0
    for condition in conditions:
        for group in np.flatnonzero(is_wanted):
            known = stored[group].column(names.index(condition.column)).statistics
            if known and known.has_min_max:
                is_wanted[group] = condition.may_hold(known.min, known.max)
    groups, rows = np.flatnonzero(is_wanted), None  # Rows are counted within those groups.

    def decode(name: str) -> pa.ChunkedArray:
        column = file.read_row_groups(groups.tolist(), [name], use_threads=False).column(0)
        return column if rows is None else column.take(rows)

    for condition in conditions:
        if len(groups) == 0:
            break
        met = pc.indices_nonzero(condition.mask(decode(condition.column))).to_numpy()
        rows = met.astype(np.int64) if rows is None else rows[met]
        places = np.searchsorted(np.cumsum(sizes[groups]), rows, side="right")
        is_empty = np.bincount(places, minlength=len(groups)) == 0
        groups, rows = groups[~is_empty], rows - np.cumsum(sizes[groups] * is_empty)[places]
    # A column at a time, so that only one is ever whole in memory.
    return [pa.table({name: decode(name) for name in columns})] if len(groups) else []
