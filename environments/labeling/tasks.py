"""What a scenario can say about generated tasks."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import Field, field_validator, model_validator

from ...core import limits
from ...core.answer_types import AnswerType, Classes, Numeric
from ...core.distributions import Range, Real
from ...core.errors import InputError, SettingError, keys_under
from ...core.formula import VariableName
from ...core.recorder import COLUMNS
from ...core.settings import InputFile, Settings
from ...core.units import Period, Share, Text
from ...formats.people import People, read_people
from ..base.held_out import Features

TAKEN = (*COLUMNS["items"], "difficulty", "posted", "copy_of")
"""The columns of `items` that no trait can be named after."""


def read_task_table(path: Path, drawn: Collection[str]) -> People:
    """`truth` is among its attributes, and any `difficulty` among its traits."""
    ranges = dict.fromkeys(("difficulty", *drawn), Range())
    return read_people(path, ranges, {*TAKEN} - {"truth", "item"}, ("name", "task", "item", "id"))


class Tasks(Settings):
    """Generated tasks: a closed batch of `count`, or an open stream of `per_day`."""

    model_config = Settings.model_config | {"validate_default": True}
    changeable: ClassVar[tuple[str, ...]] = ("per_day", "prior", "truth", "difficulty", "traits")

    count: int | None = Field(None, ge=1, le=limits.BATCH_TASKS)
    """A closed batch, in which each account answers its `workload` of random tasks."""
    per_day: float | None = Field(None, ge=0, le=limits.PER_DAY)
    """An open market, in which all populations compete for assignments."""
    classes: int | list[Text] = 2
    """How many classes there are, or their names."""
    prior: list[Share] | None = None
    """The share of tasks in each class, or at each point of a scale. Without it, equal shares."""
    truth: Real | None = None
    """For a scale or a number, the distribution of true values. Without it, uniform."""
    features: Features | None = None
    """What a model learns from. With `train`, tasks have features even without this key."""
    difficulty: Real = Field(0)  # type: ignore[assignment]
    """Drawn for each task, and added to the log-odds of misperceiving it."""
    traits: dict[VariableName, Real] | None = None
    """Named numbers of your own that each task draws."""
    table: InputFile | None = None
    """A row for each task of a batch, with any of `name`, `truth`, `difficulty` and traits. It
    sets the count, and a blank cell is drawn."""
    over: Period | None = None
    """The time that an account spreads its work on a batch across. By default, the duration."""
    power_law: float | None = Field(None, gt=1)
    """In a batch, the exponent of a power law for default workloads. Without it, they are equal."""
    even: bool | None = None
    """In a batch, deal tasks so that each gets as many answers, not counting attackers'."""

    @field_validator("classes", mode="before")
    @classmethod
    def _enough_classes(cls, classes: Any) -> Any:
        count = len(classes) if isinstance(classes, list) else classes
        if not isinstance(count, int) or not 2 <= count <= limits.CLASSES:
            raise InputError(f"expected a number from 2 to {limits.CLASSES:,}, or as many names")
        if isinstance(classes, list) and len(set(map(str, classes))) < count:
            raise InputError("a class is named twice")
        return classes

    @model_validator(mode="after")
    def _possible(self) -> Self:
        for name in self.traits or ():
            if name in TAKEN:
                raise SettingError(("traits", name), "this name is taken. Choose another")
        if rows := self.rows():
            if self.per_day is not None or self.count not in (None, rows.count):
                problem = f"its {rows.count:,} rows are the batch. Leave out count and per_day"
                raise SettingError(("table",), problem)
            vars(self)["count"] = rows.count
        if (self.count is None) == (self.per_day is None):
            raise InputError(
                "give either count, for a closed batch, or per_day, for an open stream"
            )
        for key in ("over", "power_law", "even"):
            if self.count is None and getattr(self, key) is not None:
                raise SettingError((key,), "only a closed batch, with a count, has this")
        if self.prior is not None and self.truth is not None:
            raise SettingError(("truth",), "give this or a prior, not both")
        return self

    def rows(self) -> People | None:
        """Those of its `table`."""
        with keys_under("table"):
            return read_task_table(self.table, self.traits or ()) if self.table else None

    @property
    def class_names(self) -> list[str]:
        return (
            self.classes if isinstance(self.classes, list) else list(map(str, range(self.classes)))
        )

    def answer_type(self, kind: AnswerType) -> AnswerType:
        """The environment's answer type with these classes, once the other keys fit it."""
        if type(kind) is Classes:
            kind = Classes.of(self.class_names)
        elif self.classes not in (2, len(kind.names)):
            raise SettingError(("classes",), f"the answer_type {kind.kind_name} sets the answers")
        if self.truth is not None:
            if not isinstance(kind, Numeric):
                raise SettingError(("truth",), "this is for scales and numbers. Give a prior")
            if not kind.low <= (mean := self.truth.mean()) <= kind.high:
                problem = f"its mean, {mean:g}, is not between {kind.low:g} and {kind.high:g}"
                raise SettingError(("truth",), problem)
        if self.prior is not None:
            if not kind.names:
                raise SettingError(("prior",), "numbers have no classes. Give the key truth")
            if len(self.prior) != len(kind.names):
                problem = f"needs a share for each of {len(kind.names)} classes"
                raise SettingError(("prior",), problem)
            if abs(sum(self.prior) - 1) > 1e-3:
                raise SettingError(("prior",), f"must add up to 1, not {sum(self.prior):g}")
        return kind
