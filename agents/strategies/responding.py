"""Ways to fill in a form carelessly, or to slant it."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ...core import needs
from ...core.answer_types import Number, Numeric
from ...core.arrays import Ints, Values
from ...core.errors import SettingError, suggest
from ...core.units import Share, Text
from .ranges import Between, Ranges
from .strategy import Brief, Strategy, Turn

Pace = Annotated[float, Field(gt=0, le=100)]


class Agreeable(Strategy, kind="agreeable"):
    """Agrees with most statements, whatever they say."""

    requires = (needs.ORDER, needs.CLASSES)
    rowwise = True
    usual_pace = 0.5

    agrees: Share = 0.8
    """How often it takes an option above the midpoint. Otherwise it takes any."""

    def answer(self, turn: Turn) -> Ints:
        agreeing = turn.uniform("agrees") < self.agrees
        return np.where(
            agreeing, turn.n_classes - 1 - _low(turn), turn.choice(turn.n_classes, "any")
        )


class Speeding(Strategy, kind="speeding"):
    """Rushes, giving its opinion on the items that it reads and guessing on the rest."""

    requires = (needs.PAID_WORK,)
    rowwise = True
    usual_pace = 0.3

    reads: Share = 0.5
    """The share of items and checks that it reads."""
    pace: Pace = 0.3
    """The time that it takes, as a share of an attentive reader's."""

    @classmethod
    def ranges(cls, brief: Brief) -> Ranges:
        return {"reads": Between(0.0, 1.0), "pace": Between(0.1, 1.0)}

    def answer(self, turn: Turn) -> Ints:
        reading = turn.uniform("reads") < self.reads
        return np.where(reading, turn.perceived, turn.answer_type.guess(turn.uniform("guess")))


class Push(Strategy, kind="push"):
    """Moves ratings, numbers or the answers to opinion items one way."""

    requires = (needs.ORDER,)
    rowwise = True
    usual_pace = 0.25

    towards: Literal["low", "high"] = "low"
    """The end of the scale that it wants."""
    by: float | None = Field(None, gt=0, le=10**15)
    """Move its own opinion this far, in the answers' unit. Without it, any answer on that side."""
    keyed: bool = False
    """Go the other way on reverse-keyed items, so that its answers do not contradict each other."""
    items: list[Text] | None = Field(None, min_length=1)
    """The names of the items to push. It gives its opinion on the rest. Without it, all."""

    _targets: list[int] = []

    @classmethod
    def ranges(cls, brief: Brief) -> Ranges:
        kind = brief.answer_type
        steps = [Between(kind.span / 20, kind.span)] if isinstance(kind, Numeric) else [1, 2, 4]
        keyed = {"keyed": [False, True]} if "reverse" in brief.item_table.names else {}
        return {"towards": ["low", "high"], "by": [None, *steps], **keyed}

    def start(self, brief: Brief) -> None:
        if self.by and self.by % 1 and not isinstance(brief.answer_type, Numeric):
            raise SettingError(("by",), "here this is a whole number of points")
        if self.keyed and "reverse" not in brief.item_table.names:
            raise SettingError(("keyed",), "only a questionnaire has reverse-keyed items")
        names = list(brief.item_names or map(str, range(brief.n_items or 0) if self.items else ()))
        for place, name in enumerate(self.items or ()):
            if name not in names:
                problem = f"there is no item named {name!r}. {suggest(name, names)}"
                raise SettingError(("items", place), problem)
        self._targets = [names.index(name) for name in self.items or ()]

    def answer(self, turn: Turn) -> Values:
        kind, top = turn.answer_type, turn.n_classes - 1
        turned = self.keyed and turn.item_table.column("reverse", turn.items)
        upwards = turned != (self.towards == "high")
        if self.by is not None and isinstance(kind, Numeric):
            way = np.where(upwards, 1.0, -1.0) * self.by
            pushed = kind.shifted(turn.perceived, way, turn.uniform("shift"))
        elif isinstance(kind, Number):
            pushed = kind.guess((upwards + turn.uniform("side")) / 2)
        elif self.by is None:
            pushed = np.where(upwards, top - _low(turn), _low(turn))
        else:
            pushed = np.clip(turn.perceived + np.where(upwards, 1, -1) * int(self.by), 0, top)
        if self.items is None:
            return pushed
        return np.where(np.isin(turn.items, self._targets), pushed, turn.perceived)


def _low(turn: Turn) -> Ints:
    """Any option below the midpoint."""
    return turn.choice(turn.n_classes // 2, "side")
