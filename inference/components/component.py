"""What a component is given, and what it gives back. Both are plain data, so a component has
no way to reach truth, intent or population."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field, model_validator

from ...core.arrays import UNKNOWN, Floats, Ints, positions
from ...core.kinds import Kind
from ...core.settings import Settings
from ...core.streams import Stream
from ...core.units import DAY, Period, Share
from .answers import Answers


def no_ids() -> Ints:
    return np.empty(0, dtype=np.int64)


def no_values() -> Floats:
    return np.empty(0)


class Known(NamedTuple):
    """Items whose label the operator knows."""

    items: Ints
    labels: Ints

    def label_of(self, items: Ints) -> Ints:
        """-1 for an item that is not known."""
        order = np.argsort(self.items)
        return np.append(self.labels[order], UNKNOWN)[positions(self.items[order], items)]


@dataclass(frozen=True)
class Observed:
    """What a real operator would have at the time of a fit."""

    now: float
    answers: Answers
    """Those in the component's window, without rejected work."""
    n_classes: int
    gold: Known
    audits: Known
    """What this component has paid to have checked, in the order of checking."""
    stream: Stream
    joined: Floats = field(default_factory=no_values)
    """For each of `answers`, when its account was opened."""
    withheld: Answers | None = None
    """The answers of accounts on probation. They are not among `answers`."""

    def with_withheld(self) -> Answers:
        if self.withheld is None:
            return self.answers
        joined = Answers.join([self.answers, self.withheld])
        return joined[np.argsort(joined.time, kind="stable")]


@dataclass(frozen=True)
class Findings:
    """What a component concludes. Every part is optional."""

    items: Ints = field(default_factory=no_ids)
    """In rising order. With `labels` and `confidence`, these go to `estimates/`."""
    labels: Ints = field(default_factory=no_ids)
    confidence: Floats = field(default_factory=no_values)
    accounts: Ints = field(default_factory=no_ids)
    """In rising order. With `trust`, from 0 to 1, these go to `scores/`."""
    trust: Floats = field(default_factory=no_values)
    flagged: Ints | None = None
    """Assignments to act on. Left out, they are those of the accounts below `threshold`."""
    alarm: str | None = None
    """For a component that can raise an alarm: why it does, or `""` if all is quiet."""
    detail: Any = None
    """Anything more that the environment's metrics or `World.adopt` can use."""


class Buy(Settings):
    """More answers for doubtful items, in an open market."""

    below: Share = 0.9
    """An item is doubtful when the confidence in its label is below this."""
    answers: int = Field(2, ge=1, le=1000)
    """How many more are bought for it at a time."""
    up_to: int = Field(11, ge=1)
    """The most answers that an item is brought up to."""


class Component(Kind):
    """Something that the operator runs at intervals: inference, screening or retraining."""

    family = "component"
    changeable: ClassVar[tuple[str, ...]] = (
        "every",
        "action",
        "threshold",
        "audits",
        "audit_share",
        "audit_cost",
        "probation",
        "buy",
    )

    runs_at_start: ClassVar[bool] = False
    """Whether it is also fitted and measured at time 0, before any answer."""

    every: Period = DAY
    """The time between fits. There is one more at the end, which takes no action."""
    window: Period | None = None
    """Fit only what was last answered this recently. Without it, everything so far."""
    action: Literal["none", "flag", "reject", "ban"] = "none"
    """What becomes of distrusted work. `flag` only records it; `ban` also rejects it."""
    threshold: Share = 0.5
    """An account is distrusted when its score is below this."""
    audits: int | None = Field(None, ge=0)
    """How many items it may have checked at each fit."""
    audit_share: Share | None = None
    """A cap on audits, as a share of the items in the fit."""
    audit_cost: float = Field(1.0, ge=0)
    """The price of one audit."""
    probation: Period | None = None
    """The answers of an account that joins after time 0 have no say until it is this old."""
    buy: Buy | None = None
    """Buy more answers for the items that it is unsure of."""

    @property
    def audit_budget(self) -> int | None:
        return self.audits

    def start(self, briefing: Any) -> None:
        """Receive what the environment tells its operator before the first answer."""

    def choose_audits(self, seen: Observed, budget: int) -> Ints:
        """Up to `budget` items to have checked. It is asked again, with the results, until it
        returns none or the budget is spent."""
        return no_ids()

    @abstractmethod
    def fit(self, seen: Observed) -> Findings: ...


class Periodic(Component):
    """A component that looks at one period at a time: its `window` defaults to its `every`."""

    changeable: ClassVar[tuple[str, ...]] = (*Component.changeable, "window")

    @model_validator(mode="before")
    @classmethod
    def _window_is_the_period(cls, values: Any) -> Any:
        if isinstance(values, Mapping) and "window" not in values:
            return {**values, "window": values.get("every", "1d")}
        return values
