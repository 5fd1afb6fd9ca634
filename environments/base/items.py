"""A world's items, and their truth."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ...core import needs
from ...core.answer_types import AnswerType, Classes, Numeric
from ...core.arrays import UNKNOWN, Bools, Ints, Values, known
from ...core.errors import InputError
from ...core.items import ItemTable
from ...core.model import Model
from ...core.recorder import Coded
from ...inference.components.answers import WindowUnit


class Items(ABC):
    window_unit: WindowUnit = "item"
    """What a component's `window` selects: each recent `item` or `assignment` with all its answers,
    or each recent `answer`, which suits items that stay open for good."""
    classes: Sequence[str] = ()
    """The possible answers. An answer is a position in this list."""
    item_names: Sequence[str] | None = None
    """By id, where items have names."""
    model: Model
    """The run that it belongs to."""

    @cached_property
    def answer_type(self) -> AnswerType:
        """What form answers have. Unless it is set, one of `classes`."""
        return Classes.of(self.classes)

    @cached_property
    def item_table(self) -> ItemTable:
        """What anyone may know of the items. Unless it is set, nothing."""
        return ItemTable()

    @cached_property
    def _item_traits(self) -> ItemTable:
        return ItemTable()

    @property
    def offers(self) -> set[str]:
        """The needs of strategies and components that it meets."""
        return {needs.RIGHT_ANSWERS, needs.REPEATED_ITEMS, needs.TIMES, *self.answer_type.offers}

    @abstractmethod
    def truth(self, items: Ints) -> Values:
        """Each item's right answer, or -1 where it is not known (among numbers, NaN)."""

    def _check_truth(self, truth: Values) -> None:
        """A plug-in that gives stars in place of positions would shift every answer by one."""
        count = len(self.classes)
        if count and (truth.dtype.kind == "f" or truth.max(initial=0) >= count):
            raise InputError(
                f"{type(self).__name__}.truth must give whole numbers from 0 to {count - 1}: "
                f"0 stands for {self.classes[0]!r}, the first of the possible answers"
            )

    def gold(self, items: Ints) -> Values:
        """The right answer where the operator knows it, and -1 elsewhere."""
        return np.full(len(items), UNKNOWN)

    def gold_share(self) -> float:
        """The share of items that are gold, which a white-box attacker knows."""
        return 0.0

    def record_items(self, items: Ints, **columns: Any) -> None:
        """Write these items to `items`, once each and in order, with any further columns."""
        table, traits = self.model.recorder["items"], self._item_traits
        columns = {name: traits.column(name, items) for name in traits.names} | columns
        table.admit(columns)
        usual = {
            "truth": self.answer_type.column(self.truth(items)),
            "gold": known(self.gold(items)),
        }
        table.extend(len(items), item=items, **(usual | columns))

    def still_open(self, units: Ints) -> Bools:
        """Which items (or assignments) can get more answers. The rest can be forgotten."""
        return np.full(len(units), self.window_unit == "item")

    def estimate_names(self) -> Sequence[str]:
        """The text for the labels in a component's findings."""
        return self.classes

    def label_column(self, labels: Values) -> Coded | Values:
        """How a component's labels are written in `estimates`."""
        if isinstance(self.answer_type, Numeric):
            return self.answer_type.values(labels)
        return Coded(labels, self.estimate_names())

    def item_columns(self, items: Ints) -> dict[str, Any]:
        """How the items that a component speaks of are written in the tables."""
        return {"item": items}
