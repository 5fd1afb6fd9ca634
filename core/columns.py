"""The types of a table's columns, and their values as Arrow arrays."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa

from .arrays import Ints

ColumnType = Literal["id", "int", "float", "flag", "text"]
"""In an array, a negative `id` or `flag` and a NaN `float` are missing values."""

_TEXT = pa.dictionary(pa.int32(), pa.string())
ARROW_TYPES = {
    "id": pa.int64(),
    "int": pa.int64(),
    "float": pa.float64(),
    "flag": pa.bool_(),
    "text": _TEXT,
}
_SHARED_ROWS = 1 << 17


class Coded(NamedTuple):
    """A text column as positions in a list of names. A negative code is a missing value."""

    codes: Ints
    names: Sequence[str]


def type_of(values: Any) -> ColumnType:
    types: dict[str, ColumnType] = {"b": "flag", "i": "int", "u": "int", "f": "float"}
    return "text" if isinstance(values, Coded) else types.get(np.asarray(values).dtype.kind, "text")


def to_arrow(values: Any, kind: ColumnType, rows: int) -> pa.Array:
    if values is None:
        return _nulls(kind)[:rows] if rows <= _SHARED_ROWS else pa.nulls(rows, ARROW_TYPES[kind])
    if isinstance(values, str):
        values = Coded(np.zeros(rows, dtype=np.int32), [values])
    if isinstance(values, Coded):
        codes = pa.array(values.codes.astype(np.int32), mask=_negative(values.codes))
        return pa.DictionaryArray.from_arrays(
            codes, pa.array(values.names, pa.string()), safe=False
        )
    if kind == "text":
        return pa.array(values, pa.string(), from_pandas=True).dictionary_encode()
    if kind == "float" and type(values) is float and 1000 < rows <= _SHARED_ROWS:
        return _constant(values, 1 << (rows - 1).bit_length())[:rows]
    values = np.full(rows, values) if np.isscalar(values) else np.asarray(values)
    if kind == "float":
        missing = np.isnan(values)
        return pa.array(values, pa.float64(), mask=missing if missing.any() else None)
    mask = None if kind == "int" else _negative(values)
    return pa.array(values > 0 if kind == "flag" else values, ARROW_TYPES[kind], mask=mask)


@cache
def _nulls(kind: ColumnType) -> pa.Array:
    """A slice of these is quicker than new ones."""
    return pa.nulls(_SHARED_ROWS, ARROW_TYPES[kind])


@lru_cache(maxsize=8)
def _constant(value: float, rows: int) -> pa.Array:
    """Slices of it take no memory, however many there are."""
    return pa.array(np.full(rows, value), from_pandas=True)


def _negative(values: Any) -> Any:
    return values < 0 if values.min() < 0 else None
