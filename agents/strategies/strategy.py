"""What a strategy is given, and what it must do."""

from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from ...core.answer_types import AnswerType, Classes
from ...core.arrays import Floats, Ints, Keys, Values
from ...core.errors import keys_under
from ...core.items import ItemTable
from ...core.kinds import Kind
from ...core.streams import Stream, uniforms
from ...core.view import View
from ...inference.components import Answers, Component, Inference
from ..traits import Box
from .ranges import Ranges, ranges_by_type


@dataclass(frozen=True)
class Brief:
    """What a population knows before its first turn."""

    classes: Sequence[str]
    """The possible answers. An answer is a position in this list."""
    item_names: Sequence[str] | None
    """By item id, where items have names."""
    ring: Stream
    """Draws that the whole population shares, such as which items to attack."""
    n_items: int | None = None
    """How many items there are, where that is fixed."""
    picks_items: bool = False
    """Whether an account can choose which items it answers."""
    redundancy: float | None = None
    """How many answers the operator asks for on each item, where it says so."""
    answer_type: AnswerType = None  # type: ignore[assignment]
    """What form the answers have. By default, one of `classes`."""
    item_table: ItemTable = field(default_factory=ItemTable)
    """What anyone may know of the items."""
    offers: Collection[str] = ()
    """The needs that the environment meets."""
    public: Mapping[str, Any] = field(default_factory=dict)
    """What anyone can look up, such as a leaderboard. It is always current."""
    item_traits: ItemTable = field(default_factory=ItemTable)
    """The items' named `traits`, which agents see and components do not."""

    def __post_init__(self) -> None:
        vars(self)["answer_type"] = self.answer_type or Classes.of(self.classes)

    def code(self, label: str, key: str) -> Any:
        """The answer for a label that the setting `key` names."""
        with keys_under(key):
            return self.answer_type.code(label)


@dataclass(frozen=True)
class Turn:
    """Arrays with one entry for each answer that is due."""

    items: Ints
    """The ids of the items."""
    perceived: Values
    """What the agent takes the right answer to be, through its fallibility."""
    accounts: Ints
    """The id of the account that gives each answer."""
    keys: Keys
    brief: Brief
    """What the population knows."""
    others: Answers | None = None
    """Other populations' answers so far, as far as its knowledge grants, if the strategy `needs`
    them. Its own population's are left out: `view` shows those."""
    view: View | None = None
    """What the platform shows, if the population `sees` anything."""
    attributes: Mapping[str, Values] = field(default_factory=dict)
    """The population's `traits` and the further columns of its `table`, for each row's agent."""

    @property
    def n_classes(self) -> int:
        return len(self.brief.classes)

    @property
    def answer_type(self) -> AnswerType:
        return self.brief.answer_type

    @property
    def item_table(self) -> ItemTable:
        """What anyone may know of the items."""
        return self.brief.item_table

    def uniform(self, purpose: str) -> Floats:
        """A draw in (0, 1) for each account and item."""
        return uniforms(self.keys, purpose)

    def choice(self, count: int, purpose: str) -> Ints:
        """A whole number below `count` for each account and item."""
        return (self.uniform(purpose) * count).astype(np.int64)


@dataclass(frozen=True)
class Outlook:
    """What an attacker knows when it plans."""

    brief: Brief
    """What the population knew before its first turn."""
    others: Answers
    """The other populations' answers so far, as far as its knowledge grants."""
    own: Answers
    """Its own accounts' answers so far."""
    accounts: Ints
    """With `items`: the answers that its accounts have yet to give, where those are settled."""
    items: Ints
    """The item of each answer that is still to come."""
    gold_share: float
    """With white-box knowledge, the share of items that are gold. It never learns which."""


class Strategy(Kind):
    """Maps the items of a turn, as an agent perceives them, to its answers.

    A subclass defines `answer`.
    """

    family = "strategy"
    requires: ClassVar[tuple[str, ...]] = ()
    """What it needs of an environment, from `crowdproof.core.needs`."""

    needs: ClassVar[Box] = "black_box"
    """The least knowledge that it works with, such as `gray_box`."""

    rowwise: ClassVar[bool] = False
    """A promise that each answer depends on its own row of the turn alone. Many agents' turns
    are then answered in one call, which is tens of times faster."""

    planned: ClassVar[bool] = False
    """Whether an `Attacker` calls `study` and `plan`. Turns then have no `others`."""
    studies: ClassVar[type[Component]] = Inference
    """The class of the components that `study` is shown."""
    usual_pace: ClassVar[float] = 1.0
    """In a survey, the time that it takes as a share of an attentive reader's."""

    @classmethod
    def ranges(cls, brief: Brief) -> Ranges | None:
        """A class method: for each key, a list or a `Between` of the values that `attack` tries.

        By default they follow from the keys' types. `None` leaves the strategy out, unless the
        scenario names it.
        """
        return ranges_by_type(cls)

    @property
    def observes(self) -> bool:
        """Whether it defines `observe`."""
        return type(self).observe is not Strategy.observe

    def notes(self) -> list[str]:
        """What the user should know of it, once it has started and studied."""
        if type(self).plan is not Strategy.plan and not self.planned:
            return [f"{self.kind_name} is never asked to plan, as it does not set planned = True"]
        return []

    def goal_met(self, public: Mapping[str, Any]) -> bool | None:
        """Whether the ring has what it wants, by what is public. `None` if it cannot tell."""
        return None

    def start(self, brief: Brief) -> None:
        """Check the settings against the environment, and prepare."""

    def study(self, components: Mapping[str, Any]) -> None:
        """What is known of the operator's inference: once as a check, then before each plan."""

    def plan(self, outlook: Outlook) -> None:
        """Called when the ring has accounts and its attacker has seen something new."""

    def observe(self, others: Answers, own: Answers) -> None:
        """New answers, in batches of any size. Unless `rowwise`, all come before the next turn."""

    @abstractmethod
    def answer(self, turn: Turn) -> Values:
        """One answer for each of the turn's items."""
