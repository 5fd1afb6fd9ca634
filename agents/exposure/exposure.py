"""The one interface of everything that a population `sees`."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar

import numpy as np

from ...core.answer_types import AnswerType, Numeric
from ...core.arrays import UNKNOWN, Bools, Floats, Ints, Values
from ...core.items import ItemTable
from ...core.kinds import Kind
from ...core.streams import Stream
from ...core.view import View
from ...inference.components import Component, Findings


class Exposure(Kind):
    """What the platform shows an agent beside an item. A subclass defines `shown`.

    Populations with the same settings share one copy, which is told of every answer from time 0.
    """

    family = "exposure"
    requires: ClassVar[tuple[str, ...]] = ()
    """What it needs of an environment, from `crowdproof.core.needs`."""
    shows_answers: ClassVar[bool] = True
    """Whether it depends on earlier answers. It is then given one answer an item at a time."""

    _answer_type: AnswerType
    _item_table: ItemTable

    def start(
        self, answer_type: AnswerType, item_table: ItemTable, components: Mapping[str, Component]
    ) -> None:
        """Check the settings against the scenario, and prepare."""
        self._answer_type, self._item_table = answer_type, item_table

    def expect(self, names: Sequence[str | None], stream: Stream) -> None:
        """There will be an account for each of these names at time 0."""

    def joined(self, accounts: Ints, keys: Values) -> None:
        """These accounts have joined, in this order. `keys` are for their draws."""

    def record(self, accounts: Ints, items: Ints, answers: Values) -> None:
        """These answers have been given."""

    def concluded(self, component: str, findings: Findings) -> None:
        """A component has been fitted."""

    def forget(self, still_open: Callable[[Ints], Bools]) -> None:
        """Drop what is known of the items that can get no more answers."""

    @abstractmethod
    def shown(self, accounts: Ints, items: Ints) -> View:
        """What each of these accounts sees now beside its item."""


def view_of(kind: AnswerType, sums: Floats, count: Ints) -> View:
    """Going along is giving the mean of ratings or numbers, and the commonest class.

    `sums` is [row, class], or for numbers a single column.
    """
    tally = sums if kind.names else None
    if isinstance(kind, Numeric):
        worth = kind.values(np.arange(len(kind.names))) if kind.names else np.ones(1)
        return View(kind.from_values(sums @ worth / np.where(count, count, np.nan)), count, tally)
    best = sums.argmax(axis=1)
    is_top = sums == sums[np.arange(len(best)), best, np.newaxis]
    return View(np.where(is_top @ np.ones(sums.shape[1]) == 1, best, UNKNOWN), count, tally)


class ItemRows:
    """Arrays with a row for each item that has been met. A row starts as zeros."""

    def __init__(self, *arrays: Values) -> None:
        self.arrays = list(arrays)
        self._rows: dict[int, int] = {}

    def of(self, items: Ints) -> Ints:
        rows, add = self._rows, self._rows.setdefault
        found = np.array([add(item, len(rows)) for item in items.tolist()], dtype=np.int64)
        if len(rows) > len(self.arrays[0]):
            self.arrays = [
                np.concatenate([one, np.zeros((len(rows), *one.shape[1:]), one.dtype)])
                for one in self.arrays
            ]
        return found

    def keep(self, still_open: Callable[[Ints], Bools]) -> None:
        items = np.fromiter(self._rows, np.int64, len(self._rows))
        if not (kept := still_open(items)).all():
            self.arrays = [one[: len(items)][kept] for one in self.arrays]
            self._rows = {item: row for row, item in enumerate(items[kept].tolist())}
