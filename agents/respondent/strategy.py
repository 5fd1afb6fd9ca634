"""Any strategy in a survey, where it has a pace and may have a solver.

It is given items that have equally many options, so `turn.n_classes` is the length of their
scale, and `turn.perceived` holds the respondent's own opinions.
"""

from dataclasses import replace
from typing import Annotated, Self

import numpy as np
from pydantic import model_validator

from ...core.answer_types import Options
from ...core.arrays import Ints
from ...core.errors import InputError
from ...core.kinds import Adapter, ByName
from ...inference.checks import AnySolver
from ...inference.components import Answers
from ..strategies import Brief, Strategy, Turn
from ..strategies.responding import Pace
from ..traits import Box


def on_scale(brief: Brief, length: int) -> Brief:
    """The brief for the items that have so many options."""
    return replace(
        brief, classes=brief.classes[:length], answer_type=Options.of(brief.classes[:length])
    )


class RespondentStrategy(Strategy, Adapter):
    family = "respondent strategy"
    wraps = "strategy"

    method: Annotated[Strategy, ByName("strategy")]
    solver: AnySolver | None = None
    """The machine that it hands the attention checks to."""
    pace: Pace | None = None
    """The time that it takes, as a share of an attentive reader's. By default the strategy's."""

    @model_validator(mode="after")
    def _usual_pace(self) -> Self:
        vars(self)["pace"] = self.pace or self.method.usual_pace
        return self

    @property
    def needs(self) -> Box:  # type: ignore[override]
        return self.method.needs

    @property
    def requires(self) -> tuple[str, ...]:  # type: ignore[override]
        return self.method.requires

    @property
    def rowwise(self) -> bool:  # type: ignore[override]
        return self.method.rowwise

    @property
    def observes(self) -> bool:
        return self.method.observes

    def start(self, brief: Brief) -> None:
        if self.method.planned:
            raise InputError(f"{self.kind_name} plans against labels, and a survey has none")
        for length in np.unique(brief.item_table.columns["options"]).tolist():
            self.method.start(on_scale(brief, length))

    def observe(self, others: Answers, own: Answers) -> None:
        self.method.observe(others, own)

    def answer(self, turn: Turn) -> Ints:
        return self.method.answer(turn)
