"""Named numbers that items have, and settings that change from some item on."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Mapping
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Ints, Values
from .distributions import Trait
from .items import ItemTable
from .streams import Stream, derive

T = TypeVar("T")


class Eras(Generic[T]):
    """What new items are like, from each item on.

    Items below 0 stand outside the run. Those of a gold pool are as the first items were, and
    those of a test set, far below, are as new items are now.
    """

    def __init__(self, first: T) -> None:
        self._starts, self.all = [np.iinfo(np.int64).min // 2], [first]

    def change(self, item: int, value: T) -> None:
        if value != self.all[-1]:
            kept = bisect_left(self._starts, item)
            self._starts[kept:], self.all[kept:] = [item], [value]

    def map(self, items: Ints, draw: Callable[[T, Ints], Values]) -> Values:
        """`draw` for each era's part of these items, put together in their order."""
        if len(self.all) == 1 or not len(items):
            return draw(self.all[0], items)
        era = np.searchsorted(self._starts, items, side="right") - 1
        if (first := era.min()) == era.max():
            return draw(self.all[first], items)
        order = np.argsort(era, kind="stable")
        parts = np.split(order, np.flatnonzero(np.diff(era[order])) + 1)
        drawn = np.concatenate([draw(self.all[era[rows[0]]], items[rows]) for rows in parts])
        values = np.empty_like(drawn)
        values[order] = drawn
        return values


def held_out_items(count: int) -> Ints:
    """Ids that no item of a run has."""
    return np.iinfo(np.int64).min + np.arange(count)


class ItemTraits(ItemTable):
    """Each is a keyed draw, or comes from a table whose blank cells are drawn."""

    def __init__(
        self, drawn: Mapping[str, Trait], stream: Stream, table: Mapping[str, Floats] | None = None
    ) -> None:
        super().__init__(table)
        self.eras, self._stream = Eras(dict(drawn)), stream

    @property
    def names(self) -> Collection[str]:
        return [*(self.eras.all[0] | self.columns)]

    def column(self, name: str, items: Ints) -> NDArray[Any]:
        if name not in self.eras.all[0]:
            return super().column(name, self._rows(name, items))
        key, purpose = self._stream.key, f"trait {name}"
        drawn = self.eras.map(items, lambda era, own: era[name].draw(derive(key, own), purpose))
        if name not in self.columns:
            return drawn
        given = self.columns[name][self._rows(name, items)]
        return np.where(np.isnan(given), drawn, given)

    def of(self, items: Ints) -> dict[str, Floats]:
        return {name: self.column(name, items) for name in self.names}

    def _rows(self, name: str, items: Ints) -> Ints:
        """An item of a test set is like a random row of the table."""
        if items.min(initial=0) >= 0:
            return items
        rows = self._stream.at(items, "row") * len(self.columns.get(name, ()))
        return np.where(items < 0, rows.astype(np.int64), items)
