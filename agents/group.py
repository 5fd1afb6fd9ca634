"""A population in a running model."""

import math
from array import array
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import repeat
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..core import needs
from ..core.answer_types import AnswerType
from ..core.arrays import Ints, Keys, Values
from ..core.clock import Timer
from ..core.distributions import Trait
from ..core.errors import keys_under
from ..core.streams import Stream, derive, first_draws, uniforms
from ..formats.people import People
from ..inference.components import Answers
from .account import Account
from .choice import Choice
from .formulas import AboutItems
from .population import Population
from .strategies import Brief, Strategy

if TYPE_CHECKING:
    from .attacker.agent import Attacker


_MOST_AHEAD = 10_000


class NewAccount(NamedTuple):
    key: int
    traits: tuple[str, ...]
    values: tuple[Any, ...]
    draws: "array[float]"


@dataclass
class LivePopulation:
    """One population as it stands."""

    name: str
    settings: Population
    strategy: Strategy
    """This run's own copy, which may hold state."""
    brief: Brief
    stream: Stream
    members: dict[int, Account] = field(default_factory=dict)
    """By id, in order of joining or moving here."""
    made: int = 0
    """How many indices have been used. None is used twice."""
    answers: int = 0
    longest_turn: int = 0
    """With `answers`, counted only for `max_answers`."""
    is_spent: bool = False
    arrivals: Timer | None = None
    attacker: "Attacker | None" = None
    past_strategies: list[Strategy] = field(default_factory=list)
    """The settings of those that it had before."""

    people: People | None = None
    first_traits: dict[str, Trait] = field(default_factory=dict)
    """With `people`: a column holds for as long as the setting that it replaces stays as it was."""

    ahead: list[NewAccount] = field(default_factory=list)
    """The next to join, in reverse. NumPy takes as long for one as for hundreds."""

    choice: Choice | None = None
    """This run's own copy, or `None` while it takes what the platform deals out."""

    def __post_init__(self) -> None:
        self.start_choosing()

    def start_choosing(self) -> None:
        self.choice = deepcopy(self.settings.chooses) if self.settings.picks_items else None

    def newcomers(self, count: int) -> Iterator[NewAccount]:
        """What the next accounts will be like."""
        for left in range(count, 0, -1):
            if not self.ahead:
                size = min(left, _MOST_AHEAD) if left > 50 else min(left + self.made, 256)
                indices = self.made + np.arange(size)
                keys = derive(self.stream.key, indices)
                drawn = self.draw_traits(indices, keys)
                draws = first_draws(keys, self.settings.draws_on_joining)
                rows = zip(*drawn.values(), strict=True)
                self.ahead = [*map(NewAccount, keys.tolist(), repeat(tuple(drawn)), rows, draws)][
                    ::-1
                ]
            self.made += 1
            yield self.ahead.pop()

    def draw_traits(self, rows: Ints, keys: Keys) -> dict[str, list[Any]]:
        drawn = self.settings.draw_traits(keys, len(self.brief.classes))
        if self.people is not None:
            now, rows = self.settings.traits(), rows % self.people.count
            for name, column in self.people.traits.items():
                if name in now and now[name] == self.first_traits[name]:
                    cells = zip(column[rows].tolist(), drawn[name], strict=True)
                    drawn[name] = [usual if math.isnan(own) else own for own, usual in cells]
        return drawn

    def attributes(self, accounts: Sequence[Account]) -> dict[str, Values]:
        """The further columns of its table, and its named traits, for these accounts."""
        if self.people is None and self.settings.named_traits is None:
            return {}
        columns = self.people.attributes if self.people else {}
        values = {name: column[self._rows(accounts)] for name, column in columns.items()}
        keys = np.array([account.stream.key for account in accounts], dtype=np.uint64)
        for name, trait in (self.settings.named_traits or {}).items():
            values[name] = trait.draw(keys, f"trait {name}")
            if self.people and name in self.people.traits and trait == self.first_traits[name]:
                given = self.people.traits[name][self._rows(accounts)]
                values[name] = np.where(np.isnan(given), values[name], given)
        return values

    def may_have(self, trait: str) -> bool:
        """Whether this trait can be other than 0 for some of its agents."""
        setting = vars(self.settings).get(trait)  # Pydantic is slow to miss an attribute.
        in_table = self.people is not None and trait in self.people.traits
        return in_table or not (setting is None or setting.is_zero)

    def sight(self, settings: Population, kind: AnswerType) -> AboutItems | None:
        """The formula under `perceives`, checked against the numbers that there are."""
        if settings.perceives is None:
            return None
        own = [name for name, column in self.attributes([]).items() if column.dtype.kind == "f"]
        with keys_under("perceives"):
            needs.check("this", [needs.RIGHT_ANSWERS], self.brief.offers)
            return AboutItems(settings.perceives, kind, self.brief.item_traits, own)

    def _rows(self, accounts: Sequence[Account]) -> Ints:
        assert self.people is not None
        return np.array([account.row for account in accounts], np.int64) % self.people.count

    def truth(self, items: Ints, truth: Values) -> Values:
        """The right answers as this population sees them."""
        perspective = self.settings.perspective
        return truth if perspective is None else perspective.of(items, truth, self.brief)

    def visible(self, others: Answers) -> Answers:
        """Those of other populations' answers that this one's knowledge shows it."""
        share = self.settings.knowledge.share
        if share == 1:
            return others
        keys = derive(derive(self.brief.ring.key, others.account), others.item)
        return others[uniforms(keys, "gray box") < share]


def started(settings: Population, brief: Brief) -> Strategy:
    """A population's own copy of its strategy, checked against the environment."""
    settings.fallibility.check(len(brief.classes))
    if settings.bias.constant != 0:
        with keys_under("bias"):
            needs.check("a bias", [needs.NUMBERS], brief.offers)
    if settings.perspective is not None:
        with keys_under("perspective"):
            settings.perspective.check(brief)
    if settings.chooses is not None and settings.picks_items:
        with keys_under("chooses"):
            needs.check(settings.chooses.kind_name, [needs.CHOICE], brief.offers)
    strategy = settings.strategy.model_copy(deep=True)
    with keys_under("strategy"):
        needs.check(strategy.kind_name, strategy.requires, brief.offers)
        strategy.start(brief)
    return strategy
