"""Puts a header on a grid. Files joined end to end have several, and each rules the rows below."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ...core.arrays import Bools
from ...core.errors import InputError
from .cells import check_size, place
from .delimited import DELIMITERS
from .names import HeaderTest, column_key

_STEP = 250_000  # Cells that are copied into lower case at one time.

Synonyms = Sequence[Sequence[str]]
"""Groups of names that mean the same column."""


def under_header(
    path: Path,
    header: list[str],
    grid: pd.DataFrame,
    is_later_header: HeaderTest | None = None,
    synonyms: Synonyms = (),
) -> pd.DataFrame:
    """A row with the header's names, in any spelling and order, is a header too. So is one that
    passes `is_later_header`: its columns that the first header lacks are added."""
    later = _later_headers(path, header, grid, is_later_header, synonyms)
    if not later:
        return _fitted(path, header, grid).set_axis(header, axis=1)
    headers = [tuple(header), *later.values()]
    numbers = {cells: number for number, cells in enumerate(dict.fromkeys(headers))}
    ruling = np.array([numbers[cells] for cells in headers])[
        np.searchsorted(list(later), np.arange(len(grid)), side="right")
    ]
    ruling[list(later)] = -1
    titles, parts = list(header), []
    for cells, number in numbers.items():
        part = _fitted(path, list(cells), grid[ruling == number])
        parts.append(part.set_axis(_places(titles, cells, synonyms), axis=1))
    check_size(path, len(grid), len(titles))
    joined = pd.concat(parts).sort_index(kind="stable").sort_index(axis=1)
    return joined.fillna("").set_axis(titles, axis=1)


def _later_headers(
    path: Path, header: list[str], grid: pd.DataFrame, test: HeaderTest | None, synonyms: Synonyms
) -> dict[int, tuple[str, ...]]:
    """By position in the grid."""
    names = [name for name in (*header, *(n for group in synonyms for n in group)) if name]
    words = [re.split(r"[\W_]+", name.lower()) for name in names]
    spellings = {glue.join(parts) for parts in words for glue in ("", " ", "_", "-", ".")}
    spellings |= {name.lower() for name in names}
    whole = (
        {delimiter.join(header).lower() for delimiter in DELIMITERS} if len(header) > 1 else set()
    )
    likely = _holds_any(grid.iloc[:, :3], (spellings | whole) - {""})
    keys, found = Counter(column_key(name) for name in header if name), {}
    for position, row in zip(np.flatnonzero(likely).tolist(), grid[likely].to_numpy(), strict=True):
        cells = tuple(row[: max(n for n, cell in enumerate(row) if cell) + 1])
        if cells[0].lower() in whole:
            raise InputError(
                f"{path}, line {grid.index[position]}: the separator changes here. "
                "Save the files with the same one before joining them."
            )
        if Counter(column_key(cell) for cell in cells if cell) == keys or (
            test and _is_alike(header, cells, synonyms) and test(cells)
        ):
            found[int(position)] = cells
    return found


def _is_alike(header: list[str], cells: Sequence[str], synonyms: Synonyms) -> bool:
    """A row of data can pass for a header too: the worker `user` gives the label `question`."""
    shared = sum(place < len(header) for place in _places(list(header), cells, synonyms))
    starts_alike = bool(cells[0]) and column_key(cells[0]) == column_key(header[0])
    return starts_alike or shared >= min(3, len(header))


def _holds_any(grid: pd.DataFrame, words: set[str]) -> Bools:
    """Which rows have a cell that is one of the words, in lower case."""
    import pyarrow as pa
    import pyarrow.compute as pc

    wanted, found = pa.array(words, pa.large_string()), np.zeros(len(grid), dtype=bool)
    for _, column in grid.items():
        cells = pa.array(column, pa.large_string())
        for first in range(0, len(cells), _STEP):
            lower = pc.utf8_lower(cells[first : first + _STEP])
            found[first : first + _STEP] |= np.asarray(pc.is_in(lower, wanted))
    return found


def _places(titles: list[str], cells: Sequence[str], synonyms: Synonyms) -> list[int]:
    """Where each of a header's columns goes among `titles`, which grows if it must."""
    meaning = {column_key(name): group[0] for group in synonyms for name in group}
    places: dict[int, int] = {}
    for same in (str, column_key, lambda name: meaning.get(column_key(name), column_key(name))):
        free: dict[str, list[int]] = {}
        for number in sorted(set(range(len(titles))) - set(places.values())):
            free.setdefault(same(titles[number]), []).append(number)
        for number, name in enumerate(cells):
            if number not in places and free.get(same(name)):
                places[number] = free[same(name)].pop(0)
    for number, name in enumerate(cells):
        if number not in places:
            places[number] = len(titles)
            titles.append(name)
    return [places[number] for number in range(len(cells))]


def _fitted(path: Path, header: list[str], grid: pd.DataFrame) -> pd.DataFrame:
    """As wide as the header."""
    width = len(header)
    if grid.shape[1] > width and (beyond := (grid.iloc[:, width:] != "").any(axis=1)).any():
        values = np.flatnonzero(grid[beyond].iloc[0] != "")[-1] + 1
        raise InputError(
            f"{place(path, grid, beyond)}: {values} values under {width} columns. "
            "Put quotes around a value that holds the separator."
        )
    if grid.shape[1] >= width:
        return grid.iloc[:, :width]
    check_size(path, len(grid), width)
    return grid.reindex(columns=range(width), fill_value="").astype(str)
