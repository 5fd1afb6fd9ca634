"""Tables with a row a task and a column a worker: as people keep them in a spreadsheet, or as MACE
takes them, with no header and no ids."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ..options import ReadOptions
from ..tables import TableFile, under_header
from ..tables.numbers import refuse_sums
from . import counts, names, raters
from .exports import Export
from .plain import named
from .questions import matching
from .values import absent, plain_cells

_TASKS = names.ANY_TASKS
_FEW_LABELS = 10


def read(file: TableFile, options: ReadOptions) -> Export | None:
    """Unless the user said what the file is, `None` where that is not evident."""
    path, key = file.path, options.task or options.worker
    is_turned = bool(options.worker and not options.task)
    is_told = options.wide or options.counts

    def is_header(cells: Sequence[str]) -> bool:
        return sum(map(bool, cells)) > 1 and bool(names.best(cells, [[key]] if key else _TASKS))

    def is_later_header(cells: Sequence[str]) -> bool:
        return is_header(cells) and len(set(cells)) == len(cells)

    table, above = None, None
    if (key and is_told) or file.has_header(is_header):
        table = file.table(is_header, f"the column {key}", is_later_header=is_later_header)
        # A row of labels such as `question` and `comment` is no header.
        if not key and table.isin(names.best(list(table.columns), _TASKS)).any(axis=None):
            table = None
    if table is None:
        if key:
            return None
        table, above = _table_without_ids(path, file.grid().apply(plain_cells), options.missing)
    if not key:
        full = [str(name) for name, column in table.items() if (column != "").mean() > 0.9]
        found = names.best(list(table.columns), names.TASKS) or names.best(full, _TASKS)
        key = found[0] if found else _column_of_ids(table)
        if options.answer and key in matching(path, list(table.columns), options.answer):
            key = key if found or "*" in options.answer else None
    if key is not None:
        ids = named(path, table, key)
    elif above is None:
        ids = pd.Series(np.arange(len(table)) + 1, table.index).astype(str)
    else:  # MACE counts blank lines too, and its other files match them line for line.
        ids = pd.Series(table.index - above, table.index).astype(str)
    cells = table.loc[:, table.columns != (None if key is None else ids.name)]
    cells = cells.loc[:, (cells != "").any().to_numpy()]
    if cells.columns.empty:
        return None if not is_told else _nothing(path)
    cells = cells.apply(plain_cells)
    distinct = {cell for _, column in cells.items() for cell in column.unique()}
    gone = [text for found in absent(distinct, options, doubtful=True).values() for text in found]
    answers = cells.mask(cells.isin(gone), "")
    chosen = matching(path, list(cells.columns), options.answer) or raters.candidates(
        path, answers, are_all=options.wide
    )
    if twins := [name for name in cells.columns[cells.columns.duplicated()] if name in chosen]:
        raise InputError(f"{path} has two columns named {twins[0]!r}. Rename one.")
    if not is_told and (len(chosen) < 2 or not ids[ids != ""].is_unique):
        return None
    if not chosen:
        return _nothing(path)
    row, column = ("worker", "task") if is_turned else ("task", "worker")
    if cells[chosen].iloc[-1:].stack().str.fullmatch(r"[-\d.,]*").all():
        refuse_sums(path, ids, row)
    numbers = raters.numbers_in(answers[chosen])
    classes = None if numbers is None else counts.without_total(numbers)
    if options.counts or (not is_told and classes is not None and counts.are_counts(classes)):
        chosen = chosen if classes is None or options.answer else list(classes.columns)
        long = _long(ids, answers[chosen])
        return counts.export_of(
            path,
            long["id"].rename(str(ids.name)),
            long["column"],
            long["label"].rename("of each class"),
        )
    if not is_told and above is not None and _may_be_long(answers):
        return None
    if (
        not options.answer
        and not is_turned
        and not raters.check(path, answers[chosen], is_told=is_told)
    ):
        return None
    note = f"read {len(chosen):,} columns as a {column} each"
    if key is None:
        note += f", and numbered the {row}s from 1"
    if others := [name or "a column with no name" for name in cells.columns if name not in chosen]:
        note += f", and left out {', '.join(others)[:300]}"
    long = _long(ids, cells[chosen]).set_axis([row, column, "label"], axis=1)
    return Export(
        long[["task", "worker"]],
        long[["label"]],
        ["label"],
        is_melted=True,
        blank="absent",
        titles={row: str(ids.name)},
        notes=[f"{note}."],
    )


def _nothing(path: Path) -> NoReturn:
    raise InputError(f"{path} has no columns of labels. Name them with {names.option('answer')}.")


def _long(ids: pd.Series[str], cells: pd.DataFrame) -> pd.DataFrame:
    parts = [
        pd.DataFrame({"row": np.flatnonzero(given), "column": n, "label": column[given].array})
        for n, (_, column) in enumerate(cells.items())
        if (given := (column != "").to_numpy()).any()
    ]
    if not parts:
        return pd.DataFrame(columns=["id", "column", "label"], dtype=str)
    found = pd.concat(parts).sort_values("row", kind="stable")
    ids = ids.iloc[found["row"].to_numpy()]
    titles = cells.columns.take(found["column"].to_numpy())
    columns = {"id": ids.array, "column": titles.array, "label": found["label"].array}
    return pd.DataFrame(columns, index=ids.index)


def _table_without_ids(
    path: Path, grid: pd.DataFrame, missing: Sequence[str]
) -> tuple[pd.DataFrame, int | None]:
    """Also gives the lines of titles above it, or `None` if it has a header: a first row that is
    not made of labels."""
    above = 0
    for top in range(min(len(grid) - 1, 50)):
        first = [cell for cell in grid.iloc[top] if cell and cell not in missing]
        below = grid.iloc[top + 1 :]
        labels = {cell for _, column in below.items() for cell in column.unique()}
        again = [cell for cell in first if cell in labels]
        if len(first) == 1 and not again and not grid.iloc[top, 1:].any():
            continue  # A title.
        numbered = [str(n) for n in range(len(first) + 1)]
        counts_up = len(first) > 3 and first in (numbered[1:], numbered[:-1])
        if not counts_up and (len(set(first)) < len(first) or 2 * len(again) >= len(first)):
            grid = grid.iloc[top:]
            above = grid.index[0] - 1 if top else 0
            break
        return under_header(path, list(grid.iloc[top]), below), None
    return grid.set_axis([str(n + 1) for n in range(grid.shape[1])], axis=1), above


def _column_of_ids(table: pd.DataFrame) -> str | None:
    """The first, if each row has its own value there, and those are not the labels."""
    if table.shape[1] < 3 or list(table.columns).count(table.columns[0]) > 1:
        return None
    first = table.iloc[:, 0]
    labels = {cell for _, column in table.iloc[:, 1:].items() for cell in column.unique()}
    if not first.is_unique or (first == "").any():
        return None
    numbers = pd.to_numeric(first, errors="coerce")
    counts_up = len(first) > 3 and (numbers.diff().iloc[1:] == 1).all()
    is_rating = (
        numbers.notna().all() and len(labels) > _FEW_LABELS and not numbers.is_monotonic_increasing
    )
    is_id = counts_up or not table.columns[0] or (first.isin(labels).mean() < 0.5 and not is_rating)
    return str(table.columns[0]) if is_id else None


def _may_be_long(cells: pd.DataFrame) -> bool:
    """Three full columns with no header may as well be task, worker and label."""
    is_full = cells.shape[1] == 3 and (cells != "").all(axis=None)
    return bool(is_full and not cells.iloc[:, :2].duplicated().any())
