"""What it means when a worker has several rows for one task."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np
import pandas as pd

from ...core.arrays import Bools, Floats, Ints
from ...core.errors import InputError
from ..tables import column_key, place
from .names import option, words

_OF_ANSWER = {"time", "timestamp", "date", "at", "created", "updated", "submitted", "seconds"}
_OF_ANSWER |= {"confidence"}
_OCCASION = re.compile(
    r"(version|revision|attempt|round|pass|batch|session|day|week)(id|no|number)?"
)
_DATE = r"(\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}).*"
_EPOCH = r"1\d{9}(\d{3})?(\.\d+)?"
_MANY = 10


def pairs_of(table: pd.DataFrame) -> Ints:
    """A number for each task and worker, from categorical columns."""
    task, worker = table["task"].cat, table["worker"].cat
    pairs: Ints = np.asarray(task.codes, np.int64) * len(worker.categories)
    return pairs + np.asarray(worker.codes, np.int64)


def has_repeats(pairs: Ints) -> bool:
    return not np.diff(np.sort(pairs)).all()  # Far quicker than hashing.


def questions_among(path: Path, table: pd.DataFrame, others: pd.DataFrame) -> list[str]:
    """The columns that tell repeats apart as different questions about a task. Unlike a remark or a
    row's number, such a column has the same few values for all of a task's workers. If one
    tells many repeats apart without that, the file is refused."""
    keys = pd.DataFrame({"task": np.asarray(table["task"].cat.codes), "pair": pairs_of(table)})
    left = int(keys.duplicated().sum())
    found: list[str] = []
    doubtful = None
    columns = [(str(name), pd.factorize(cells)[0]) for name, cells in others.items()]
    for name, codes in sorted(columns, key=lambda column: column[1].max()):
        if _OF_ANSWER.intersection(words(name)[-1:]) or 2 * (codes.max() + 1) > len(codes):
            continue
        given = keys[["task", "pair"]].assign(value=codes).drop_duplicates()
        most = given.groupby(["task", "pair"]).size().groupby("task").max().sum()
        is_shared = len(given[["task", "value"]].drop_duplicates()) <= 1.1 * most
        rest = int((more := keys.assign(**{f"_{name}": codes})).duplicated().sum())
        if is_shared and rest <= 0.9 * left and left > 1:
            keys, left, found = more, rest, [*found, name]
        elif left >= _MANY and rest <= left / 20:
            doubtful = doubtful or name
    if doubtful and left >= _MANY:
        raise InputError(
            f"{path}: workers answer a task several times, each with another {doubtful}. If those "
            f"are different tasks, add that column to the task's, as in "
            f"{option('task', f'TASK+{doubtful}')}. If only the newest answer counts, say "
            f"{option('newest', '')}."
        )
    return found


def occasions(others: pd.DataFrame) -> list[str]:
    """Columns such as `round`, which may tell different tasks, or a second thought on the same."""
    return [
        str(name)
        for name, cells in others.items()
        if _OCCASION.fullmatch(column_key(str(name))) or are_times(cells)
    ]


def are_times(cells: pd.Series[str]) -> bool:
    """Ids can look like seconds since 1970, so those need a name too."""
    is_named = {*_OF_ANSWER, "ms", "ts", "epoch"}.intersection(words(str(cells.name)))
    return bool(cells[:100].str.fullmatch(f"{_DATE}|{_EPOCH}" if is_named else _DATE).all())


def replaced(
    path: Path, table: pd.DataFrame, pairs: Ints, time: Floats | None, *, is_told: bool
) -> Bools:
    """Which answers a newer one replaces. Without times, the newer is further down."""
    order = np.arange(len(pairs)) if time is None else np.argsort(time, kind="stable")
    old = np.zeros(len(pairs), dtype=bool)
    old[order] = pd.Index(pairs[order]).duplicated(keep="last")
    distinct = pd.DataFrame({"pair": pairs, "label": table["label"].array})
    if time is not None:
        distinct["time"] = time
    distinct = distinct.drop_duplicates()
    differing = int(distinct.drop(columns="label").duplicated().sum())
    if not is_told and differing >= max(_MANY, len(pairs) / 10):  # Too many to be second thoughts.
        raise InputError(
            f"{place(path, table, old)}: this worker has several answers to this task, and "
            f"{differing:,} answers would be lost in that way. If other columns tell the tasks "
            f"apart, name them all with {option('task', 'A+B')}. If the rows are ticked boxes, "
            "join them as a|b. "
            f"If only the newest counts, say {option('newest', '')}."
        )
    return old
