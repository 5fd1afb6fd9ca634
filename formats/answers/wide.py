"""Tables with a row a task and a column a worker: as people keep them in a spreadsheet, or as MACE
takes them, with no header and no ids."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ..options import ReadOptions
from ..tables import TableFile, column_key, under_header
from ..tables.numbers import refuse_sums
from . import names
from .exports import Export
from .plain import named
from .questions import matching

_NO_WORKER = re.compile(
    r"(gold|truth|true|groundtruth|majority|consensus|final|adjudicated|agreed|aggregated?|expected"
    r"|correct|mean|median|average|avg|total)(label|answer|vote|class|rating|score)?"
    r"|label|agree(ment)?|batch|split|round|time(stamp)?|date|text"
)
_TASKS = (*names.TASKS, *names.LIKELY_TASKS)
_FEW_LABELS = 10


def read(file: TableFile, options: ReadOptions) -> Export | None:
    """Unless the user said that the file is wide, `None` where that is not evident."""
    path, key = file.path, options.task or options.worker
    is_turned = bool(options.worker and not options.task)

    def is_header(cells: Sequence[str]) -> bool:
        return sum(map(bool, cells)) > 1 and bool(names.best(cells, [[key]] if key else _TASKS))

    def is_later_header(cells: Sequence[str]) -> bool:
        return is_header(cells) and len(set(cells)) == len(cells)

    table, above = None, None
    if (key and options.wide) or file.has_header(is_header):
        table = file.table(is_header, f"the column {key}", is_later_header=is_later_header)
        # A row of labels such as `question` and `comment` is no header.
        if not key and table.isin(names.best(list(table.columns), _TASKS)).any(axis=None):
            table = None
    if table is None:
        if key:
            return None
        table, above = _table_without_ids(path, file.grid(), options.missing)
    if not key:
        full = [str(name) for name, column in table.items() if (column != "").all()]
        found = names.best(list(table.columns), names.TASKS) or names.best(full, _TASKS)
        key = found[0] if found else _column_of_ids(table)
    if key is not None:
        ids = named(path, table, key)
    elif above is None:
        ids = pd.Series(np.arange(len(table)) + 1, table.index).astype(str)
    else:  # MACE counts blank lines too, and its other files match them line for line.
        ids = pd.Series(table.index - above, table.index).astype(str)
    cells = table.loc[:, table.columns != (None if key is None else ids.name)]
    cells = cells.loc[:, (cells != "").any().to_numpy()]
    answers = cells.mask(cells.isin(list(options.missing)), "")
    if options.answer and options.wide:
        workers = matching(path, list(cells.columns), options.answer)
    else:
        workers = _workers(path, answers, is_wide=options.wide)
    if not options.wide and not _is_evident(ids, answers[workers], cells.shape[1], above is None):
        return None
    if twins := [name for name in cells.columns[cells.columns.duplicated()] if name in workers]:
        raise InputError(f"{path} has two columns named {twins[0]!r}. Rename one.")
    row, column = ("worker", "task") if is_turned else ("task", "worker")
    if cells[workers].iloc[-1:].stack().str.fullmatch(r"[-\d.,]*").all():
        refuse_sums(path, ids, row)
    note = f"read {len(workers):,} columns as a {column} each"
    if key is None:
        note += f", and numbered the {row}s from 1"
    if others := [name or "a column with no name" for name in cells.columns if name not in workers]:
        note += f", and left out {', '.join(others)[:300]}"
    long = _long(ids, cells[workers]).set_axis([row, column, "label"], axis=1)
    titles = {row: str(ids.name)}
    return Export(
        long[["task", "worker"]], long[["label"]], ["label"], titles=titles, notes=[f"{note}."]
    )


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


def _workers(path: Path, cells: pd.DataFrame, *, is_wide: bool) -> list[str]:
    """The columns that hold the same labels as others do. Texts, remarks and verdicts do not."""
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    def is_named_as_worker(name: str) -> bool:
        key = column_key(name)
        return bool(name) and not (
            _NO_WORKER.fullmatch(key) or names.REMARKS.fullmatch(key) or names.best([name], _TASKS)
        )

    cells = cells.loc[:, [is_named_as_worker(name) for name in cells.columns]]
    titles = list(dict.fromkeys(cells.columns))
    long = _long(cells.index.to_series().astype(str), cells)
    if long.empty:
        return titles
    column = pd.Index(titles).get_indexer(pd.Index(long["column"]))
    label, labels = pd.factorize(long["label"].str.casefold())
    numbers = pd.to_numeric(pd.Series(labels).str.replace(",", "."), "coerce").to_numpy(float)
    if np.isfinite(numbers).sum() > _FEW_LABELS:  # Two raters seldom give the very same number.
        spread = np.subtract(*np.nanpercentile(numbers[label], [75, 25])) or 1
        bands = np.char.mod("%g", np.floor(numbers / spread))
        label = pd.factorize(np.where(np.isfinite(numbers), bands, labels))[0][label]
    uses = sparse.csr_array(
        (np.ones(len(label)), (column, label)), shape=(len(titles), label.max() + 1)
    )
    is_shared = (np.asarray((uses > 0).sum(axis=0)) > 1).astype(float)
    shared, given = uses @ is_shared, np.bincount(column, minlength=len(titles))
    is_alike = shared >= np.maximum(given, 1) / 2
    if is_wide:  # A worker may have labels of its own, but not a new one for most tasks.
        is_alike |= (shared > 0) & ((uses > 0).sum(axis=1) <= given / 2)
    alike = np.flatnonzero(is_alike)
    if is_wide and len(alike) < 2:
        return titles
    count, group = connected_components(uses[alike] @ uses[alike].T) if len(alike) else (0, alike)
    if count > 1:
        one, other = (titles[alike[group == n][0]] for n in (0, 1))
        raise InputError(
            f"{path}: the columns {one!r} and {other!r} answer different questions. If there is a "
            f"column a worker, say {names.option('wide', '')} and name those columns with "
            f"{names.option('answer')}, with * for any text. The columns are: "
            f"{', '.join(titles)[:600]}"
        )
    return [titles[place] for place in alike]


def _is_evident(ids: pd.Series[str], cells: pd.DataFrame, width: int, has_header: bool) -> bool:
    if cells.shape[1] < 2 or not ids[ids != ""].is_unique:
        return False
    numbers = cells.apply(pd.to_numeric, errors="coerce")
    sums = numbers.sum(axis=1).round(3)
    if numbers.notna().all(axis=None) and len(cells) > 3 and sums.nunique() == 1:
        return False  # These are counts of votes, or a 1 under the class.
    if has_header:
        return ids.name is not None or cells.shape[1] == width
    # Three full columns may as well be task, worker and label.
    maybe_long = (
        width == 3 and (cells != "").all(axis=None) and not cells.iloc[:, :2].duplicated().any()
    )
    return cells.shape[1] == width and not maybe_long
