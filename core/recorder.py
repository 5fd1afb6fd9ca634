"""Buffers a run's tables and streams them to folders of Parquet files."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from .columns import ARROW_TYPES, to_arrow, type_of
from .columns import Coded as Coded
from .columns import ColumnType as ColumnType
from .errors import InputError, suggest
from .files import sha256

COLUMNS: dict[str, dict[str, ColumnType]] = {
    "agents": {
        "agent": "id", "name": "text", "population": "text", "owner": "id", "joined": "float",
        "intent": "text", "fallibility": "float", "disguise": "float", "knowledge": "text",
        "strategy": "text",
    },
    "items": {"item": "id", "name": "text", "truth": "text", "gold": "flag", "targeted_by": "text"},
    "events": {
        "time": "float", "agent": "id", "event": "text", "item": "id", "answer": "text",
        "correct": "flag", "disguised": "flag", "seconds": "float", "assignment": "id",
        "component": "text", "field": "text", "value": "text", "unfair": "flag",
    },
    "scores": {"time": "float", "component": "text", "agent": "id", "score": "float"},
    "estimates": {
        "time": "float", "component": "text", "item": "id", "label": "text", "confidence": "float",
    },
    "metrics": {"time": "float", "component": "text", "metric": "text", "value": "float"},
}  # fmt: skip
"""Every table, with the columns that it has in any environment. Rows are in order of the first."""

_NEVER_MISSING = {
    ("agents", "agent"),
    ("items", "item"),
    ("items", "gold"),
    ("scores", "agent"),
    ("estimates", "item"),
}
_LOOSE_ROWS = 20_000
_GROUP_ROWS = 32_768
_FULL_ROWS = 500_000
_FULL_BATCHES = 5_000
_WIDENED = ".widened"
"""In a table's folder: for each file that was given more columns, its digests before and after."""


class Table:
    """Rows not yet written. Their order never depends on when the table is written."""

    def __init__(self, name: str, columns: Mapping[str, ColumnType]) -> None:
        self.name = name
        self.columns: dict[str, ColumnType] = {}
        self.digests: list[str] = []
        """The SHA-256 of each file, as it was first written."""
        self.rows = 0
        self._batches: list[pa.RecordBatch] = []
        self._packed: list[pa.RecordBatch] = []
        self._loose: list[dict[str, object]] = []
        self._written_columns = 0
        self.declare(columns)

    def declare(self, columns: Mapping[str, ColumnType]) -> None:
        """Add an environment's own columns, or change a column's type, before the first row."""
        self.columns |= columns
        self.schema = pa.schema([(name, ARROW_TYPES[kind]) for name, kind in self.columns.items()])

    def admit(self, columns: Mapping[str, Any]) -> None:
        """Add those of these columns that are new, typed by their values. Earlier rows get none."""
        if new := {name: type_of(one) for name, one in columns.items() if name not in self.columns}:
            self.declare(new)
            self._batches = list(map(self._widened, self._batches))
            self._packed = list(map(self._widened, self._packed))

    @property
    def parts(self) -> int:
        return len(self.digests)

    @property
    def full(self) -> bool:
        return self.rows >= _FULL_ROWS or len(self._batches) >= _FULL_BATCHES

    def add(self, **row: object) -> None:
        """Add one row. Among rows of the same time, these follow those from `extend`."""
        self._check_names(row)
        self._loose.append(row)
        self.rows += 1
        if len(self._loose) >= _LOOSE_ROWS:
            self._pack()

    def extend(self, rows: int, **columns: Any) -> None:
        """Add many rows. Each column is an array, a list, `Coded`, or one value for all."""
        self._check_names(columns)
        if rows:
            arrays = [
                to_arrow(columns.get(name), kind, rows) for name, kind in self.columns.items()
            ]
            self._batches.append(pa.RecordBatch.from_arrays(arrays, schema=self.schema))
            self.rows += rows

    def frame(self) -> pd.DataFrame:
        """The rows in memory, with the types that reading them from a run folder gives."""
        sink = pa.BufferOutputStream()
        self._write(self._in_memory(), sink)
        frame: pd.DataFrame = pq.read_table(pa.BufferReader(sink.getvalue())).to_pandas()
        return frame

    def write(self, folder: Path) -> None:
        """Move the rows into one more file. A reader sees all of the file or none of it."""
        if self._written_columns < len(self.columns):  # Readers go by the first file's columns.
            for number in range(self.parts):
                self._widen(folder, number)
            self._written_columns = len(self.columns)
        if self.rows or not self.parts:
            folder.mkdir(exist_ok=True)
            with self._replacing(folder / _part(self.parts), self._in_memory()) as digest:
                pass
            self.digests.append(digest)
            self.clear()

    def verify(self, folder: Path) -> None:
        """Refuse a folder whose files are not those that this table wrote."""
        log = folder / _WIDENED
        lines = log.read_text("ascii", "replace").splitlines() if log.exists() else []
        widened = [line.partition(" ")[::2] for line in lines]
        for number, digest in enumerate(self.digests):
            path, ours = folder / _part(number), {digest}
            for before, after in widened:
                if before in ours:
                    ours.add(after)
            if not path.exists() or sha256(path) not in ours:
                fate = (
                    "is damaged, or not the file that was written" if path.exists() else "is gone"
                )
                raise InputError(f"{path} {fate}. Use --from-start to run again.")

    def rewind(self, folder: Path) -> None:
        """Remove the files that were written after this table was saved in a checkpoint."""
        found = {path.name for path in folder.glob("part-*.parquet")}
        for name in sorted(found - set(map(_part, range(self.parts))), reverse=True):
            (folder / name).unlink()

    def clear(self) -> None:
        self._batches, self._packed, self._loose, self.rows = [], [], [], 0

    def __getstate__(self) -> dict[str, Any]:
        # Batches are slices of long shared arrays, and each would be pickled with all of those.
        whole = pa.Table.from_batches(self._batches, schema=self.schema).unify_dictionaries()
        return vars(self) | {"_batches": whole.combine_chunks().to_batches()}

    def _check_names(self, columns: Mapping[str, object]) -> None:
        if not columns.keys() <= self.columns.keys():
            name = next(name for name in columns if name not in self.columns)
            raise KeyError(f"{self.name} has no column '{name}'. {suggest(name, self.columns)}")

    def _pack(self) -> None:
        if self._loose:
            given = set().union(*self._loose)
            rows = pa.array(self._loose, pa.struct(one for one in self.schema if one.name in given))
            self._packed.append(self._widened(pa.RecordBatch.from_struct_array(rows)))
            self._loose = []

    def _in_memory(self) -> pa.Table:
        self._pack()
        table = pa.Table.from_batches(self._batches + self._packed, schema=self.schema)
        # Parquet's writer gives up on a dictionary that changes between batches.
        return _in_order(table.unify_dictionaries())

    def _widened(self, rows: Any) -> Any:
        had = dict(zip(rows.schema.names, rows.columns, strict=True))
        arrays = [had.get(one.name, pa.nulls(len(rows))).cast(one.type) for one in self.schema]
        return type(rows).from_arrays(arrays, schema=self.schema)

    def _widen(self, folder: Path, number: int) -> None:
        """A checkpoint may know the file by its old digest, so the change is logged beforehand."""
        path = folder / _part(number)
        with (
            self._replacing(path, self._widened(pq.read_table(path))) as digest,
            (folder / _WIDENED).open("a", encoding="ascii") as log,
        ):
            log.write(f"\n{sha256(path)} {digest}")

    @contextmanager
    def _replacing(self, path: Path, table: pa.Table) -> Iterator[str]:
        """Gives the new file's digest, and puts the file in place when the block ends."""
        unfinished = path.with_name(".unfinished")
        try:
            self._write(table, unfinished)
            yield sha256(unfinished)
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)

    def _write(self, table: pa.Table, sink: Path | pa.NativeFile) -> None:
        encodings = {name: "PLAIN" for name, kind in self.columns.items() if kind == "flag"}
        if "item" in self.columns:
            encodings["item"] = "DELTA_BINARY_PACKED"
        filled = [name for name in self.columns if table[name].null_count < len(table)]
        with pq.ParquetWriter(
            sink,
            self.schema,
            store_schema=False,  # so that text is read as text, not as categories
            use_dictionary=[name for name, kind in self.columns.items() if kind == "text"]
            + ["agent"] * (self.name == "events"),
            column_encoding=encodings or None,
            compression={name: "zstd" if name in filled else "none" for name in self.columns},
            write_batch_size=1 << 16,
            write_statistics=[name for name in ("time", "agent", "event") if name in self.columns],
        ) as writer:
            # Reading one agent's rows decodes only the groups that hold some.
            writer.write_table(table, row_group_size=_GROUP_ROWS)
            writer.add_key_value_metadata({"pandas": self._pandas_types()})

    def _pandas_types(self) -> str:
        """Asks pandas for nullable types, lest a missing value turn ids into floats."""
        nullable = {
            "id": ("int64", "Int64"),
            "int": ("int64", "Int64"),
            "flag": ("bool", "boolean"),
        }
        columns = [
            {"name": name, "field_name": name, "pandas_type": nullable[kind][0],
             "numpy_type": nullable[kind][1], "metadata": None}
            for name, kind in self.columns.items()
            if kind in nullable and (self.name, name) not in _NEVER_MISSING
        ]  # fmt: skip
        return json.dumps({"index_columns": [], "column_indexes": [], "columns": columns})


def _part(number: int) -> str:
    return f"part-{number:08}.parquet"


def _in_order(table: pa.Table) -> pa.Table:
    """Sorted by the first column. Most rows are in order already, and those are not copied."""
    first = table.column(0).to_numpy()
    if (first[1:] >= first[:-1]).all():
        return table
    order = np.argsort(first, kind="stable")
    breaks = np.flatnonzero(np.diff(order) != 1) + 1
    if len(breaks) > len(order) // 1000:
        return table.take(order)
    return pa.concat_tables([table.slice(run[0], len(run)) for run in np.split(order, breaks)])


class Recorder:
    """A run's tables by name. It holds no path and no open file, so it pickles."""

    def __init__(self) -> None:
        self.tables = {name: Table(name, columns) for name, columns in COLUMNS.items()}

    def __getitem__(self, name: str) -> Table:
        return self.tables[name]

    @property
    def full(self) -> bool:
        return any(table.full for table in self.tables.values())

    def write(self, folder: Path) -> None:
        for name, table in self.tables.items():
            table.write(folder / name)

    def verify(self, folder: Path) -> None:
        for name, table in self.tables.items():
            table.verify(folder / name)

    def rewind(self, folder: Path) -> None:
        for name, table in self.tables.items():
            table.rewind(folder / name)
