"""Finds columns by their names, however those are spelt."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

import pandas as pd

from ...core.errors import InputError

HeaderTest = Callable[[Sequence[str]], bool]


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """A column's name without letter case, spaces or punctuation: `Task ID` is `taskid`."""
    return re.sub(r"[\W_]+", "", name.casefold())


def has_columns(wanted: Mapping[str, Sequence[str]]) -> HeaderTest:
    spellings = [set(map(column_key, (name, *others))) for name, others in wanted.items()]
    return lambda cells: all(names & set(map(column_key, cells)) for names in spellings)


def describe_columns(wanted: Mapping[str, Sequence[str]]) -> str:
    names = (
        f"{name} (or {', '.join(others)})" if others else name for name, others in wanted.items()
    )
    return f"the columns {', '.join(names)}"


def pick_columns(
    path: Path, table: pd.DataFrame, wanted: Mapping[str, Sequence[str]]
) -> pd.DataFrame:
    """Those of the wanted columns that `table` has. A column's own name beats its other names."""
    keys = [column_key(title) for title in table.columns]
    picked = {}
    for name, others in wanted.items():
        spellings = {column_key(name)} if column_key(name) in keys else set(map(column_key, others))
        places = [place for place, key in enumerate(keys) if key in spellings]
        if len(places) > 1:
            titles = " and ".join(repr(table.columns[place]) for place in places)
            raise InputError(
                f"{path}: the columns {titles} could each be the {name}. "
                f"Keep the name '{name}' for the one you mean."
            )
        if places:
            picked[name] = table.iloc[:, places[0]]
    return pd.DataFrame(picked)
