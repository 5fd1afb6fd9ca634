"""Votes between two contestants: the answer type, and the items that it is about."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .answer_types import Classes
from .arrays import Floats, Ints
from .items import ItemTable

PAIRS = "votes between two contestants"
"""The need that such answers meet."""

OUTCOMES = ("left", "right", "tie")
LEFT, RIGHT, TIE = range(3)
POINTS = np.array([1.0, 0.0, 0.5])
"""What the left contestant takes from each outcome."""

LEADERBOARD = "leaderboard"
"""The public ranks by contestant, from 1 for the best, and 0 for one that is not on the board."""


class Pair(Classes, kind="pair"):
    """The better of two contestants, or a tie. A mistake picks the other side."""

    @property
    def names(self) -> Sequence[str]:
        return OUTCOMES

    @property
    def offers(self) -> set[str]:
        return {PAIRS}

    def oppose(self, perceived: Ints, lots: Floats) -> Ints:
        return np.where(perceived == TIE, lots < 0.5, perceived == LEFT).astype(np.int64)

    def loss(self, answers: Ints, truth: Ints) -> Floats:
        return np.asarray(np.abs(POINTS[answers] - POINTS[truth]))


class PairTable(ItemTable):
    """Each ordered pair is an item, with the columns `left` and `right`: positions among
    `contestants`. A contestant paired with itself stands for that contestant, in a leaderboard.

    Where contestants have features, the column `features` is [item, side, feature]."""

    def __init__(self, contestants: Sequence[str], features: Floats | None = None) -> None:
        super().__init__({} if features is None else {"features": features})
        self.contestants = contestants

    @property
    def names(self) -> Collection[str]:
        return ("left", "right", *self.columns)

    def column(self, name: str, items: Ints) -> NDArray[Any]:
        if name not in ("left", "right"):
            return super().column(name, np.column_stack(sides_of(items)))
        return sides_of(items)[name == "right"]


def item_of(left: Any, right: Any) -> Any:
    """For whole numbers, or arrays of them. The pairs of the first n contestants are the first n²
    items, so one more contestant changes no id."""
    return (left >= right) * (left * left + left + right) + (left < right) * (right * right + left)


def sides_of(items: Ints) -> tuple[Ints, Ints]:
    later = np.sqrt(items).astype(np.int64)
    rest = items - later * later
    return np.where(rest < later, rest, later), np.where(rest < later, later, rest - later)


def rank_labels(ranks: Ints) -> Ints:
    """A contestant's label is its rank. These come after the labels of pairs."""
    return ranks + TIE


def ranks_among(items: Ints, labels: Ints, n_contestants: int) -> Ints:
    """The leaderboard that some labels hold, in the form of `LEADERBOARD`."""
    left, right = sides_of(items)
    ranks, ranked = np.zeros(n_contestants, np.int64), (left == right) & (labels > TIE)
    ranks[left[ranked]] = labels[ranked] - TIE
    return ranks
