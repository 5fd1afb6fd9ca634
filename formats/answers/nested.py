"""Records of a task each, whose answers are a list inside: of objects that name their worker, or of
labels beside a list of workers."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import pandas as pd

from ...core.errors import InputError
from ..options import ReadOptions
from ..tables import column_key, flat_table, place
from . import names
from .exports import lists_in, parsed


def as_rows(path: Path, table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame | None:
    """A row an answer, with the task's own columns. `None` if the table has no such lists."""
    lists = {}
    for title, cells in table.loc[:, ~table.columns.duplicated()].items():
        first = cells[~cells.isin(["", "[]"])].head(1)
        if len(first) and isinstance(value := parsed(first.iloc[0]), list) and value:
            lists[str(title)] = value[0]
    workers = [[options.worker]] if options.worker else names.WORKERS
    objects = [
        n for n, one in lists.items() if isinstance(one, dict) and names.best(list(one), workers)
    ]
    plurals = {column_key(name) + end for name in names.flat(workers) for end in ("", "s")}
    people = [name for name in lists if column_key(name) in plurals]
    if len(objects) == 1:
        answers = lists_in(path, table[objects[0]])
    elif len(people) == 1:
        # Lists of another length, such as a text's tokens, are the task's own.
        sizes = [len(one) for one in lists_in(path, table[people[0]])]
        beside = [
            n for n in lists if n != people[0] and len(lists_in(path, table[n])[0]) == sizes[0]
        ]
        titles = {options.worker or "worker": people[0]} | {_singular(n): n for n in beside}
        answers = side_by_side(path, table, titles)
    else:
        return None
    places = [n for n, ones in enumerate(answers) for one in ones if isinstance(one, dict)]
    inner = flat_table(path, [one for ones in answers for one in ones if isinstance(one, dict)])
    outer = table.drop(columns=list(lists)).iloc[places]
    # An answer's own id is not the task's, and the task's own label is no worker's.
    inner = inner.loc[:, [not (name == "id" and name in outer) for name in inner.columns]]
    outer = outer.rename(
        columns=lambda name: (
            f"task.{name}" if name in inner or names.best([name], names.LABELS) else name
        )
    )
    return pd.concat([outer, inner.set_axis(outer.index)], axis=1)


def side_by_side(
    path: Path, table: pd.DataFrame, titles: dict[str, str]
) -> list[list[dict[str, Any]]]:
    """For each row, objects with these keys, from the lists in the columns of these titles."""
    answers = []
    for row, lists in enumerate(
        zip(*(lists_in(path, table[t]) for t in titles.values()), strict=True)
    ):
        if len(set(map(len, lists))) > 1:
            raise InputError(
                f"{place(path, table.iloc[[row]], [True])}: "
                f"the lists {' and '.join(titles.values())} differ in length"
            )
        answers.append([dict(zip(titles, one, strict=True)) for one in zip(*lists, strict=True)])
    return answers


def _singular(name: str) -> str:
    known = names.best([name.removesuffix("s")], [*names.LABELS, names.LIKELY_LABELS])
    return known[0] if known else name
