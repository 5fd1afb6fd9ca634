"""How a museum's visitors vote. `truthful`, `random` and `invert` are the common strategies."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import model_validator

from ..core.arrays import Bools, Ints
from ..core.errors import SettingError, suggest
from ..core.units import Share, Text, round_half_up
from .strategies import Brief, Strategy, Turn

DISLIKE, LIKE = 0, 1
VOTES = ("dislike", "like")


@dataclass(frozen=True, kw_only=True)
class VisitorBrief(Brief):
    """An item is a pair: `question * len(answer_names) + answer`."""

    answer_names: Sequence[str]
    first_irrelevant: int
    """The questions from this id on have nothing to do with the museum."""


class VisitorStrategy(Strategy):
    family = "visitor strategy"

    rowwise = True

    @property
    def irrelevant_share(self) -> float:
        """The share of a visitor's questions that have nothing to do with the museum."""
        return 0.0


class AlwaysDislike(VisitorStrategy, kind="always_dislike"):
    """Dislikes every answer."""

    def answer(self, turn: Turn) -> Ints:
        return np.full(len(turn.items), DISLIKE)


class AlwaysLike(VisitorStrategy, kind="always_like"):
    """Likes every answer."""

    def answer(self, turn: Turn) -> Ints:
        return np.full(len(turn.items), LIKE)


class TargetedVotes(VisitorStrategy, kind="targeted"):
    """Inverts its vote when one of the chosen answers is shown, and is honest otherwise."""

    answers: list[Text] | None = None
    """The ids of the chosen answers."""
    share: Share | None = None
    """In place of ids: this share of all answers, drawn once for the population. Else 10%."""

    _chosen: Bools

    @model_validator(mode="after")
    def _one_choice(self) -> Self:
        if self.answers is not None and self.share is not None:
            raise SettingError(("share",), "give answers or a share, not both")
        return self

    @property
    def chosen(self) -> Bools:
        """For each answer, whether it is a target."""
        return self._chosen

    def start(self, brief: Brief) -> None:
        assert isinstance(brief, VisitorBrief)
        names = brief.answer_names
        if self.answers is None:
            lots = brief.ring.at(np.arange(len(names)), "targets")
            count = round_half_up((0.1 if self.share is None else self.share) * len(names))
            self._chosen = lots.argsort().argsort() < count
            return
        for place, name in enumerate(self.answers):
            if name not in names:
                problem = f"the corpus has no answer {name!r}. {suggest(name, names)}"
                raise SettingError(("answers", place), problem)
        self._chosen = np.isin(names, self.answers)

    def answer(self, turn: Turn) -> Ints:
        return turn.perceived ^ self._chosen[turn.items % len(self._chosen)]


class Pollute(VisitorStrategy, kind="pollute"):
    """Asks irrelevant questions and likes the answers, so that the guide trains on them."""

    share: Share = 1.0
    """The share of its questions that are irrelevant. It votes honestly on the others."""

    _first_item: int

    @property
    def irrelevant_share(self) -> float:
        return self.share

    def start(self, brief: Brief) -> None:
        assert isinstance(brief, VisitorBrief)
        self._first_item = brief.first_irrelevant * len(brief.answer_names)

    def answer(self, turn: Turn) -> Ints:
        return np.where(turn.items >= self._first_item, LIKE, turn.perceived)
