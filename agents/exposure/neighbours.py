"""The answers of an agent's neighbours in a network."""

from collections.abc import Callable, Sequence

import numpy as np
from pydantic import Field

from ...core import needs
from ...core.arrays import Bools, Ints, Values, positions
from ...core.errors import InputError, keys_under
from ...core.streams import Stream, uniforms
from ...core.view import View
from .exposure import Exposure, ItemRows, view_of
from .networks import NetworkField


class Neighbours(Exposure, kind="neighbours"):
    """What the agent's neighbours have answered on the item.

    The network spans the accounts of all populations at time 0. One that joins later shares the
    place, and so the neighbours, of one of those.
    """

    requires = (needs.REPEATED_ITEMS,)

    network: NetworkField = Field("small_world", validate_default=True)
    """A kind of network, or the file of an edge list."""

    _size: int = 0
    _edges: Ints
    """`node * size + neighbour`, in rising order."""
    _nodes: Ints
    """By account id."""
    _placed: int = 0
    _items: ItemRows
    """How many answers each has had, and [item, answer] their authors' nodes and themselves."""

    def expect(self, names: Sequence[str | None], stream: Stream) -> None:
        with keys_under("network"):
            if len(names) < 2:
                raise InputError("a network needs at least two accounts at time 0")
            one, other = self.network.edges(names, stream).T
        self._size = size = len(names)
        self._edges = np.unique(np.append(one * size + other, other * size + one))
        self._nodes = ids = np.zeros(0, dtype=np.int64)
        self._items = ItemRows(ids, ids.reshape(0, 1), np.zeros((0, 1), self._answer_type.dtype))

    def joined(self, accounts: Ints, keys: Values) -> None:
        if accounts.max() >= len(self._nodes):
            self._nodes = np.append(self._nodes, np.zeros(accounts.max() + 1, dtype=np.int64))
        places = self._placed + np.arange(len(accounts))
        shared = (uniforms(keys, "node") * self._size).astype(np.int64)
        self._nodes[accounts] = np.where(places < self._size, places, shared)
        self._placed += len(accounts)

    def record(self, accounts: Ints, items: Ints, answers: Values) -> None:
        met = self._items
        rows = met.of(items)
        places = met.arrays[0][rows]
        if places.max() == met.arrays[1].shape[1]:
            met.arrays[1:] = [np.hstack([one, np.zeros_like(one)]) for one in met.arrays[1:]]
        counts, authors, given = met.arrays
        authors[rows, places], given[rows, places] = self._nodes[accounts], answers
        counts[rows] += 1

    def forget(self, still_open: Callable[[Ints], Bools]) -> None:
        self._items.keep(still_open)

    def shown(self, accounts: Ints, items: Ints) -> View:
        rows, kind = self._items.of(items), self._answer_type
        counts, authors, given = self._items.arrays
        row, place = np.nonzero(np.arange(counts[rows].max()) < counts[rows, np.newaxis])
        pairs = self._nodes[accounts][row] * self._size + authors[rows[row], place]
        is_neighbour = positions(self._edges, pairs) >= 0
        row, answers = row[is_neighbour], given[rows[row], place][is_neighbour]
        if width := len(kind.names):
            sums = np.bincount(row * width + answers, minlength=len(rows) * width)
        else:
            sums = np.bincount(row, answers, len(rows))
        count = np.bincount(row, minlength=len(rows))
        return view_of(kind, sums.reshape(len(rows), -1).astype(np.float64), count)
