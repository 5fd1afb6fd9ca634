"""JSON and JSON Lines as tables. A nested object's keys become columns named `outer.inner`, and a
list stays JSON inside its cell."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ...core.errors import InputError
from .cells import cell_text, check_size, without_blank_rows
from .names import HeaderTest

JSON_BYTES = 200_000_000  # As Python objects, it takes up to 25 times as much.
SUFFIXES = (".json", ".jsonl", ".ndjson")
START = re.compile(r'\s*(\[\s*)?\{\s*"')

_SPACE = re.compile(r"\s*")


def parse_documents(path: Path, text: str) -> dict[int, Any]:
    """The JSON values that follow each other in the text, by the line on which each starts."""
    if len(text) > JSON_BYTES:
        raise InputError(
            f"{path} is past the limit of {JSON_BYTES / 1e6:,.0f} MB for JSON. Export it as CSV."
        )
    decoder = json.JSONDecoder(strict=False)
    documents: dict[int, Any] = {}
    line, counted, end = 1, 0, 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {error.lineno}: not JSON: {error.msg}") from None
        except (ValueError, RecursionError):
            raise InputError(f"{path}, line {line}: JSON too deep or too long to read") from None
        # Files that end without a line break, joined with `cat`, share a line.
        documents[max(line, next(reversed(documents), 0) + 1)] = value
    return documents


def is_plain_list(documents: dict[int, Any]) -> bool:
    values = list(documents.values())
    if len(values) > 1 and isinstance(values[0], dict):
        return not _all(list(values[0].values()), dict)
    return _all(values, list)


def tables_in(
    path: Path, documents: dict[int, Any], is_header: HeaderTest
) -> Iterator[pd.DataFrame]:
    """The tables that the documents may stand for, the likeliest first."""
    values = list(documents.values())
    if _all(values, list):
        yield _numbered(path, [record for document in values for record in document])
        return
    if not _all(values, dict):
        raise InputError(f"{path} is JSON, but holds no records")
    if len(values) == 1:
        yield from _tables_in_object(path, values[0], is_header)
    elif _all(list(values[0].values()), dict) and not is_header(list(values[0])):
        yield _mapping(path, [entry for document in values for entry in document.items()])
    yield without_blank_rows(flat_table(path, values).set_axis(list(documents)))


def _tables_in_object(
    path: Path, document: dict[str, Any], is_header: HeaderTest
) -> Iterator[pd.DataFrame]:
    values = list(document.values())
    if _all([document.get("columns"), document.get("data")], list):
        yield _numbered(path, [document["columns"], *document["data"]])
    if is_header(list(document)):  # As pandas and Argilla write a table by its columns.
        if _all(values, dict):
            keys = dict.fromkeys(key for column in values for key in column)
            yield _numbered(path, [{n: c.get(key) for n, c in document.items()} for key in keys])
        elif _all(values, list) and len(set(map(len, values))) == 1:
            yield _numbered(path, [list(document), *map(list, zip(*values, strict=True))])
        else:
            return  # It is one record.
    lists = [value for value in values if isinstance(value, list) and _all(value, dict)]
    if len(lists) == 1:
        yield _numbered(path, lists[0])
    if lists and _all(values, list):
        entries = [(task, row) for task, rows in document.items() for row in rows]
        yield _numbered(path, [{"task": t} | row for t, row in entries if isinstance(row, dict)])
    elif _all(values, dict):
        first = _flat(values[0])
        if is_header(list(first)):
            yield _numbered(path, values)
        elif is_header(["task", *first]) or any(
            "." in key and key not in values[0] for key in first
        ):
            yield _numbered(path, [{"task": task} | row for task, row in document.items()])
        else:
            yield _mapping(path, list(document.items()))
    elif not any(isinstance(value, dict) for value in values):
        yield _numbered(path, [{"task": task, "label": value} for task, value in document.items()])


def _mapping(path: Path, tasks: list[tuple[str, Any]]) -> pd.DataFrame:
    """`{task: {worker: label}}`."""
    if not _all([answers for _, answers in tasks], dict):
        raise InputError(f"{path} mixes mappings of workers with other values")
    rows = [
        (number, cell_text(task), cell_text(worker), json_text(label))
        for number, (task, answers) in enumerate(tasks, start=1)
        for worker, label in answers.items()
    ]
    frame = pd.DataFrame(rows, columns=["entry", "task", "worker", "label"])
    return frame.set_index("entry").astype(str)


def _numbered(path: Path, records: list[Any]) -> pd.DataFrame:
    if _all(records, list):
        names = [json_text(name) for name in records[0]]
        if uneven := [n for n, row in enumerate(records) if len(row) != len(names)]:
            raise InputError(f"{path}, record {uneven[0]}: it does not have {len(names)} values")
        records = [dict(zip(names, row, strict=True)) for row in records[1:]]
    for number, record in enumerate(records, start=1):
        if not isinstance(record, dict):
            raise InputError(f"{path}, record {number}: {str(record)[:40]!r} is not an object")
    index = pd.RangeIndex(1, len(records) + 1, name="record")
    return without_blank_rows(flat_table(path, records).set_axis(index))


def flat_table(path: Path, records: Sequence[dict[str, Any]]) -> pd.DataFrame:
    columns: dict[str, list[str]] = {}
    for row, record in enumerate(records):
        try:
            cells = _flat(record)
        except RecursionError:
            raise InputError(f"{path}, record {row + 1}: it is nested too deeply") from None
        for name, text in cells.items():
            if name not in columns:
                check_size(path, len(records), len(columns) + 1)
                columns[name] = [""] * len(records)
            columns[name][row] = text
    frame = pd.DataFrame(columns, index=pd.RangeIndex(len(records)), dtype=str)
    return frame.rename(columns=cell_text)


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, str]:
    cells: dict[str, str] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            cells |= _flat(value, f"{prefix}{key}.")
        else:
            cells[prefix + key] = json_text(value)
    return cells


def json_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else cell_text(value)


def _all(values: list[Any], kind: type) -> bool:
    return bool(values) and all(isinstance(value, kind) for value in values)
