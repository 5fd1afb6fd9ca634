"""Reads a network's edge list."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..core.arrays import Ints
from ..core.errors import InputError, suggest
from .tables import read_columns

_COLUMNS = {"source": ("from", "u", "a", "node1"), "target": ("to", "v", "b", "node2")}


def read_edges(path: Path, names: Sequence[str | None]) -> Ints:
    """[edge, end]: places among `names`. An account without a name goes by its place, from 0."""
    table = read_columns(path, _COLUMNS)
    if table.empty:
        raise InputError(f"{path} has no edges under its header")
    named = {name: place for place, name in enumerate(names) if name is not None}
    places = {str(place): place for place, name in enumerate(names) if name is None} | named
    for line, ends in zip(table.index, table.to_numpy().tolist(), strict=True):
        for end in ends:
            if end not in places:
                hint = suggest(end, named) if named else f"They go from 0 to {len(names) - 1}."
                raise InputError(f"{path}, line {line}: no account at time 0 is {end!r}. {hint}")
        if ends[0] == ends[1]:
            raise InputError(f"{path}, line {line}: {ends[0]!r} is its own neighbour")
    return np.array(table.map(places.get), dtype=np.int64)
