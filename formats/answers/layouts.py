"""Tells a file's layout from its header."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from types import ModuleType

import pandas as pd

from ...core.errors import InputError
from ..options import ReadOptions
from ..tables import NoHeaderError, TableFile
from . import argilla, crowdflower, label_studio, mturk, names, nested, plain, prodigy, toloka, wide
from .exports import Export, column

_PLATFORMS = (mturk, toloka, crowdflower, label_studio, argilla, prodigy)
"""Each has `matches(header)` and `read(path, table)`. One that may lack the task or the worker
names their `COLUMNS`."""
_SYNONYMS = [
    names.flat(names.TASKS),
    names.flat(names.WORKERS),
    names.flat(names.LABELS, [names.LIKELY_LABELS]),
]


def platform_of(header: Sequence[str]) -> ModuleType | None:
    return next((platform for platform in _PLATFORMS if platform.matches(header)), None)


def read_export(file: TableFile, options: ReadOptions) -> Export:
    def is_header(cells: Sequence[str]) -> bool:
        return platform_of(cells) is not None or plain.matches(cells, options)

    if options.wide:
        export = wide.read(file, options)
        assert export
        return export
    try:
        table = file.table(is_header, "answers", is_later_header=is_header, synonyms=_SYNONYMS)
    except NoHeaderError as error:
        return _other_layout(file, options, error)
    if platform := platform_of(list(table.columns)):
        return from_platform(file, platform, table, options)
    return plain.read(file.path, table, options)


def from_platform(
    file: TableFile, platform: ModuleType, table: pd.DataFrame, options: ReadOptions
) -> Export:
    export: Export = platform.read(file.path, table)
    rows, inputs = export.rows.copy(), table if export.inputs is None else export.inputs
    for what, title in (("task", options.task), ("worker", options.worker)):
        if title and (column(inputs, title) is not None or not _is_own(what, title)):
            rows[what] = plain.named(file.path, inputs, title).array
        elif what not in rows:
            raise InputError(
                f"{file.path} has no column {platform.COLUMNS[what]}. Export it with that column, "
                f"or name another with {names.option(what)}. "
                f"The columns are: {', '.join(table.columns)[:600]}"
            )
    return replace(export, rows=rows)


def _is_own(what: str, title: str) -> bool:
    """Whether the title is what a nested export calls the task or the worker anyway."""
    return title in {"task": ("id",), "worker": ("completed_by", "annotator", "user_id")}[what]


def _other_layout(file: TableFile, options: ReadOptions, error: NoHeaderError) -> Export:
    columns = list(error.columns)
    if not columns:
        raise error
    tasks = [[options.task]] if options.task else (*names.TASKS, *names.LIKELY_TASKS)
    workers = [[options.worker]] if options.worker else names.WORKERS
    has_task, has_worker = names.best(columns, tasks), names.best(columns, workers)
    if has_task and not has_worker:
        table = file.table(lambda cells: list(cells) == columns, "a task")
        rows = nested.as_rows(file.path, table, options)
        if rows is not None and plain.matches(list(rows.columns), options):
            return plain.read(file.path, rows, options)
    if not (has_worker or options.worker or options.answer) and (
        export := wide.read(file, options)
    ):
        return export
    lacking = [what for what, found in (("task", has_task), ("worker", has_worker)) if not found]
    if absent := [title for name in lacking if (title := getattr(options, name))]:
        plain.named(file.path, pd.DataFrame(columns=columns), absent[0])
    what = " or the ".join(lacking or ["answers"])
    flags = " and ".join(names.option(what) for what in lacking or ("task", "worker"))
    as_wide = "a column a task, --wide with --worker" if has_worker else "a column a worker, --wide"
    raise InputError(
        f"{file.path} has no header with a column for the {what}. "
        f"It has: {', '.join(columns)[:600]}\nUse {flags}, --answer COLUMN if the label's name is "
        f"not evident, or for a table with {as_wide} (replay.wide). Exports of Label Studio, "
        "Argilla, Prodigy, MTurk and Toloka, and a CrowdFlower full report, need none of these."
    )
