"""What the reader of each layout gives: a file's columns by what they mean."""

from __future__ import annotations

import ast
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from ...core.errors import InputError
from ..tables import column_key

TASK = ("item", "question", "task_id", "item_id", "question_id")
_UNFINISHED = (
    "rejected",
    "expired",
    "skipped",
    "active",
    "abandoned",
    "returned",
    "draft",
    "discarded",
)


@dataclass(frozen=True)
class Export:
    """All frames are text, with the same rows. Their index is the line or record in the file, which
    several rows may share."""

    rows: pd.DataFrame
    """`task` and `worker`, and any of `started`, `time`, `seconds` and `assignment`. `changed` is
    when an answer was last edited, and `stamp` a time under a less certain name."""
    fields: pd.DataFrame
    """Every column that a user may name as the answer."""
    likely: list[str]
    """The fields that are answers for all that the platform tells."""
    prefix: str = ""
    """What the platform puts before the name of an answer."""
    left_out: dict[str, pd.Series[bool]] = field(default_factory=dict)
    """Rows that do not count, by the end of the sentence "left out 3 rows ..."."""
    gold: dict[str, pd.Series[str]] = field(default_factory=dict)
    """For a field, its known answers."""
    many_tasks: bool = False
    """Whether fields with the same labels are tasks of their own, as in a HIT."""
    month_first: bool = False
    """Whether 1/2/2024 is known to be in January."""
    separator: str = ""
    """What the platform puts between ticked boxes, if not a bar."""
    inputs: pd.DataFrame | None = None
    """Other columns that a user may name as the task or the worker, if not the file's own."""
    sides: dict[str, pd.DataFrame] = field(default_factory=dict)
    """For a field that picks `left` or `right`, the two columns of what was compared."""
    is_guessed: bool = False
    """Whether the answers stand among other columns, so that a note must say which were read."""
    is_melted: bool = False
    """Whether the rows were made from a wide table's cells, among which `--answer` has chosen."""
    blank: Literal["absent", "unknown", "submitted"] = "unknown"
    """What a blank answer is: a question that was not asked, or a form that was sent empty."""
    others: pd.DataFrame | None = None
    """In a table that is no platform's, the columns that may tell a worker's repeats apart."""
    ratings: list[str] = field(default_factory=list)
    """The fields that the platform calls ratings."""
    range: tuple[float, float] | None = None
    """The ends of the platform's own scale."""
    titles: dict[str, str] = field(default_factory=dict)
    """The columns that held the `task` and the `worker`, in a table that is no platform's."""
    notes: list[str] = field(default_factory=list)
    """What was assumed, as sentences that follow the file's name."""


def column(table: pd.DataFrame, *titles: str) -> pd.Series[str] | None:
    """The column with the first of these titles that is there, whatever its case or punctuation."""
    for title in titles:
        places = [
            n for n, name in enumerate(table.columns) if column_key(name) == column_key(title)
        ]
        if places:
            return table.iloc[:, min(places, key=lambda place: table.columns[place] != title)]
    return None


def pick(table: pd.DataFrame, **titles: str) -> pd.DataFrame:
    """Those of the columns that are there, under new names."""
    columns = {name: column(table, title) for name, title in titles.items()}
    found = {name: cells.array for name, cells in columns.items() if cells is not None}
    return pd.DataFrame(found, index=table.index)


def starting(table: pd.DataFrame, prefix: str) -> pd.DataFrame:
    return table.loc[:, [name.lower().startswith(prefix.lower()) for name in table.columns]]


def by_status(table: pd.DataFrame, title: str) -> dict[str, pd.Series[bool]]:
    if (status := column(table, title)) is None:
        return {}

    return {f"with the status {name}": status.str.lower() == name for name in _UNFINISHED}


def varying(fields: pd.DataFrame, tasks: pd.Series[str]) -> list[str]:
    """The columns that differ within a task. The requester's own never do."""
    most = fields.groupby(tasks.to_numpy()).nunique().max()
    return [str(name) for name, count in most.items() if count > 1]


def lists_in(path: Path, cells: pd.Series[str]) -> list[list[Any]]:
    """A column of lists, as JSON or as pandas prints them. A blank is an empty list."""
    lists = []
    for line, cell in cells.items():
        if not isinstance(value := parsed(cell or "[]"), list):
            raise InputError(
                f"{path}, {cells.index.name or 'line'} {line}: {cells.name} is not a list in JSON"
            )
        lists.append(value)
    return lists


def parsed(cell: str) -> Any:
    """The list or object that a cell spells, or `None`."""
    if not cell.startswith(("[", "{")):
        return None
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        # Python would read NumPy's ['a' 'b'] as ['ab'].
        if re.search(r"""['"]\s+['"]""", cell):
            return None
    try:
        return ast.literal_eval(cell)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
