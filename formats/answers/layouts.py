"""Tells a file's layout from its header."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from types import ModuleType

import pandas as pd

from ...core.errors import InputError
from ..options import ReadOptions
from ..tables import NoHeaderError, TableFile, column_key
from . import (
    argilla,
    community_notes,
    counts,
    crowdflower,
    label_studio,
    mturk,
    names,
    nested,
    plain,
    polis,
    potato,
    prodigy,
    toloka,
    wide,
    zooniverse,
)
from .exports import Export

_PLATFORMS = (
    mturk,
    toloka,
    crowdflower,
    label_studio,
    argilla,
    prodigy,
    zooniverse,
    potato,
    polis,
    community_notes,
)
"""Each has `matches(header)` and `read(path, table)`. One that may lack the task or the worker
names their `COLUMNS`."""
_OF_PAIRS = re.compile(r"winner|loser|chosen|wins.*|model[ab]")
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

    if options.wide or options.counts:
        export = _counted(file, options) if options.counts else None
        export = export or wide.read(file, options)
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
        if title and (plain.titles_in(list(inputs.columns), title) or not _is_own(what, title)):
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
    tasks = [[options.task]] if options.task else names.ANY_TASKS
    workers = [[options.worker]] if options.worker else names.WORKERS
    has_task, has_worker = names.best(columns, tasks), names.best(columns, workers)
    if has_task and not has_worker:
        table = file.table(lambda cells: list(cells) == columns, "a task")
        rows = nested.as_rows(file.path, table, options)
        if rows is not None and plain.matches(list(rows.columns), options):
            return plain.read(file.path, rows, options)
    if not (has_worker or options.worker) and (
        export := _counted(file, options) or (None if options.answer else wide.read(file, options))
    ):
        return export
    lacking = [what for what, found in (("task", has_task), ("worker", has_worker)) if not found]
    if absent := [title for name in lacking if (title := getattr(options, name))]:
        plain.named(file.path, pd.DataFrame(columns=columns), absent[0])
    advice = "Name the column with " + " and ".join(map(names.option, lacking or ["task"]))
    if "_unit_id" in columns:
        advice = "Download CrowdFlower's full report, which has a row for each judgment"
    elif any(_OF_PAIRS.fullmatch(column_key(name)) for name in columns):
        advice = (
            "For votes between pairs, call the columns left, right and winner, or winner and "
            "loser, with count if a row stands for several votes"
        )
    elif not names.best(columns, (*names.LABELS, names.LIKELY_LABELS)):
        advice += "" if options.answer else ", and the answers' with --answer COLUMN"
        if has_worker:
            advice += f". If the other columns are tasks, say --wide --worker {has_worker[0]!r}"
        else:
            advice += (
                f". If the other columns are workers, say {names.option('wide', '')}. If they "
                "count the votes for each class, say --counts"
            )
    elif not has_worker:
        advice += ". If a row stands for several workers' votes, call their number count"
    what = " or the ".join(lacking or ["answers"])
    raise InputError(
        f"{file.path} has no header with a column for the {what}. "
        f"It has: {', '.join(columns)[:600]}\n{advice}."
    )


def _counted(file: TableFile, options: ReadOptions) -> Export | None:
    """A table of task, label and count."""
    wanted = (
        [[options.task]] if options.task else names.ANY_TASKS,
        [options.answer] if options.answer else (*names.LABELS, names.LIKELY_LABELS),
    )

    def is_header(cells: Sequence[str]) -> bool:
        return all(names.best(cells, usual) for usual in (*wanted, names.COUNTS))

    if not file.has_header(is_header):
        return None
    table = file.table(is_header, "counts")
    task, label = (
        plain.named(file.path, table, names.best(list(table.columns), n)[0]) for n in wanted
    )
    count = counts.column_of_counts(table)
    if count is None or task.is_unique:  # The count is then of all the task's votes.
        return None
    return counts.export_of(file.path, task, label, plain.named(file.path, table, count))
