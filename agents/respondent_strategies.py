"""How respondents fill in questionnaires.

A strategy is given items that have equally many options, so `turn.n_classes` is the length of
their scale, and `turn.perceived` holds the respondent's own opinions.
"""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ..core.arrays import Ints
from ..core.errors import SettingError, suggest
from ..core.kinds import Adapter, ByName
from ..core.units import Share, Text
from ..inference.checks import AnySolver
from .strategies import Brief, Strategy, Turn
from .traits import Box

Pace = Annotated[float, Field(gt=0, le=100)]


@dataclass(frozen=True)
class SurveyBrief(Brief):
    reverse_keyed: tuple[int, ...] = ()
    """The items on which agreeing means the opposite, as anyone who reads them can tell."""
    scale_lengths: tuple[int, ...] = ()
    """The numbers of options that items and checks have, in rising order."""


class RespondentStrategy(Strategy):
    family = "respondent strategy"

    solver: AnySolver | None = None
    """The machine that it hands the attention checks to."""
    pace: Pace = 1.0
    """The time that it takes, as a share of an attentive reader's."""

    @property
    def on_items(self) -> Strategy:
        """What answers everything that does not go to the solver."""
        return self


class Borrowed(RespondentStrategy, Adapter):
    """Any general strategy, such as `truthful` or one's own, with a `solver` and a `pace`."""

    wraps = "strategy"

    method: Annotated[Strategy, ByName("strategy")]

    @property
    def needs(self) -> Box:  # type: ignore[override]
        return self.method.needs

    @property
    def rowwise(self) -> bool:  # type: ignore[override]
        return self.method.rowwise

    @property
    def on_items(self) -> Strategy:
        return self.method

    def start(self, brief: Brief) -> None:
        assert isinstance(brief, SurveyBrief)
        if self.method.planned:
            problem = f"{self.kind_name} plans against truth inference, and a survey has none"
            raise SettingError((), problem)
        for length in brief.scale_lengths:
            self.method.start(replace(brief, classes=brief.classes[:length]))

    def answer(self, turn: Turn) -> Ints:
        return self.method.answer(turn)


class Random(RespondentStrategy, kind="random"):
    """Picks evenly among the options. With a solver, Pei et al.'s irresponsible worker."""

    rowwise = True

    pace: Pace = 0.25
    """The time that it takes, as a share of an attentive reader's."""

    def answer(self, turn: Turn) -> Ints:
        return turn.choice(turn.n_classes, "random")


class Constant(RespondentStrategy, kind="constant"):
    """Ticks one column all the way down."""

    rowwise = True

    label: Text | None = None
    """The scale point, counted from 1. Without it, each account has a column of its own."""
    pace: Pace = 0.25
    """The time that it takes, as a share of an attentive reader's."""

    def answer(self, turn: Turn) -> Ints:
        if self.label is not None:
            return np.full(len(turn.items), min(int(self.label), turn.n_classes) - 1)
        return (turn.brief.ring.at(turn.accounts, "column") * turn.n_classes).astype(np.int64)


class Agreeable(RespondentStrategy, kind="agreeable"):
    """Agrees with most statements, whatever they say."""

    rowwise = True

    agrees: Share = 0.8
    """How often it takes an option above the midpoint. Otherwise it takes any."""
    pace: Pace = 0.5
    """The time that it takes, as a share of an attentive reader's."""

    def answer(self, turn: Turn) -> Ints:
        agreeing = turn.uniform("agrees") < self.agrees
        return np.where(
            agreeing, turn.n_classes - 1 - _low(turn), turn.choice(turn.n_classes, "any")
        )


class Speeding(RespondentStrategy, kind="speeding"):
    """Rushes, giving its opinion on the items that it reads and guessing on the rest."""

    rowwise = True

    reads: Share = 0.5
    """The share of items and checks that it reads."""
    pace: Pace = 0.3
    """The time that it takes, as a share of an attentive reader's."""

    def answer(self, turn: Turn) -> Ints:
        reading = turn.uniform("reads") < self.reads
        return np.where(reading, turn.perceived, turn.choice(turn.n_classes, "guess"))


class Push(RespondentStrategy, kind="push"):
    """Moves the answers to opinion items one way."""

    rowwise = True

    towards: Literal["low", "high"] = "low"
    """The end of the scale that it wants."""
    by: int | None = Field(None, ge=1, le=1000)
    """Move its own opinion this many points. Without it, take any option on that side."""
    keyed: bool = False
    """Go the other way on reverse-keyed items, so that its answers do not contradict each other."""
    items: list[Text] | None = Field(None, min_length=1)
    """The names of the items to push. It gives its opinion on the rest. Without it, all."""
    pace: Pace = 0.25
    """The time that it takes, as a share of an attentive reader's."""

    _targets: list[int] = []

    def start(self, brief: Brief) -> None:
        names = list(brief.item_names or ())
        for place, name in enumerate(self.items or ()):
            if name not in names:
                problem = f"there is no item named {name!r}. {suggest(name, names)}"
                raise SettingError(("items", place), problem)
        self._targets = [names.index(name) for name in self.items or ()]

    def answer(self, turn: Turn) -> Ints:
        assert isinstance(turn.brief, SurveyBrief)
        top = turn.n_classes - 1
        turned = np.isin(turn.items, turn.brief.reverse_keyed) & self.keyed
        upwards = turned != (self.towards == "high")
        if self.by is None:
            pushed = np.where(upwards, top - _low(turn), _low(turn))
        else:
            pushed = np.clip(turn.perceived + np.where(upwards, self.by, -self.by), 0, top)
        if self.items is None:
            return pushed
        return np.where(np.isin(turn.items, self._targets), pushed, turn.perceived)


def _low(turn: Turn) -> Ints:
    """Any option below the midpoint."""
    return turn.choice(turn.n_classes // 2, "side")
