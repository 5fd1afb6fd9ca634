"""Weighted draws without replacement, at well under a microsecond each."""

from array import array
from bisect import bisect_right
from itertools import repeat

import numpy as np

from ..core.arrays import Floats
from ..core.streams import first_draws, key_of

_MOST_AHEAD = 256


class Lottery:
    """Places from 0, each with a weight."""

    def __init__(self, weights: Floats) -> None:
        self.weights = weights
        edges = np.cumsum(weights)
        self.is_empty = not (len(edges) and edges[-1] > 0)
        self.edges = array("d", b"" if self.is_empty else (edges / edges[-1]).tobytes())

    def place(self, lot: float) -> int:
        """The place that a draw in (0, 1) falls on."""
        return bisect_right(self.edges, lot)


class Picker:
    """One agent's picks. It has draws of its own, and never picks a place twice."""

    __slots__ = ("_ahead", "_blocks", "_key", "_lots", "_top_is_taken", "taken")

    def __init__(self, key: int, wanted: int) -> None:
        """`wanted` is about how many picks it will make."""
        self._key, self._blocks, self._lots = key, 0, array("d")
        self._ahead = min(4 * wanted + 8, _MOST_AHEAD)
        self._top_is_taken = False
        self.taken: set[int] = set()

    def pick(self, lottery: Lottery, count: int) -> list[int]:
        """Fewer than `count` only if nothing with a weight is left."""
        picked: list[int] = []
        if not (self._top_is_taken or lottery.is_empty):
            self._top_is_taken = not self._draw(lottery, picked, count)
        while len(picked) < count:
            weights = lottery.weights.copy()
            weights[np.fromiter(self.taken, np.int64, len(self.taken))] = 0
            if (rest := Lottery(weights)).is_empty:
                break
            self._draw(rest, picked, count)
        return picked

    def _draw(self, lottery: Lottery, picked: list[int], count: int) -> bool:
        """Draw again whenever a place is taken, and give up if that happens too often."""
        taken, edges, tries = self.taken, lottery.edges, 8 * (count - len(picked)) + 40
        while tries > 0:
            size = 2 * (count - len(picked))
            if len(self._lots) < size:
                self._blocks += 1
                key = key_of(self._key, "picks", self._blocks)
                [self._lots] = first_draws(key, max(size, self._ahead))
            lots, tries = self._lots[-size:], tries - size
            del self._lots[-size:]
            for place in map(bisect_right, repeat(edges), lots):
                if place not in taken:
                    taken.add(place)
                    picked.append(place)
                    if len(picked) == count:
                        return True
        return False
