"""Reads files of answers and of true labels, in any layout."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from ...core.arrays import Bools, Ints
from ...core.errors import InputError
from ...core.job import Clock
from ..options import ReadOptions
from ..tables import TableFile, release_memory
from . import names
from .exports import Export
from .labels import (
    IF_MISSING,
    about_labels,
    about_spellings,
    in_order,
    is_missing,
    set_separators,
    to_numbers,
)
from .layouts import read_export
from .questions import choose_columns
from .rows import counted, one_a_row, refuse_blanks, subset
from .times import timing


@dataclass(frozen=True)
class AnswerFile:
    answers: pd.DataFrame
    """`task`, `worker` and `label` as text, one row for each (task, worker). If times were asked
    for and the file has them, `time` holds seconds since 1970, and
    `seconds` the answer's even share of its assignment's work time, or NaN."""
    notes: list[str]
    """What was read and what was left out, in sentences."""
    lines: pd.Index[int] = field(default_factory=lambda: pd.Index([], dtype=int))
    """Where each answer stands in the file. Its name is the unit, if that is not a line."""
    sides: pd.DataFrame | None = None
    """If the labels are `left` and `right`, the two things that each answer compared, under the
    file's names for them. It has no columns if the file does not show which they are."""
    columns: dict[str, str] = field(default_factory=dict)
    """The titles under which the file has the `task`, the `worker` and the `label`."""
    clock: Clock = field(default_factory=Clock)


def read_answers(
    path: Path | TableFile, options: ReadOptions | None = None, *, times: bool | None = False
) -> AnswerFile:
    """Rows that the platform does not count are left out, and then labels that are blank or
    missing. Of the rest, a worker's last row for a task counts. Text columns are categorical, which
    takes a fraction of the memory.

    If several columns hold answers, each is a task of its own, named `TASK:COLUMN`. With `times` as
    `None`, times that cannot be read are left out with a note.
    """
    file, options = (
        path if isinstance(path, TableFile) else TableFile(path),
        options or ReadOptions(),
    )
    path, notes = file.path, list(file.notes)
    answer, missing, numbers, wide = options.answer, options.missing, options.numbers, options.wide
    export = read_export(file, options)
    file.close()
    kept, counts = counted(export)
    notes += _left_out(path, counts)
    if not kept.any():
        raise InputError(" ".join([f"{path} holds no answers.", *notes]))
    columns = choose_columns(path, export, kept, () if wide else answer)
    table, rows = one_a_row(path, export, export.fields[columns], kept)
    about_sets = [] if numbers else _order_sets(path, table, export.separator)
    blank, absent = table["label"] == "", is_missing(table["label"], missing)
    table, rows = subset(table, rows, ~(blank | absent).to_numpy())
    if table.empty:
        raise InputError(f"{path} holds no answers")
    refuse_blanks(path, table[["task", "worker"]])
    if numbers:
        table["label"] = to_numbers(path, table["label"], numbers, IF_MISSING).to_numpy()
    clock = Clock()
    if times is not False:
        table, clock = _timed(path, export, table, rows, bool(times), notes)
    about = [] if answer else _about_columns(path, export, columns)
    about += [f"{path.name}: {note}" for note in export.notes] + about_sets
    about += [] if numbers else about_labels(path, table["label"])
    sides = export.sides.get(columns[0]) if len(columns) == 1 else None
    titles = export.titles | ({"label": columns[0]} if len(columns) == 1 else {})
    del export  # It holds every column.
    text = [name for name in ("task", "worker", "label") if table[name].dtype.kind != "f"]
    for name in text:
        table[name] = _categorical(table[name])
        release_memory()
    repeated = _repeated(table)
    later = {
        "with a blank label": int(blank.sum()),
        f"marked {' or '.join(missing)}": int(absent.sum()),
        "that a later row for the same task and worker replaces": int(repeated.sum()),
    }
    notes += _left_out(path, later, "row" if len(columns) == 1 and not wide else "answer")
    if repeated.mean() > 0.5:
        notes.append(f"{path.name}: if another column is the task, say {names.option('task')}.")
    notes += about + about_spellings(path, table["worker"], "workers")
    table, rows = subset(table, rows, ~repeated)
    if sides is not None:
        sides = sides.iloc[rows].reset_index(drop=True)
    return AnswerFile(table.reset_index(drop=True), notes, table.index, sides, titles, clock)


def _categorical(column: pd.Series[str]) -> pd.Categorical:
    """With its categories in order, so that a method numbers them as it would the text."""
    if isinstance(column.array, pd.Categorical):
        return column.array
    codes, values = pd.factorize(column, sort=True)
    return pd.Categorical.from_codes(codes, values, validate=False)


def _repeated(table: pd.DataFrame) -> Bools:
    """Whether a later row has the same task and worker."""
    task, worker = _categorical(table["task"]), _categorical(table["worker"])
    pairs = task.codes.astype(np.int64) * len(worker.categories) + worker.codes
    if np.diff(np.sort(pairs)).all():  # Far quicker than hashing, and the usual case.
        return np.zeros(len(pairs), dtype=bool)
    return pd.Index(pairs).duplicated(keep="last")


def _order_sets(path: Path, table: pd.DataFrame, separator: str) -> list[str]:
    """In place. A note shows the first label that was spelt otherwise."""
    given = table["label"]
    ordered = in_order(given, set_separators(given) + separator)
    if ordered is given:
        return []
    table["label"] = ordered.array
    changed = (ordered.array != given.array) & ordered.str.contains("|", regex=False).to_numpy()
    return [
        f"{path.name}: a set of ticked boxes is one label in any order, so {old!r} is {new!r}."
        for old, new in zip(given[changed].head(1), ordered[changed].head(1), strict=True)
    ]


def _timed(
    path: Path, export: Export, table: pd.DataFrame, rows: Ints, insist: bool, notes: list[str]
) -> tuple[pd.DataFrame, Clock]:
    if export.rows.columns.isin(["task", "worker"]).all():
        return table, Clock()
    used, row = np.unique(rows, return_inverse=True)
    about = export.rows.iloc[used]
    found, clock = timing(path, about, month_first=export.month_first, insist=insist, notes=notes)
    columns = {name: found[name].to_numpy()[row] for name in found.columns}
    if "seconds" in columns:
        assignment = pd.factorize(about["assignment"])[0][row] if "assignment" in about else row
        columns["seconds"] = columns["seconds"] / np.bincount(assignment)[assignment]
    return table.assign(**columns), clock


def _left_out(path: Path, counts: dict[str, int], unit: str = "row") -> list[str]:
    return [
        f"{path.name}: left out {count:,} {unit}{'s' * (count != 1)} {why}."
        for why, count in counts.items()
        if count
    ]


def _about_columns(path: Path, export: Export, columns: list[str]) -> list[str]:
    others = [n for n in export.likely if n not in columns and (export.fields[n] != "").any()]
    if len(columns) == 1 and not others and not export.is_guessed:
        return []
    read = columns[0] if len(columns) == 1 else f"{len(columns)} columns, each a task of its own"
    passed_over = f", and not from {', '.join(others)}" if others else ""
    return [f"{path.name}: read the answers from {read}{passed_over}."]
