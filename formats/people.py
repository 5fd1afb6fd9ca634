"""Reads a table with a row for each agent, or for each task."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.arrays import Floats, Values
from ..core.distributions import Range
from ..core.errors import InputError, nearest
from .spreadsheet import from_text
from .tables import column_key, read_table
from .tables.numbers import either_way, refuse_sums, with_points

_NAMES = ("name", "id", "worker", "workerid")
_A_SLIP = 0.75
"""From this likeness on, a column's name is taken for a misspelt trait: `bais` is one."""


@dataclass(frozen=True)
class People:
    count: int
    names: list[str] | None
    traits: dict[str, Floats]
    """NaN where a cell is blank."""
    attributes: dict[str, Values]
    """Floats for a column of numbers, and otherwise text."""
    notes: list[str]


def read_people(
    path: Path,
    traits: Mapping[str, Range],
    reserved: Collection[str],
    titles: Collection[str] = _NAMES,
) -> People:
    """`reserved` are the names that are no trait of one row, and cannot be an attribute's.
    `titles` are those that the column of names may have."""
    by_key = {column_key(name): name for name in (*reserved, *traits) if name != "name"}

    def is_header(cells: Collection[str]) -> bool:
        return not set(map(column_key, cells)).isdisjoint([*by_key, *titles])

    usual = "fallibility" if "fallibility" in traits else "difficulty"
    table = read_table(path, is_header, f"a column for name or for a trait, such as {usual}")
    table = table.loc[:, (table.columns != "") & (table != "").any()].map(from_text)
    if table.empty:
        raise InputError(f"{path} has no rows under its header")
    keys = pd.Index(map(column_key, table.columns))
    if keys.has_duplicates:
        raise InputError(f"{path} has the column {table.columns[keys.duplicated()][0]!r} twice")
    naming = next((key for key in titles if key in keys), None)
    refuse_sums(path, table.iloc[:, 0], "person")
    of_traits = table.loc[:, [by_key.get(key) in traits for key in keys]].to_numpy().ravel()
    spellings = pd.Series(pd.unique(of_traits)[:1000], dtype=str)
    names, own, attributes, notes = None, {}, {}, []
    for key, (title, cells) in zip(keys, table.items(), strict=True):
        if key == naming:
            names = _names(path, cells)
        elif (name := by_key.get(key)) in traits:
            own[str(name)] = _numbers(path, cells, traits[str(name)], spellings)
        elif name is not None:
            raise InputError(
                f"{path}: {name} cannot differ from row to row. Rename the column to keep it as "
                "an attribute, or give each of its values a population"
            )
        else:
            attributes[str(title)] = _attribute(cells, spellings)
            if match := nearest(title, traits):
                if SequenceMatcher(None, key, column_key(match)).ratio() >= _A_SLIP:
                    raise InputError(
                        f"{path}: there is no trait {title!r}. Did you mean '{match}'? If it is "
                        "a column of your own, rename it or name it under traits"
                    )
                notes.append(
                    f"{path.name}: {title!r} is kept as an attribute. Did you mean {match}?"
                )
    return People(len(table), names, own, attributes, notes)


def _names(path: Path, cells: "pd.Series[str]") -> list[str]:
    if (odd := cells.duplicated() | (cells == "")).any():
        raise InputError(f"{path}, line {odd.idxmax()}: each row needs a name of its own")
    return list(cells)


def _numbers(
    path: Path, cells: "pd.Series[str]", allowed: Range, others: "pd.Series[str]"
) -> Floats:
    numbers = np.full(len(cells), np.nan)
    rows = zip(cells.index, *_with_points(cells, others), strict=True)
    for place, (line, text, is_unclear) in enumerate(rows):
        try:
            if is_unclear:
                raise InputError(either_way(text))
            numbers[place] = allowed.number(text) if text else np.nan
        except InputError as error:
            raise InputError(f"{path}, line {line}: {cells.name}: {error}") from None
    return numbers


def _attribute(cells: "pd.Series[str]", others: "pd.Series[str]") -> Values:
    """Numbers, unless a cell is none, is unclear, or has a leading zero as a postcode may."""
    texts, unclear = _with_points(cells, others)
    numbers = pd.to_numeric(texts.mask(unclear), errors="coerce").to_numpy(float)
    is_numeric = np.array_equal(np.isnan(numbers), cells == "")
    return numbers if is_numeric and not cells.str.match(r"0\d").any() else np.array(cells, object)


def _with_points(
    cells: "pd.Series[str]", others: "pd.Series[str]"
) -> "tuple[pd.Series[str], pd.Series[bool]]":
    """`others` are cells that may show what a comma is."""
    texts, unclear = with_points(pd.concat([cells, others], ignore_index=True))
    return texts.head(len(cells)), unclear.head(len(cells))
