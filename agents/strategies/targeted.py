"""Attacks on some items only."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, PlainSerializer, model_validator

from ...core.arrays import Bools, Ints
from ...core.errors import InputError, SettingError, keys_under, suggest
from ...core.settings import Settings
from ...core.units import Share, Text, parse_share, round_half_up
from .strategy import Brief, Strategy, Turn


class Targets(Settings):
    """The items that a ring is after. Exactly one of the three forms is set."""

    share: Share | None = None
    """A random share of the items. Each ring draws its own."""
    items: Annotated[list[Text], Field(min_length=1)] | None = None
    """Items by name, or by number where they have no names."""
    of_class: Text | None = Field(None, alias="class")
    """The items of one class."""

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if sum(form is not None for form in (self.share, self.items, self.of_class)) != 1:
            raise InputError("give one of a share, {items: [...]} or {class: LABEL}")
        return self


TargetsField = Annotated[
    Targets,
    BeforeValidator(
        lambda value: (
            value if isinstance(value, Mapping | Targets) else {"share": parse_share(value)}
        ),
        json_schema_input_type=Share | Targets,
    ),
    PlainSerializer(lambda targets: targets.plain().get("share", targets.plain()), Any),
]


class Aim:
    """A ring's targets among one environment's items."""

    def __init__(self, targets: Targets, brief: Brief) -> None:
        self._ring = brief.ring
        self._share = targets.share or 0.0
        self._class = None if targets.of_class is None else brief.code(targets.of_class, "class")
        self._items: Ints | None = None
        if targets.items is not None:
            self._items = _ids(targets.items, brief)
        elif targets.share is not None and brief.n_items is not None:
            lots = brief.ring.at(np.arange(brief.n_items), "target")
            self._items = np.argsort(lots)[: round_half_up(targets.share * brief.n_items)]

    def covers(self, items: Ints, classes: Ints) -> Bools:
        """Which items are targets. Agents give the classes they perceive, and metrics the truth."""
        if self._class is not None:
            return np.asarray(classes == self._class)
        if self._items is not None:
            return np.isin(items, self._items)
        return self._ring.at(items, "target") < self._share


def _ids(names: list[str], brief: Brief) -> Ints:
    if brief.item_names is not None:
        ids = {name: item for item, name in enumerate(brief.item_names)}
        for place, name in enumerate(names):
            if name not in ids:
                problem = f"there is no item {name!r}. {suggest(name, ids)}"
                raise SettingError(("items", place), problem)
        return np.array([ids[name] for name in names])
    count = brief.n_items or 10**18
    for place, name in enumerate(names):
        if not (name.isdecimal() and len(name) <= 18 and int(name) < count):
            last = f" to {count - 1}" if brief.n_items else ""
            problem = f"there is no item {name!r}. These items are numbered from 0{last}."
            raise SettingError(("items", place), problem)
    return np.array([int(name) for name in names])


class Aimed(Strategy):
    """The base of strategies that can have targets. Metrics then cover those separately."""

    targets: TargetsField | None = None
    """A share of the items, `{items: [...]}` or `{class: LABEL}`."""
    to: Text | None = None
    """The label that it wants the targets to get. Without it, any wrong one."""
    focus: Share = 0.0
    """In a batch or a replay, the least share of an account's tasks that are targets."""

    _aim: Aim | None = None
    _to: int | None = None

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.focus and self.targets is None:
            raise SettingError(("focus",), "there are no targets to focus on")
        if self.to is not None and self.targets and self.targets.of_class == self.to:
            raise SettingError(("to",), "this is the class that the targets already have")
        return self

    @property
    def aim(self) -> Aim | None:
        return self._aim

    def start(self, brief: Brief) -> None:
        if self.focus and not brief.picks_items:
            raise SettingError(("focus",), "accounts pick their tasks only in a batch or a replay")
        if self.targets is not None:
            with keys_under("targets"):
                self._aim = Aim(self.targets, brief)
        if self.to is not None:
            self._to = brief.code(self.to, "to")


class Targeted(Aimed, kind="targeted"):
    """Lies on the ring's targets, all with one voice, and is truthful elsewhere."""

    rowwise = True

    targets: TargetsField
    """A share of the items, `{items: [...]}` or `{class: LABEL}`."""
    noise: Share = 0.0
    """The probability that an account changes any answer at random, to look independent."""

    def answer(self, turn: Turn) -> Ints:
        assert self._aim is not None
        n = turn.n_classes
        shift = 1 + (turn.brief.ring.at(turn.items, "lie") * (n - 1)).astype(np.int64)
        lies = (turn.perceived + shift) % n if self._to is None else self._to
        answers = np.where(self._aim.covers(turn.items, turn.perceived), lies, turn.perceived)
        if self.noise:
            slips = turn.uniform("noise") < self.noise
            answers = (answers + slips * (1 + turn.choice(n - 1, "slip"))) % n
        return answers
