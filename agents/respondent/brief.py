"""What a strategy knows of the questionnaire before it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from ...core.answer_types import Options
from ..strategies import Brief


@dataclass(frozen=True)
class SurveyBrief(Brief):
    """Its item table has `text`, `labels`, `options`, `reverse`, `check` and `outcome`."""

    arms: Sequence[str] = ()
    """The experiment's, if there is one. The first is the control."""
    arm: str | None = None
    """In a turn, the one that its submissions were dealt to."""


def on_scale(brief: Brief, length: int, arm: int | None = None) -> SurveyBrief:
    """The brief for the items that have so many options, under one arm."""
    assert isinstance(brief, SurveyBrief)
    options, name = _options(length), None if arm is None else brief.arms[arm]
    return replace(brief, classes=options.names, answer_type=options, arm=name)


@cache
def _options(length: int) -> Options:
    return Options.of([str(point + 1) for point in range(length)])
