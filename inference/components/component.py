"""What a component is given, and what it gives back. Both are plain data, so a component has
no way to reach truth, intent or population."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from ...core.answer_types import AnswerType, Numeric, numbered
from ...core.arrays import Floats, Ints, Values, compact, known, positions, take
from ...core.items import ItemTable
from ...core.job import RATINGS, Job, JobType, Sides
from ...core.kinds import Kind
from ...core.pair import Pair, PairTable, item_of
from ...core.settings import Settings
from ...core.streams import Stream
from ...core.units import DAY, Period, Share
from ..learners import Predictor
from .answer_key import AnswerKey
from .answers import Answers
from .library import Library


def no_ids() -> Ints:
    return np.empty(0, dtype=np.int64)


def no_values() -> Floats:
    return np.empty(0)


class Known(NamedTuple):
    """Items whose label the operator knows."""

    items: Ints
    """The ids of the items."""
    labels: Values
    """The right answer to each."""

    def label_of(self, items: Ints) -> Values:
        """-1, or among numbers NaN, for an item that is not known."""
        order = np.argsort(self.items)
        return take(self.labels[order], positions(self.items[order], items))


@dataclass(frozen=True)
class Observed:
    """What a real operator would have at the time of a fit."""

    now: float
    """In seconds from the start."""
    answers: Answers
    """Those in the component's window, without rejected work."""
    n_classes: int
    """How many answers there are to choose from. An answer is a position among them; if there
    are none, it is a number."""
    gold: Known
    """Those of the answered items whose label the operator knew beforehand."""
    audits: Known
    """What this component has paid to have checked, in the order of checking."""
    stream: Stream
    """The only source of randomness for a component."""
    joined: Floats = field(default_factory=no_values)
    """For each of `answers`, when its account was opened."""
    withheld: Answers | None = None
    """The answers of accounts on probation. They are not among `answers`."""
    answer_type: AnswerType = None  # type: ignore[assignment]
    """What form the answers have. By default, `n_classes` classes."""
    item_table: ItemTable = field(default_factory=ItemTable)
    """What anyone may know of the items."""
    answer_key: AnswerKey | None = None
    """In a survey, what the requester knows of its own questionnaire."""
    library: Library | None = None
    """In a museum, the guide's questions and answers."""
    trait: Floats | None = None
    """For each of `answers`, the item's value of the trait that the component asked for."""

    def __post_init__(self) -> None:
        vars(self)["answer_type"] = self.answer_type or numbered(self.n_classes)

    @classmethod
    def of(
        cls, answers: Answers, answer_type: AnswerType, stream: Stream, **more: Any
    ) -> "Observed":
        """These answers at time 0, without gold or audits unless they are given."""
        none = Known(no_ids(), np.empty(0, answer_type.dtype))
        usual: dict[str, Any] = {"now": 0.0, "gold": none, "audits": none}
        usual |= {"joined": np.zeros(len(answers)), "n_classes": len(answer_type.names)}
        return cls(answers=answers, stream=stream, answer_type=answer_type, **usual | more)

    @property
    def job_type(self) -> JobType:
        """What a file of these answers would be read as."""
        if isinstance(self.answer_type, Numeric):
            return "scale" if self.n_classes else "number"
        return "pair" if isinstance(self.answer_type, Pair) else "classes"

    def job(self, type: JobType | None = None) -> Job:
        """The answers as aggregators and detectors take them. The names of its tasks and workers
        are the ids of items and accounts. The points of a scale can be asked for as classes."""
        type, answers, sides = type or self.job_type, self.answers, None
        answer, about = answers.answer, answers.item
        if type == "pair":
            left, right = self.sides()
            about = item_of(np.minimum(left, right), np.maximum(left, right))
            ids, places = compact(np.append(left, right))
            table = self.item_table
            names = pd.Index(table.contestants).take(ids) if isinstance(table, PairTable) else ids
            sides = Sides(places[: len(left)], places[len(left) :], pd.Index(names))
        (items, task), (accounts, worker) = compact(about), compact(answers.account)
        gold, n_classes, ends = self.known_labels(items), self.n_classes, None
        if type in RATINGS and isinstance(kind := self.answer_type, Numeric):
            answer, gold, n_classes = kind.values(answer), kind.values(gold), 0
            ends = kind.low, kind.high
        audited = positions(items, self.audits.items)
        return Job(
            type, task, worker, answer, pd.Index(items, copy=False), pd.Index(accounts, copy=False),
            pd.RangeIndex(n_classes), gold, sides, answers.time, answers.seconds,
            stream=self.stream, task_ids=items, audited=audited[audited >= 0], range=ends,
        )  # fmt: skip

    def sides(self) -> tuple[Ints, Ints]:
        """For votes, the ids of the left and of the right contestants."""
        column, items = self.item_table.column, self.answers.item
        return column("left", items), column("right", items)

    def known_labels(self, items: Ints) -> Values:
        """Each item's label by gold or by audit, and a missing one where there is neither."""
        gold = self.gold.label_of(items)
        return np.where(known(gold), gold, self.audits.label_of(items))

    def with_withheld(self) -> Answers:
        """All answers in the window, those of accounts on probation too."""
        if self.withheld is None:
            return self.answers
        joined = Answers.join([self.answers, self.withheld])
        return joined[np.argsort(joined.time, kind="stable")]


@dataclass(frozen=True)
class Findings:
    """What a component concludes. Every part is optional."""

    items: Ints = field(default_factory=no_ids)
    """With `labels` and `confidence`, these go to `estimates/`."""
    labels: Values = field(default_factory=no_ids)
    """For each item, what its answer is taken to be, or NaN for no verdict."""
    confidence: Floats = field(default_factory=no_values)
    """For each item, from 0 to 1."""
    accounts: Ints = field(default_factory=no_ids)
    """With `trust`, these go to `scores/`."""
    trust: Floats = field(default_factory=no_values)
    """For each account, from 0 to 1."""
    flagged: Ints | None = None
    """Assignments to act on. Left out, they are those of the accounts below `threshold`."""
    alarm: str | None = None
    """For a component that can raise an alarm: why it does, or `""` if all is quiet."""
    probabilities: Floats | None = None
    """[item, class], for a component that has them."""
    confusion: Floats | None = None
    """[account, true class, given class], likewise."""
    predictor: Predictor | None = None
    """A model that it has trained, for the environment to use and to score."""
    metrics: Mapping[str, float] = field(default_factory=dict)
    """Figures of its own, which go to `metrics/` beside the environment's."""
    notes: Sequence[str] = ()
    """Warnings for the user. The latest go to the run's notes."""
    reads: str = "features"
    """The column of the item table that `predictor` takes."""
    about_items: Mapping[str, Values] = field(default_factory=dict)
    """Further columns for `estimates/`, each with a value for each item."""

    def __post_init__(self) -> None:
        self._align("items", {"labels": np.nan, "confidence": np.nan}, "probabilities")
        self._align("accounts", {"trust": np.nan}, "confusion")

    def _align(self, key: str, defaults: Mapping[str, float], matrix: str) -> None:
        """Fill in the columns that were left out, and put the rows in order of id."""
        parts = vars(self)
        parts[key] = ids = np.asarray(parts[key], dtype=np.int64)
        for name, default in defaults.items():
            parts[name] = (
                np.asarray(parts[name]) if len(parts[name]) else np.full(len(ids), default)
            )
            if len(parts[name]) != len(ids):
                raise ValueError(f"findings have {len(parts[name])} {name} for {len(ids)} {key}")
        if (ids[1:] < ids[:-1]).any():
            order = np.argsort(ids)
            if key == "items":
                parts["about_items"] = {name: one[order] for name, one in self.about_items.items()}
            for name in (key, *defaults, *[matrix] * (parts[matrix] is not None)):
                parts[name] = parts[name][order]


class Buy(Settings):
    """More answers for doubtful items, in an open market."""

    below: Share = 0.9
    """An item is doubtful when the confidence in its label is below this."""
    answers: int = Field(2, ge=1, le=1000)
    """How many more are bought for it at a time."""
    up_to: int = Field(11, ge=1)
    """The most answers that an item may have."""


class Component(Kind):
    """Something that the operator runs at intervals: inference, screening or retraining.

    A subclass defines `fit`. Its schedule, window, audits, actions and records are taken care
    of. It works in every environment that offers what it `requires`.
    """

    family = "component"
    changeable: ClassVar[tuple[str, ...]] = (
        "every",
        "action",
        "suspend_for",
        "threshold",
        "audits",
        "audit_share",
        "audit_cost",
        "probation",
        "buy",
    )

    requires: ClassVar[tuple[str, ...]] = ()
    """What it needs of an environment, from `crowdproof.core.needs`."""
    lower_is_better: ClassVar[tuple[str, ...]] = ()
    """Those of its own metrics that measure harm or cost."""
    incremental: ClassVar[bool] = False
    """A promise that an item's label depends on its own answers alone, and that trust is a mean
    over answers. Without a window, it is then fitted only to the items that are still open."""
    runs_at_start: ClassVar[bool] = False
    """Whether it is also fitted and measured at time 0, before any answer."""

    every: Period = DAY
    """The time between fits. There is one more at the end, which takes no action."""
    window: Period | None = None
    """Fit only what was last answered this recently. Without it, everything so far."""
    action: Literal["none", "flag", "reject", "suspend", "ban"] = "none"
    """What becomes of distrusted work. `flag` only records it. `suspend` and `ban` reject it, and
    shut its author out for a time or for good."""
    suspend_for: Period | None = None
    """With `action: suspend`, how long an account is shut out. By default, a week."""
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
    def rejects(self) -> bool:
        """Whether its action throws distrusted work out."""
        return self.action in ("reject", "suspend", "ban")

    @property
    def audit_budget(self) -> int | None:
        """How many items it may have checked at one fit."""
        return self.audits

    @property
    def audit_cap(self) -> float | None:
        """The share of a fit's items that may have been checked."""
        return self.audit_share

    @property
    def trait(self) -> str | None:
        """The one trait of the items that the operator knows, such as a language model's answer."""
        return None

    def check_size(self, n_accounts: int, n_classes: int) -> None:
        """Raise an `InputError` if it could not be fitted to so many."""

    def labeller(self) -> "Component | None":
        """The step that turns answers into labels, which `optimize` attacks. By default, itself."""
        return self

    def start(self, seen: Observed) -> None:
        """Called before the first answer, with what the operator knows by then."""

    def choose_audits(self, seen: Observed, budget: int) -> Ints:
        """Up to `budget` items to have checked. It is asked again, with the results, until it
        returns none or the budget is spent."""
        return no_ids()

    @abstractmethod
    def fit(self, seen: Observed) -> Findings:
        """Called at each multiple of `every`, and at the end."""


class Periodic(Component):
    """A component that looks at one period at a time: its `window` defaults to its `every`."""

    changeable: ClassVar[tuple[str, ...]] = (*Component.changeable, "window")

    @model_validator(mode="before")
    @classmethod
    def _window_is_the_period(cls, values: Any) -> Any:
        if isinstance(values, Mapping) and "window" not in values:
            return {**values, "window": values.get("every", "1d")}
        return values
