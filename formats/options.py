"""The options that say how to read a file of answers."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, model_validator

from ..core.errors import InputError, suggest
from ..core.job import RATINGS, TYPES, JobType
from ..core.mistakes import validating
from ..core.settings import Settings
from ..core.units import Text

F = TypeVar("F", bound=Callable[..., Any])


def _as_list(value: Any) -> Any:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def _known_type(name: Any) -> Any:
    if name is not None and name not in TYPES:
        raise InputError(f"there is no type {name!r}. {suggest(name, TYPES)}")
    return name


class Layout(Settings):
    """Where a table has its answers. A scenario's `replay` has these keys too."""

    answer: Annotated[list[Text], BeforeValidator(_as_list)] = []
    """The answers' column, where that is not evident. Several, or `*`, make a task of each."""
    task: Text | None = None
    """The tasks' column, where that is not evident. `A+B` makes a task of two columns."""
    worker: Text | None = None
    """The workers' column, where that is not evident."""
    wide: bool = False
    """Whether the file has a row for each task and a column for each worker."""
    counts: bool = False
    """Whether the file has a row for each task, and a column of vote counts for each class."""
    missing: Annotated[list[Text], BeforeValidator(_as_list)] = []
    """What stands for no answer, besides a blank: `NA`, or a list."""
    keep: Annotated[list[Text], BeforeValidator(_as_list)] = []
    """What is a real answer although it looks like none: `NA`, `99`, or a list."""
    lists: Literal["sets", "rankings"] | None = None
    """Whether a list such as `a|b` is a set of ticked boxes or a ranking, where not evident."""
    newest: bool = False
    """Whether only a worker's newest answer to a task counts, even if that leaves out many."""
    encoding: Text | None = None
    """The encoding of files that are not UTF-8, such as `cp1251`."""

    def reading(self, type: JobType, range: tuple[float, float] | None = None) -> "ReadOptions":
        """This layout, for answers of a known type."""
        layout = {name: getattr(self, name) for name in Layout.model_fields}
        return ReadOptions(**layout, type=type, range=range)


class ReadOptions(Layout):
    """How to read a file or a frame of answers. Each command on real answers takes these."""

    type: Annotated[JobType | None, BeforeValidator(_known_type)] = None
    """`classes`, `scale`, `number` or `pair`. By default, what the file shows."""
    range: tuple[float, float] | None = None
    """The lowest and highest rating. One outside them is refused."""

    @model_validator(mode="after")
    def _range_is_for_ratings(self) -> Self:
        if self.range and self.type not in (None, *RATINGS):
            raise InputError(f"a range is for ratings, and has no effect on the type {self.type}")
        if self.range and not self.range[0] < self.range[1]:
            raise InputError(f"the range from {self.range[0]:g} to {self.range[1]:g} is empty")
        return self

    @classmethod
    def of(cls, **options: Any) -> Self:
        """Like the constructor, but a mistake raises an `InputError`."""
        with validating():
            return cls.model_validate(options)

    @property
    def are_ratings(self) -> bool:
        """Whether these options say that the labels are numbers."""
        return self.type in RATINGS or self.range is not None

    def flags(self) -> list[str]:
        """These options as words of a command line."""
        words: list[str] = []
        for name, value in self:
            if name == "range" and value:
                value = f"{value[0]:g}..{value[1]:g}"
            for one in filter(None, _as_list(value)):
                words += [f"--{name}"] if one is True else [f"--{name}", one]
        return words


def takes_read_options(function: F) -> F:
    """Shows a function's `**options` as the keywords of `ReadOptions`, for `help` and editors."""
    signature = inspect.signature(function)
    *own, _ = signature.parameters.values()
    options = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=field.default)
        for name, field in ReadOptions.model_fields.items()
    ]
    vars(function)["__signature__"] = signature.replace(parameters=[*own, *options])
    return function
