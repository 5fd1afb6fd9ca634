"""The votes so far on an item, shown to all."""

from collections.abc import Callable, Mapping

import numpy as np

from ...core import needs
from ...core.answer_types import AnswerType
from ...core.arrays import Bools, Ints, Values
from ...core.items import ItemTable
from ...core.view import View
from ...inference.components import Component
from .exposure import Exposure, ItemRows, view_of


class Tally(Exposure, kind="tally"):
    """All answers to the item so far, whoever gave them."""

    requires = (needs.REPEATED_ITEMS,)

    _items: ItemRows

    def start(
        self, answer_type: AnswerType, item_table: ItemTable, components: Mapping[str, Component]
    ) -> None:
        super().start(answer_type, item_table, components)
        self._items = ItemRows(np.zeros((0, len(answer_type.names) or 1)), np.zeros(0, np.int64))

    def record(self, accounts: Ints, items: Ints, answers: Values) -> None:
        rows = self._items.of(items)
        sums, counts = self._items.arrays
        counts[rows] += 1
        if answers.dtype.kind == "f":
            sums[rows, 0] += answers
        else:
            sums[rows, answers] += 1

    def forget(self, still_open: Callable[[Ints], Bools]) -> None:
        self._items.keep(still_open)

    def shown(self, accounts: Ints, items: Ints) -> View:
        rows = self._items.of(items)
        sums, counts = self._items.arrays
        return view_of(self._answer_type, sums[rows], counts[rows])
