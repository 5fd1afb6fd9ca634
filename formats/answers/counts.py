"""Tables that count votes and do not name the voters: a column for each class, or a row for each
task and class. Each vote is then a different worker's."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd

from ...core.arrays import Ints
from ...core.errors import InputError
from ..tables import place
from . import names
from .exports import Export
from .labels import to_numbers

MOST_VOTES = 5_000_000


def column_of_counts(table: pd.DataFrame) -> str | None:
    """An `n` that only numbers the rows is none."""
    numbering = [str(n) for n in range(min(len(table), 50) + 1)]
    for name in names.best(list(table.columns), names.COUNTS):
        if name.lower() not in ("n", "num") or list(table[name][:50]) not in (
            numbering[1:],
            numbering[:-1],
        ):
            return name
    return None


def repeated(path: Path, counts: pd.Series[str]) -> Ints:
    """Each row's position, as many times as it counts."""
    hint = f" The column {counts.name} is taken to count votes."
    numbers = to_numbers(path, counts, (-np.inf, np.inf), hint.replace("{", "").replace("}", ""))
    if (bad := (numbers < 0) | (numbers % 1 > 0)).any():
        raise InputError(
            f"{place(path, counts, bad)}: {counts[bad].iloc[0]} is not a whole number of votes. "
            f"If {counts.name} does not count votes, rename that column."
        )
    if numbers.sum() > MOST_VOTES:
        raise InputError(
            f"{path} counts {numbers.sum():,.0f} votes, past the limit of {MOST_VOTES:,}"
        )
    return np.repeat(np.arange(len(counts)), np.asarray(numbers, np.int64))


def without_total(numbers: pd.DataFrame) -> pd.DataFrame:
    is_total = (2 * numbers).eq(numbers.sum(axis=1), axis=0).all() & (numbers.shape[1] > 2)
    return numbers.loc[:, ~is_total]


def are_counts(numbers: pd.DataFrame) -> bool:
    """Raters rise and fall together, so their sum varies more than they do. Counts of a task's
    votes rise at each other's cost, so their sum varies less."""
    values = numbers.fillna(0).to_numpy()
    if len(values) < 4 or values.min() < 0 or (values % 1).any() or not values.var(axis=0).any():
        return False
    ratio = values.sum(axis=1).var() / values.var(axis=0).sum()
    return bool(ratio == 0 or (len(values) >= 20 and values.min() == 0 and ratio < 0.5))


def export_of(
    path: Path, tasks: pd.Series[str], labels: pd.Series[str], counts: pd.Series[str]
) -> Export:
    rows = repeated(path, counts)
    voters = "vote " + pd.RangeIndex(1, len(rows) + 1).astype(str)
    index = tasks.index[rows]
    return Export(
        pd.DataFrame({"task": tasks.array[rows], "worker": voters.array}, index),
        pd.DataFrame({"label": labels.array[rows]}, index),
        ["label"],
        is_melted=True,
        blank="absent",
        titles={"task": str(tasks.name)},
        notes=["read counts of votes, each of which stands for a different worker."],
    )
