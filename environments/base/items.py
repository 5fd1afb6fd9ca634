"""A world's items, and their truth."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from ...core import needs
from ...core.answer_types import AnswerType, Classes
from ...core.arrays import UNKNOWN, Bools, Ints
from ...core.items import ItemTable
from ...core.model import Model
from ...core.recorder import Coded
from ...inference.components.answers import WindowUnit


class Items(ABC):
    window_unit: ClassVar[WindowUnit] = "item"
    """What a component's window selects, each with all of its answers: `item`, or `assignment`
    where items stay in use for good, as a questionnaire's do."""
    classes: Sequence[str]
    """The possible answers. Inside the engine an answer is a position in this list."""
    item_names: Sequence[str] | None = None
    """By id, where items have names."""
    model: Model

    @cached_property
    def answer_type(self) -> AnswerType:
        """What form answers have. Unless it is set, one of `classes`."""
        return Classes.of(self.classes)

    @cached_property
    def item_table(self) -> ItemTable:
        """What anyone may know of the items. Unless it is set, nothing."""
        return ItemTable()

    @property
    def offers(self) -> set[str]:
        """The needs of strategies and components that it meets."""
        return {needs.RIGHT_ANSWERS, needs.REPEATED_ITEMS, needs.TIMES, *self.answer_type.offers}

    @abstractmethod
    def truth(self, items: Ints) -> Ints:
        """Each item's right answer, or -1 where it is not known."""

    def gold(self, items: Ints) -> Ints:
        """The right answer where the operator knows it, and -1 elsewhere."""
        return np.full(len(items), UNKNOWN)

    def gold_share(self) -> float:
        """The share of items that are gold, which a white-box attacker knows."""
        return 0.0

    def record_items(self, items: Ints, **columns: Any) -> None:
        """Write these items to `items`, once each and in order, with any further columns."""
        table = self.model.recorder["items"]
        table.admit(columns)
        usual = {"truth": Coded(self.truth(items), self.classes), "gold": self.gold(items) >= 0}
        table.extend(len(items), item=items, **(usual | columns))

    def still_open(self, units: Ints) -> Bools:
        """Which items (or assignments) can get more answers. The rest can be forgotten."""
        return np.full(len(units), self.window_unit == "item")

    def estimate_names(self) -> Sequence[str]:
        """The text for the labels in a component's findings."""
        return self.classes

    def item_columns(self, items: Ints) -> dict[str, Any]:
        """How the items that a component speaks of are written in the tables."""
        return {"item": items}
