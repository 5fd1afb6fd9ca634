"""Any strategy in a survey, where it has a pace and may have a solver.

It is given items that have equally many options, so `turn.n_classes` is the length of their
scale, and `turn.perceived` holds the respondent's own opinions.
"""

from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import model_validator

from ...core.arrays import Floats, Ints
from ...core.errors import InputError
from ...core.kinds import Adapter, ByName
from ...inference.checks import AnySolver
from ...inference.components import Answers
from ..strategies import Brief, Strategy, Turn
from ..strategies.responding import Pace
from ..traits import Box
from .brief import on_scale


class FormStrategy(Strategy):
    """A strategy that is made for questionnaires."""

    is_human: ClassVar[bool] = True
    """Whether a hardened check can confuse it."""

    def paces(self, brief: Brief, accounts: Ints) -> Floats:
        """Each account's time, as a share of the population's `pace`."""
        return np.ones(len(accounts))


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

    @property
    def is_human(self) -> bool:
        return not isinstance(self.method, FormStrategy) or self.method.is_human

    def pace_of(self, brief: Brief, account: int) -> float:
        if isinstance(self.method, FormStrategy):
            return float(self.method.paces(brief, np.array([account]))[0])
        return 1.0

    def notes(self) -> list[str]:
        return self.method.notes()

    def start(self, brief: Brief) -> None:
        if self.method.planned:
            raise InputError(f"{self.kind_name} plans against labels, and a survey has none")
        for length in np.unique(brief.item_table.columns["options"]).tolist():
            self.method.start(on_scale(brief, length))

    def observe(self, others: Answers, own: Answers) -> None:
        self.method.observe(others, own)

    def answer(self, turn: Turn) -> Ints:
        return self.method.answer(turn)
