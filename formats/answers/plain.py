"""Tables with a row an answer."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ...core.errors import InputError, suggest
from ..options import ReadOptions
from ..tables import column_key, pick_columns
from . import names
from .exports import Export, column, varying

_TIMES = {"time": ("timestamp",), "seconds": ("work_seconds",)}


def matches(header: Sequence[str], options: ReadOptions) -> bool:
    def has(asked: str | None, usual: names.Names) -> bool:
        return bool(names.best(header, [[asked]] if asked else usual))

    tasks = (*names.TASKS, *names.LIKELY_TASKS)
    return has(options.task, tasks) and has(options.worker, names.WORKERS)


def read(path: Path, table: pd.DataFrame, options: ReadOptions) -> Export:
    timing = pick_columns(path, table, _TIMES)
    rows = pd.DataFrame({name: timing[name].array for name in timing}, index=table.index)
    asked = {column_key(name) for name in (options.task, options.worker, *options.answer) if name}
    free = [name for name in table.columns if column_key(name) not in asked]
    worker = options.worker or only(path, "worker", names.best(free, names.WORKERS), table)
    rows["worker"] = named(path, table, worker).array
    notes = []
    if not (task := options.task):
        if evident := names.best(free, names.TASKS):
            task = only(path, "task", evident, table)
        else:
            task = _likely_task(path, table, free, rows["worker"])
            notes.append(f"took the column {task!r} for the task.")
    rows["task"] = named(path, table, task).array
    others = [n for n in table.columns if column_key(n) not in map(column_key, (task, worker))]
    likely = names.best(others, names.LABELS)
    if not likely and not options.answer:
        likely = _likely_labels(table.loc[:, table.columns.isin(others)], rows["task"])
        notes += [f"took the column {name!r} for the label." for name in likely]
    return Export(rows, table, likely, titles={"task": task, "worker": worker}, notes=notes)


def named(path: Path, table: pd.DataFrame, title: str) -> pd.Series[str]:
    if (cells := column(table, title)) is None:
        raise InputError(f"{path} has no column {title!r}. {suggest(title, table.columns)}")
    if list(table.columns).count(str(cells.name)) > 1:
        raise InputError(f"{path} has two columns named {cells.name!r}. Rename one.")
    return cells


def only(path: Path, what: str, found: Sequence[str], table: pd.DataFrame) -> str:
    if len(found) == 1:
        return found[0]
    problem = f"no column is evidently the {what}"
    if found:
        problem = f"the columns {' and '.join(map(repr, found))} could each be the {what}"
    raise InputError(
        f"{path}: {problem}. Name it with {names.option(what)}. "
        f"The columns are: {', '.join(table.columns)[:600]}"
    )


def _likely_task(path: Path, table: pd.DataFrame, free: list[str], workers: pd.Series[str]) -> str:
    """An `id` may number the rows, and a `doc_id` may stand for many tasks. A task has several
    answers, and few workers answer it twice."""

    def fits(title: str) -> bool:
        pairs = pd.DataFrame({"task": named(path, table, title).array, "worker": workers.array})
        return bool(pairs["task"].duplicated().any() and pairs.duplicated().mean() <= 0.1)

    fitting = [n for n in names.best(free, [names.flat(names.LIKELY_TASKS)]) if fits(n)]
    # Of an id and the text that it stands for, either will do.
    counts = {table[name].nunique() for name in fitting}
    if len(counts) == 1 and counts == {len(table[fitting].drop_duplicates())}:
        return names.best(fitting, names.LIKELY_TASKS)[0]
    return only(path, "task", fitting, table)


def _likely_labels(fields: pd.DataFrame, tasks: pd.Series[str]) -> list[str]:
    """A `category` on which all of a task's workers agree, while they differ in another column, is
    likelier to be an input."""
    found = names.best(list(fields.columns), [names.LIKELY_LABELS])
    if found and fields.shape[1] > 1:
        differing = varying(fields, tasks)
        if differing:
            found = [name for name in found if name in differing]
    return found if len(found) == 1 else []
