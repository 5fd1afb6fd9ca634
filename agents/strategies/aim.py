"""The items that a ring is after."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, PlainSerializer, model_validator

from ...core.arrays import Bools, Ints, Values
from ...core.errors import InputError, SettingError, keys_under, suggest
from ...core.formula import Condition
from ...core.settings import Settings
from ...core.units import Share, Text, parse_share, round_half_up
from ..formulas import AboutItems
from .strategy import Brief


class Targets(Settings):
    """The items that a ring is after. One form is set, but `share` can go with `where`."""

    share: Share | None = None
    """A random share of the items. Each ring draws its own."""
    items: Annotated[list[Text], Field(min_length=1)] | None = None
    """Items by name, or by number where they have none. In a museum, the guide's answers."""
    of_class: Text | None = Field(None, alias="class")
    """The items of one class."""
    where: Condition | None = None
    """The items that meet a condition on `truth` and their traits. With `share`, a random part."""

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if (
            sum(form is not None for form in (self.where or self.share, self.items, self.of_class))
            != 1
        ):
            raise InputError("give one of a share, {items: [...]}, {class: LABEL} or {where: ...}")
        return self


TargetsField = Annotated[
    Targets,
    BeforeValidator(
        lambda value: (
            value if isinstance(value, Mapping | Targets) else {"share": parse_share(value)}
        ),
        json_schema_input_type=Share | Targets,
    ),
    PlainSerializer(
        lambda targets: (
            targets.plain() if targets.where else targets.plain().get("share", targets.plain())
        ),
        Any,
    ),
]


class Aim:
    """A ring's targets among one environment's items."""

    def __init__(self, targets: Targets, brief: Brief) -> None:
        self.targets, self._ring, self._table = targets, brief.ring, brief.item_table
        self._share = 1.0 if targets.share is None else targets.share
        self._where: AboutItems | None = None
        if targets.of_class is not None and not brief.classes:
            raise SettingError(("class",), "these answers have no classes. Give a share or items")
        self._class = None if targets.of_class is None else brief.code(targets.of_class, "class")
        self._items: Ints | None = None
        subjects = self._table.subjects
        names, count = subjects or brief.item_names, len(subjects) or brief.n_items
        if targets.where is not None:
            with keys_under("where"):
                self._where = AboutItems(targets.where, brief.answer_type, brief.item_traits)
        elif targets.items is not None:
            self._items = _ids(targets.items, names, count)
        elif targets.share is not None and count is not None:
            lots = brief.ring.at(np.arange(count), "targets" if subjects else "target")
            self._items = np.argsort(lots)[: round_half_up(targets.share * count)]

    def covers(self, items: Ints, classes: Values) -> Bools:
        """Which items are targets. Agents give the classes they perceive, and metrics the truth."""
        if self._class is not None:
            return np.asarray(classes == self._class)
        if self._items is None:
            drawn = self._ring.at(items, "target") < self._share
            return (
                drawn if self._where is None else drawn & (self._where.values(items, classes) > 0)
            )
        subjects = self._table.column("subject", items) if self._table.subjects else items
        return np.isin(subjects, self._items)


def _ids(names: list[str], known: Sequence[str] | None, count: int | None) -> Ints:
    ids = {name: item for item, name in enumerate(known or ())}
    for place, name in enumerate(names):
        if known is not None and name not in ids:
            raise SettingError(("items", place), f"there is no item {name!r}. {suggest(name, ids)}")
        is_number = name.isdecimal() and len(name) <= 18 and int(name) < (count or 10**18)
        if known is None and not is_number:
            last = f" to {count - 1}" if count else ""
            problem = f"there is no item {name!r}. These items are numbered from 0{last}."
            raise SettingError(("items", place), problem)
    return np.array([ids[name] if ids else int(name) for name in names])
