"""Each run's metrics in a study's folder, and the `results.csv` that they add up to."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ...formats.spreadsheet import as_text, to_csv
from .points import Point
from .work import ATTRS, Outcome

METRICS = ["time", "component", "metric", "value"]
_ROWS_AT_ONCE = 200_000


class Cell(NamedTuple):
    point: Point
    seed: int

    @property
    def name(self) -> str:
        return f"{self.point.name}-seed{self.seed}"

    @property
    def labels(self) -> dict[str, int | float | str]:
        return {**self.point.labels, "seed": self.seed}


def is_name(text: str) -> bool:
    """Whether it has the form of a cell's name."""
    return re.fullmatch(r"(.*-)?[0-9a-f]{8}-seed[0-9]+", text) is not None


class Stored(NamedTuple):
    metrics: pa.Table
    seconds: float
    notes: list[str]


def store(path: Path, outcome: Outcome) -> None:
    unfinished = path.with_name(".unfinished")
    path.parent.mkdir(exist_ok=True)
    unfinished.write_bytes(outcome.parquet)
    unfinished.replace(path)


def read(path: Path) -> Stored | None:
    """`None` if the file is not there, is not a run's, or was cut short by a power failure."""
    try:
        table = pq.ParquetFile(pa.BufferReader(path.read_bytes())).read(use_threads=False)
        attrs = json.loads((table.schema.metadata or {})[ATTRS])
        return Stored(table.replace_schema_metadata(), attrs["seconds"], attrs["notes"])
    except (FileNotFoundError, pa.ArrowInvalid, KeyError):
        return None


class ResultsWriter:
    """Writes `results.csv`, many runs at a time: a frame for each would cost more than its run."""

    def __init__(self, file: TextIO, keys: Sequence[str]) -> None:
        self._file = file
        self._keys: list[Mapping[str, str]] = []
        self._tables: list[pa.Table] = []
        self._rows = 0
        file.write(to_csv(pd.DataFrame(columns=[*keys, *METRICS])))

    def add(self, keys: Mapping[str, str], metrics: pa.Table) -> None:
        self._keys.append(keys)
        self._tables.append(metrics)
        self._rows += len(metrics)
        if self._rows >= _ROWS_AT_ONCE:
            self.flush()

    def flush(self) -> None:
        if not self._tables:
            return
        table = pa.concat_tables(self._tables, promote_options="permissive")
        metrics = table.to_pandas(strings_to_categorical=True)
        for name in ("component", "metric"):
            metrics[name] = metrics[name].map(as_text)
        runs = np.repeat(np.arange(len(self._tables)), [len(one) for one in self._tables])
        keys = pd.DataFrame(self._keys, dtype=object).map(as_text).take(runs)
        rows = pd.concat([keys.reset_index(drop=True), metrics], axis=1)
        rows.to_csv(self._file, header=False, index=False, lineterminator="\n")
        self._keys, self._tables, self._rows = [], [], 0
