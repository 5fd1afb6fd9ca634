"""What a strategy is given, and what it must do."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ...core.arrays import Floats, Ints, Keys
from ...core.errors import SettingError, suggest
from ...core.kinds import Kind
from ...core.streams import Stream, uniforms
from ...inference.components import Answers, TruthInference
from ..traits import Box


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

    def code(self, label: str, key: str) -> int:
        """The answer for a label that the setting `key` names."""
        if label not in self.classes:
            raise SettingError(
                (key,), f"there is no class {label!r}. {suggest(label, self.classes)}"
            )
        return self.classes.index(label)


@dataclass(frozen=True)
class Turn:
    """Arrays with one entry for each answer that is due."""

    items: Ints
    perceived: Ints
    """What the agent takes the right answer to be, through its fallibility."""
    accounts: Ints
    keys: Keys
    brief: Brief
    others: Answers | None = None
    """The others' answers so far, as far as its knowledge grants, if the strategy `needs` them."""

    @property
    def n_classes(self) -> int:
        return len(self.brief.classes)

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
    others: Answers
    """As far as its knowledge grants."""
    own: Answers
    accounts: Ints
    """With `items`: the answers that its accounts have yet to give, where those are settled."""
    items: Ints
    gold_share: float
    """With white-box knowledge, the share of items that are gold. It never learns which."""


class Strategy(Kind):
    family = "strategy"

    needs: ClassVar[Box] = "black_box"
    """The least knowledge that it works with."""

    rowwise: ClassVar[bool] = False
    """A promise that each answer depends on its own row of the turn alone. Many agents' turns
    are then answered in one call, which is tens of times faster."""

    planned: ClassVar[bool] = False
    """Whether an `Attacker` calls `study`, `plan` and `observe`. Turns then have no `others`."""

    def start(self, brief: Brief) -> None:
        """Check the settings against the environment, and prepare."""

    def study(self, components: Mapping[str, TruthInference]) -> None:
        """What is known of the operator's inference: once as a check, then before each plan."""

    def plan(self, outlook: Outlook) -> None:
        """Called when the ring has accounts and its attacker has seen something new."""

    def observe(self, others: Answers, own: Answers) -> None:
        """New answers, in batches of any size. Unless `rowwise`, all come before the next turn."""

    @abstractmethod
    def answer(self, turn: Turn) -> Ints: ...
