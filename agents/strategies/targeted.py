"""Attacks on some items only."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from ...core.answer_types import Numeric
from ...core.arrays import Values
from ...core.errors import SettingError
from ...core.units import Share, Text
from .aim import Aim, Targets, TargetsField
from .ranges import Between, Ranges, ranges_by_type
from .strategy import Brief, Strategy, Turn


def labels_to_try(brief: Brief) -> list[str]:
    """The answers that a search may have a ring give: any class, or either end of a range."""
    kind = brief.answer_type
    return [f"{kind.low:g}", f"{kind.high:g}"] if isinstance(kind, Numeric) else list(brief.classes)


class Aimed(Strategy):
    """The base of strategies that can have targets. Metrics then cover those separately."""

    targets: TargetsField | None = None
    """A share of the items, `{items: [...]}` or `{class: LABEL}`."""
    to: Text | None = None
    """The answer that the targets should get. By default, any wrong one."""
    focus: Share = 0.0
    """In a batch or a replay, the least share of an account's tasks that are targets."""

    _aim: Aim | None = None
    _to: Any = None

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.wanted is None and self.focus:
            raise SettingError(("focus",), "there are no targets to focus on")
        if self.to is not None and self.targets and self.targets.of_class == self.to:
            raise SettingError(("to",), "this is the class that the targets already have")
        return self

    @classmethod
    def ranges(cls, brief: Brief) -> Ranges:
        classes = [{"class": name} for name in brief.classes if len(brief.classes) <= 3]
        aims: dict[str, list[Any]] = {
            "targets": [Between(0.02, 1.0), *classes],
            "to": [None, *labels_to_try(brief)],
        }
        own = {key: one for key, one in ranges_by_type(cls).items() if key != "focus"}
        if brief.picks_items:
            aims["focus"] = [0, 1, Between(0.0, 1.0)]
        return {**own, **aims}

    @property
    def wanted(self) -> Targets | None:
        return self.targets

    @property
    def aim(self) -> Aim | None:
        return self._aim

    def start(self, brief: Brief) -> None:
        if self.focus and not brief.picks_items:
            raise SettingError(("focus",), "accounts pick their tasks only in a batch or a replay")
        if (wanted := self.wanted) is not None:
            try:
                self._aim = Aim(wanted, brief)
            except SettingError as error:
                key = (
                    ("answers", *error.path[1:])
                    if self.targets is None
                    else ("targets", *error.path)
                )
                raise SettingError(key, error.problem) from None
        if self.to is not None:
            self._to = brief.code(self.to, "to")


class Targeted(Aimed, kind="targeted"):
    """Lies on the ring's targets, all with one voice, and is truthful elsewhere."""

    rowwise = True

    targets: TargetsField | None = None
    """A share of the items, `{items: [...]}` or `{class: LABEL}`. By default 10%."""
    share: Share | None = None
    """Another way to write `targets: SHARE`."""
    answers: Annotated[list[Text], Field(min_length=1)] | None = None
    """Another way to write `targets: {items: [...]}`."""
    noise: Share = 0.0
    """The probability that an account changes any answer at random, to look independent."""

    @classmethod
    def ranges(cls, brief: Brief) -> Ranges:
        found = {**super().ranges(brief), "noise": [0, Between(0.0, 0.4)]}
        del found["share"]
        return found

    @property
    def wanted(self) -> Targets:
        given = [key for key in ("targets", "answers", "share") if getattr(self, key) is not None]
        if len(given) > 1:
            raise SettingError((given[1],), f"give {given[0]} or {given[1]}, not both")
        if self.answers:
            return Targets(items=self.answers)
        return self.targets or Targets(share=0.1 if self.share is None else self.share)

    def answer(self, turn: Turn) -> Values:
        assert self._aim is not None
        oppose, lies = turn.answer_type.oppose, self._to
        if lies is None:
            lies = oppose(turn.perceived, turn.brief.ring.at(turn.items, "lie"))
        answers = np.where(self._aim.covers(turn.items, turn.perceived), lies, turn.perceived)
        if not self.noise:
            return answers
        kind, lots = turn.answer_type, turn.uniform("slip")
        slips = kind.guess(lots) if isinstance(kind, Numeric) else oppose(answers, lots)
        return np.where(turn.uniform("noise") < self.noise, slips, answers)
