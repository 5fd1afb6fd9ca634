"""Reads what a model learns from: a table of features for each task, and a test set."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.arrays import Values
from ..core.errors import InputError, suggest
from .answers.exports import TASK
from .answers.labels import to_numbers
from .answers.values import plain_cells
from .spreadsheet import from_text
from .tables import column_key, describe_columns, has_columns, pick_columns, place, read_table

MOST_FEATURES = 10_000
_TRUTH = ("label", "gold", "true_label")
_ROW_NUMBERS = ("", "unnamed0")  # As R and pandas write them.


class Inputs(NamedTuple):
    columns: list[str]
    values: Values
    """For each example, a row of numbers or else a text."""

    @property
    def is_text(self) -> bool:
        return self.values.ndim == 1


class FeatureFile(NamedTuple):
    tasks: pd.Index[str]
    inputs: Inputs
    notes: list[str]


def read_features(path: Path, *, task: str | None = None, text: str | None = None) -> FeatureFile:
    """A column named `text`, or as `text` says, is the input. Without one, every column but the
    task's and the truth is a feature."""
    wanted = {"task": (*TASK, *filter(None, [task]))}
    table = read_table(path, has_columns(wanted), describe_columns(wanted))
    own = _named(table, [task or "task", "task", *TASK])
    table = table.drop_duplicates()
    ids = plain_cells(table[own[0]])
    if (again := ids.duplicated()).any():
        name = ids[again].iloc[0]
        raise InputError(f"{place(path, ids, again)}: task {name!r} has a second row")

    others = [name for name in table.columns if name != own[0] and not _is_row_number(name)]
    columns = _named(table, [text or "text"])[:1]
    if text and not columns:
        raise InputError(f"{path} has no column {text!r}. {suggest(text, others)}")
    is_text, truth = bool(columns), _named(table, ("truth", *_TRUTH))
    columns = columns or [name for name in others if name not in truth]
    if not 0 < len(columns) <= MOST_FEATURES:
        raise InputError(f"{path} has {len(columns):,} features, and needs 1 to {MOST_FEATURES:,}")
    unused = ", ".join(name for name in others if name not in columns)[:200]
    notes = [f"{path.name}: left out of the features: {unused}."] if unused else []
    return FeatureFile(pd.Index(ids), _inputs(path, table, columns, is_text=is_text), notes)


def read_test_set(path: Path, like: Inputs) -> tuple[Inputs, pd.Series[str]]:
    """Examples with the columns of `like`, in any order, and their truth by line."""
    wanted = {"truth": _TRUTH}
    table = read_table(path, has_columns(wanted), describe_columns(wanted))
    truth = pick_columns(path, table, wanted)["truth"].pipe(plain_cells)
    if truth.empty:
        raise InputError(f"{path} holds no examples")
    if (truth == "").any():
        raise InputError(f"{place(path, truth, truth == '')}: the truth is blank")
    by_key = {column_key(name): name for name in table.columns}
    columns = []
    for name in like.columns:
        if name not in table.columns and column_key(name) not in by_key:
            raise InputError(f"{path} has no column {name!r}, which the features have")
        columns.append(name if name in table.columns else by_key[column_key(name)])
    return _inputs(path, table, columns, is_text=like.is_text), truth


def _named(table: pd.DataFrame, names: Sequence[str]) -> list[str]:
    """The columns that go by these names, in the order of the names."""
    return [one for name in names for one in table.columns if column_key(one) == column_key(name)]


def _is_row_number(name: str) -> bool:
    return column_key(name) in _ROW_NUMBERS


def _inputs(path: Path, table: pd.DataFrame, columns: list[str], *, is_text: bool) -> Inputs:
    if twice := [name for name in table.columns[table.columns.duplicated()] if name in columns]:
        raise InputError(f"{path} has two columns named {twice[0]!r}")
    cells = table[columns]
    if (blank := (cells == "").to_numpy()).any():
        name = columns[int(blank[blank.any(axis=1)][0].argmax())]
        raise InputError(f"{place(path, cells, blank.any(axis=1))}: {name} is blank")
    if is_text:
        texts = [" ".join(from_text(cell).split()) for cell in cells.iloc[:, 0]]
        return Inputs(columns, np.array(texts, dtype=object))
    # All cells at once, since any of them may show that the comma of 1,250 is a decimal one.
    stacked = pd.Series(cells.to_numpy().ravel(), cells.index.repeat(len(columns)), dtype=str)
    hint = " To learn from a column of text, name it with replay.text."
    numbers = to_numbers(path, stacked, (-math.inf, math.inf), hint).to_numpy()
    return Inputs(columns, numbers.reshape(cells.shape))
