"""Reads files of true labels."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ..options import ReadOptions
from ..tables import NoHeaderError, TableFile
from . import names, plain
from .labels import IF_MISSING, like_classes, to_numbers
from .layouts import from_platform, platform_of
from .questions import choose_columns
from .rows import counted, one_a_row
from .values import absent, ids, plain_cells


def read_truth(
    path: Path | TableFile, options: ReadOptions | None = None, classes: pd.Index[str] | None = None
) -> pd.Series[Any]:
    """The true label of each task. A blank label means that it is not known. From a platform's
    export, these are the known answers to its control tasks. The options are those of the answers,
    but `task` and `answer` count only if this file has such columns.
    Labels are spelt as `classes` are."""
    file, options = (
        path if isinstance(path, TableFile) else TableFile(path),
        options or ReadOptions(),
    )
    path = file.path
    table = _true_labels(file, ReadOptions(answer=options.answer, task=options.task))
    table["truth"] = plain_cells(table["truth"]).array
    distinct = table["truth"].unique()
    unknown = [
        text for found in absent(distinct, options, doubtful=True).values() for text in found
    ]
    unknown = [text for text in unknown if classes is None or text not in classes]
    table = table[~table["truth"].isin(["", *unknown])]
    if table.empty:
        raise InputError(f"{path} holds no labels that are known to be true")
    labels: pd.Series[Any] = table["truth"]
    if options.are_ratings:
        labels = to_numbers(path, labels, options.range or (-np.inf, np.inf), IF_MISSING)
    elif classes is not None:
        labels = like_classes(labels, classes)
    tasks = ids(path, table["task"], "task")
    table = table.assign(task=tasks.array, truth=labels.array).drop_duplicates()
    if (again := table["task"].duplicated()).any():
        twice = table["task"][again].iloc[0]
        first, second = table.index[table["task"] == twice][:2]
        raise InputError(
            f"{path}, {table.index.name or 'line'}s {first} and {second}: "
            f"task {twice!r} has two true labels"
        )
    return table.set_index("task")["truth"]


def _true_labels(file: TableFile, options: ReadOptions) -> pd.DataFrame:
    tasks = (options.task.split("+")[:1] if options.task else [], *names.TASKS, *names.LIKELY_TASKS)
    truths = (*names.TRUTHS[:-1], options.answer, names.TRUTHS[-1])

    def is_header(cells: Sequence[str]) -> bool:
        return bool(platform_of(cells) or (names.best(cells, tasks) and names.best(cells, truths)))

    synonyms = [names.flat(tasks), names.flat(truths)]
    try:
        table = file.table(
            is_header, "the columns task and truth", is_later_header=is_header, synonyms=synonyms
        )
    except NoHeaderError as error:
        if len(error.columns) != 1 or names.best(error.columns, (*tasks, *truths)):
            raise
        labels = file.grid().iloc[:, 0]  # As MACE takes them: a label a line.
        return pd.DataFrame({"task": labels.index.astype(str), "truth": labels})
    if platform := platform_of(list(table.columns)):
        export = from_platform(file, platform, table, options)
        if not export.gold:
            raise InputError(
                f"{file.path} is an export with no known answers. Give a file of task,truth."
            )
        columns = choose_columns(file.path, export, counted(export)[0], options.answer)
        gold = pd.DataFrame(
            {n: export.gold[n].array if n in export.gold else "" for n in columns},
            export.rows.index,
        )
        known, _ = one_a_row(file.path, export, gold, np.ones(len(gold), dtype=bool))
        return known[["task", "label"]].rename(columns={"label": "truth"})
    picked = {}
    for what, usual in (("task", tasks), ("truth", truths)):
        if len(found := names.best(list(table.columns), usual)) > 1:
            raise InputError(
                f"{file.path}: the columns {' and '.join(map(repr, found))} could each be the "
                f"{what}. Keep the name '{what}' for the one you mean."
            )
        is_named = (
            what == "task" and options.task and plain.titles_in(list(table.columns), options.task)
        )
        picked[what] = plain.named(file.path, table, (is_named and options.task) or found[0]).array
    return pd.DataFrame(picked, index=table.index)
