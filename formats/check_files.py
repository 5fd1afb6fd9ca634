"""Reads and writes files of checks: JSON Lines, tables, and WikiQA's format."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from ..core.datasets import datasets
from ..core.errors import InputError, suggest
from ..core.files import read_text
from ..core.outputs import write_files
from .check import Check
from .spreadsheet import from_text, to_csv
from .tables import column_key, has_columns, pick_columns, read_table

_FILE_BYTES = 100_000_000
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_REQUIRED = {"text": ("question",), "correct": ("answer", "correct answer", "correct option")}
_OPTIONAL = {"options": ("choices",), "id": ("name",), "kind": ("type",), "need": ()}
_OPTION_COLUMN = re.compile(r"(?:option|choice)(?:\d+|[a-z])(?<!ns)(?<!es)")
_SPACE = re.compile(r"\s*")

_Records = Iterator[tuple[int, Any]]


def read_checks(path: str | Path) -> list[Check]:
    """The checks in JSON Lines or in a table. One without an id gets its number, from 1."""
    path = Path(path)
    records = _json_records(path) if path.suffix.lower() in _JSON_SUFFIXES else _table_records(path)
    checks: list[Check] = []
    lines: dict[str, int] = {}
    for line, record in records:
        try:
            check = _check(record, len(checks) + 1)
            if check.id in lines:
                raise InputError(f"line {lines[check.id]} has the id {check.id!r} too")
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
        lines[check.id] = line
        checks.append(check)
    if not checks:
        raise InputError(f"{path} holds no checks")
    return checks


def write_checks(checks: Sequence[Check], path: str | Path) -> None:
    """As JSON Lines if the name ends in `.jsonl`, else as CSV. `read_checks` reads either."""
    records = [asdict(check) for check in checks]
    if Path(path).suffix.lower() in _JSON_SUFFIXES:
        content = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    else:
        for check, record in zip(checks, records, strict=True):
            record["options"] = _cell(check.options)
            record["correct"] = _cell([check.options[place] for place in check.correct])
            if len(set(map(_key, check.options))) < len(check.options) or not record["correct"]:
                record["correct"] = json.dumps(check.correct)
        content = to_csv(pd.DataFrame(records, columns=list(Check.__dataclass_fields__)))
    write_files({Path(path): content})


def find_options(answer: str, options: Sequence[str]) -> tuple[int, ...]:
    """The positions of the options that a person means by `Agree`, `Red | Green` or `[0, 2]`."""
    is_whole = _key(answer) in map(_key, options)
    return _positions([answer] if is_whole else _values(answer), options)


def wikiqa(part: Literal["train", "dev", "test"]) -> list[Check]:
    """WikiQA's questions that have a right answer (Yang, Yih and Meek 2015), as checks."""
    text = read_text(datasets()["wikiqa"].fetch(f"WikiQASent-{part}.txt"))
    rows = (line.split("\t") for line in text.split("\n") if line)
    checks = []
    for number, (question, group) in enumerate(groupby(rows, key=lambda row: row[0])):
        _, sentences, labels = zip(*group, strict=True)
        if right := tuple(place for place, label in enumerate(labels) if int(label)):
            checks.append(Check(f"{part}-{number}", "question", question, sentences, right))
    return checks


def _json_records(path: Path) -> _Records:
    """Objects one after another, each on any number of lines, or a list of them."""
    text = read_text(path, _FILE_BYTES)
    decoder = json.JSONDecoder(strict=False)
    line, counted, end = 1, 0, 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "it is too large or too deeply nested")
            raise InputError(f"{path}, line {line}: not valid JSON: {cause}") from None
        yield from ((line, record) for record in (value if isinstance(value, list) else [value]))


def _table_records(path: Path) -> _Records:
    expected = "the columns text, options (or option1, option2, ...) and correct"
    table = read_table(path, has_columns(_REQUIRED), expected)
    table = table.map(from_text)
    keys = map(column_key, table.columns)
    spread = table.iloc[:, [n for n, key in enumerate(keys) if _OPTION_COLUMN.fullmatch(key)]]
    records = pick_columns(path, table, _REQUIRED | _OPTIONAL).to_dict("records")
    for line, record, cells in zip(table.index, records, spread.to_numpy(), strict=True):
        listed = record.get("options")
        yield line, record | {"options": _values(listed) if listed else list(filter(None, cells))}


def _check(record: Any, number: int) -> Check:
    if not isinstance(record, Mapping):
        raise InputError("expected an object with text, options and correct")
    for key in ("text", "options", "correct"):
        if record.get(key) in (None, "", []):
            raise InputError(f"'{key}' is missing or empty")
    text, options, correct = record["text"], record["options"], record["correct"]
    if not isinstance(text, str):
        raise InputError("'text' must be text")
    if not isinstance(options, list) or any(isinstance(one, list | dict) for one in options):
        raise InputError("'options' must be a list of texts")
    if len(options) < 2:
        raise InputError("a check needs two options or more. In a table, put | between them.")
    options = tuple("" if option is None else _mended(option) for option in options)
    if isinstance(correct, str):
        right = find_options(correct, options)
    else:
        right = _positions(correct if isinstance(correct, list) else [correct], options)
    name = _mended(number if record.get("id") in (None, "") else record["id"])
    kind = _mended(record.get("kind") or "other").strip().lower()
    need: Any = str(record.get("need") or "any").strip().lower()
    return Check(name, kind, _mended(text), options, right, need)


def _positions(answers: Sequence[object], options: Sequence[str]) -> tuple[int, ...]:
    """A whole number is a position, and a text is an option's own."""
    places: list[int] = []
    for answer in answers:
        if isinstance(answer, str):
            found = [n for n, option in enumerate(options) if _key(option) == _key(answer)]
            if not found:
                hint = "Give the option's text, or its position from 0 in brackets, as in [2]."
                hint = hint if answer.isdigit() else suggest(answer, options)
                raise InputError(f"{answer[:80]!r} is not one of the options. {hint}")
            places += found
        elif type(answer) is int or (type(answer) is float and answer.is_integer()):
            places.append(int(answer))
        else:
            raise InputError(f"{answer!r:.80} is neither an option nor its position")
    return tuple(places)


def _values(cell: str) -> list[Any]:
    """The parts of `a | b`, of a cell of several lines, or of a list as JSON or pandas write it."""
    if cell.startswith("[") and cell.endswith("]"):
        try:
            return list(ast.literal_eval(cell))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            pass
    return [part.strip() for part in (cell.split("|") if "|" in cell else cell.splitlines())]


def _cell(values: Sequence[str]) -> str:
    joined = " | ".join(values)
    return joined if _values(joined) == list(values) else json.dumps(values, ensure_ascii=False)


def _key(option: str) -> str:
    return " ".join(option.casefold().split())


def _mended(value: object) -> str:
    """JSON can spell half of a surrogate pair, which nothing else can encode."""
    return str(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
