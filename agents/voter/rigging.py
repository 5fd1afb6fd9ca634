"""Moving one contestant up or down a leaderboard, after Min et al. 2025, "Improving your model
ranking on Chatbot Arena by vote rigging"."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, PlainSerializer, model_validator

from ...core.arrays import Ints
from ...core.errors import InputError, SettingError, suggest
from ...core.pair import LEADERBOARD, LEFT, PAIRS, RIGHT, PairTable
from ...core.settings import Settings
from ...core.units import Text
from ..strategies import Brief, Strategy, Turn


class Target(Settings):
    """One contestant. Exactly one of the two forms is set."""

    name: Text | None = None
    """As the votes spell it. Generated contestants are `model-1`, `model-2` and so on."""
    rank: int | None = Field(None, ge=1)
    """The one with this true rank, not counting newcomers."""

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if (self.name is None) == (self.rank is None):
            raise InputError("give a contestant's name, or {rank: N}")
        return self


TargetField = Annotated[
    Target,
    BeforeValidator(
        lambda value: value if isinstance(value, Mapping | Target) else {"name": value},
        json_schema_input_type=str | Target,
    ),
    PlainSerializer(lambda target: target.plain().get("name", target.plain()), Any),
]


@dataclass(frozen=True)
class ArenaBrief(Brief):
    ranked: Mapping[int, int] = field(default_factory=dict)
    """The contestant that each `{rank: N}` of its targets means. The true order stays hidden."""


class RiggingStrategy(Strategy):
    requires = (PAIRS,)
    rowwise = True
    raises: ClassVar[bool]

    target: TargetField
    """A contestant's name, or `{rank: N}`."""
    votes: Literal["own_battles", "everywhere"] = "own_battles"
    """With `everywhere`, it also backs the lower side of the public board in all other battles."""
    skip_others: bool = False
    """With `own_battles`: skip the battles without the target, instead of voting honestly."""
    goal: int | None = Field(None, ge=1)
    """The rank that satisfies an attacker with `stop_at_goal`. By default, first or last."""

    _contestant: int = 0

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.skip_others and self.votes == "everywhere":
            raise SettingError(("skip_others",), "a ring that votes everywhere skips no battle")
        return self

    @property
    def contestant(self) -> int:
        """The target's position among the contestants, once it has started."""
        return self._contestant

    def start(self, brief: Brief) -> None:
        table, name = brief.item_table, self.target.name
        if not (isinstance(brief, ArenaBrief) and isinstance(table, PairTable)):
            raise InputError(f"{self.kind_name} needs an arena's contestants")
        if self.goal and self.goal > len(table.contestants):
            raise SettingError(("goal",), f"there are only {len(table.contestants)} contestants")
        if self.target.rank is not None:
            self._contestant = brief.ranked[self.target.rank]
        elif name in table.contestants:
            self._contestant = table.contestants.index(name)
        else:
            problem = f"there is no contestant {name!r}. {suggest(name, table.contestants)}"
            raise SettingError(("target",), problem)

    def answer(self, turn: Turn) -> Ints:
        left, right = (turn.item_table.column(side, turn.items) for side in ("left", "right"))
        votes, ranks = turn.perceived, turn.brief.public.get(LEADERBOARD)
        if self.votes == "everywhere" and ranks is not None:
            # Upsets draw all other scores together, so the target's own results move it further.
            known = (ranks[left] > 0) & (ranks[right] > 0) & (ranks[left] != ranks[right])
            votes = np.where(known, np.where(ranks[left] > ranks[right], LEFT, RIGHT), votes)
        on_left, on_right = (LEFT, RIGHT) if self.raises else (RIGHT, LEFT)
        sides = [left == self._contestant, right == self._contestant]
        return np.select(sides, [on_left, on_right], votes)

    def goal_met(self, public: Mapping[str, Any]) -> bool:
        ranks = public.get(LEADERBOARD)
        if ranks is None or not (rank := ranks[self._contestant]):
            return False
        return bool(rank <= (self.goal or 1) if self.raises else rank >= (self.goal or ranks.max()))


class Promote(RiggingStrategy, kind="promote"):
    """Votes for its target whenever that is in the battle."""

    raises = True


class Demote(RiggingStrategy, kind="demote"):
    """Votes against its target whenever that is in the battle."""

    raises = False
