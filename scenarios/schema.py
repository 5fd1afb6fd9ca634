"""The keys of a scenario file."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    ModelWrapValidatorHandler,
    SerializeAsAny,
    ValidationInfo,
    field_serializer,
    field_validator,
    model_validator,
)

from ..agents import Population
from ..core import dates, limits
from ..core.document import Document, dump
from ..core.errors import InputError, SettingError, keys_under
from ..core.kinds import ByName
from ..core.mistakes import validating
from ..core.settings import Settings
from ..core.units import Period, Text, WeekdayName, format_duration
from ..environments import Environment, Record
from ..inference.components import Component
from ..inference.components.tally import LOWER_IS_BETTER
from .steps import check_entries
from .timeline import Entry


def _values_or_range(value: Any) -> Any:
    if (isinstance(value, list) and value) or (isinstance(value, str) and ".." in value):
        return value
    raise InputError(f"expected a list of at least 1 value, or a range LOW..HIGH, not {value!r}")


class SweepSettings(Settings):
    seeds: int = Field(1, ge=1, le=100_000)
    """How many seeds, counting up from the scenario's own."""
    vary: dict[str, Annotated[list[Any] | str, BeforeValidator(_values_or_range)]] = {}
    """For each dotted path, the values to try in every combination, or a range `LOW..HIGH`."""
    sample: Literal["lhs", "sobol"] | None = None
    """How to pick settings from ranges: a Latin hypercube, or the design for Sobol' indices."""
    points: int | None = Field(None, ge=2, le=1_000_000)
    """The sample's size N. With D paths, `sobol` runs N (D + 2) settings."""
    by: str = "last"
    """What stands for a run: a metric's `last`, `worst` or `mean` value, or `FILE.py:FUNCTION`."""
    cases: dict[str, dict[str, Any]] = {}
    """Named sets of changes that go together. They cross with `vary`."""


class Scenario(Settings):
    """A checked scenario. `load_scenario` makes one."""

    format: Literal[1] = 1
    """The version of the file format."""
    description: Text = ""
    """What the scenario is about, for lists and reports."""
    seed: int = Field(0, ge=0, lt=2**63)
    """The same seed gives the same tables."""
    duration: Period
    """How much time is simulated."""
    start: dates.Start = "monday"
    """The weekday of day 1, or its date. With a date, any time can be written as a date."""
    environment: Annotated[Environment, ByName("environment")]
    """Where the crowd acts."""
    populations: dict[str, SerializeAsAny[Population]] = {}
    """The agents, by name of population."""
    timeline: list[Entry] = []
    """What changes, and when."""
    components: dict[str, Component] = {}
    """What the operator runs, by name, in order."""
    record: Record = Record()
    """How much of the run is written."""
    sweep: SweepSettings | None = None
    """The experiment that `crowdproof sweep` runs. `crowdproof run` ignores it."""

    _document: Document | None = None

    @model_validator(mode="wrap")
    @classmethod
    def _on_its_calendar(cls, values: Any, read: ModelWrapValidatorHandler[Self]) -> Self:
        start = values.get("start", "monday") if isinstance(values, Mapping) else "monday"
        with keys_under("start"):
            start = dates.parse_start(start)
        with dates.starting(start):
            return read(values)

    @field_validator("populations", "components", mode="before")
    @classmethod
    def _as_the_environment_reads_them(cls, values: Any, info: ValidationInfo) -> Any:
        environment = info.data.get("environment")
        if environment is None:
            return {}  # The environment's own mistake is the one to report.
        if not isinstance(values, Mapping):
            raise InputError(f"expected {info.field_name} by name, as keys with settings")
        read = (
            environment.population_settings.model_validate
            if info.field_name == "populations"
            else environment.component_kinds.read
        )
        checked = {}
        for name, settings in values.items():
            with validating(name):
                if not name or "." in name:
                    raise InputError(
                        "a name cannot be empty or hold a dot, which separates keys in a path"
                    )
                checked[name] = one = read(settings)
                if isinstance(one, Component):
                    checked[name] = environment.completed_component(one)
        return checked

    @field_validator("environment")
    @classmethod
    def _completed(cls, environment: Environment, info: ValidationInfo) -> Environment:
        return (
            environment.completed(info.data["duration"]) if "duration" in info.data else environment
        )

    @field_serializer("components")
    def _plain_components(self, components: dict[str, Component]) -> dict[str, Any]:
        return {name: component.plain() for name, component in components.items()}

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if "environment" in self.components:
            raise SettingError(
                ("components", "environment"), "this name is kept for the world's own metrics"
            )
        with keys_under("timeline"):
            check_entries(self.timeline, self.duration, self.start)
        self.check_state()
        return self

    def check_state(self) -> None:
        """What must hold at the start, and after every change that the timeline makes."""
        periods = {
            ("components", name, "every"): one.every for name, one in self.components.items()
        }
        for path, every in (periods | {("record", "every"): self.record.every}).items():
            if self.duration / every > limits.FITS:
                problem = f"{format_duration(every)} is past the limit of {limits.FITS:,} a run"
                raise SettingError(path, problem)
        self.environment.check(self.populations, self.components)

    @property
    def weekday(self) -> WeekdayName:
        """That of day 1."""
        return dates.weekday_of(self.start)

    @property
    def start_date(self) -> str | None:
        """The ISO date of day 1, if the scenario has dates."""
        return self.start if dates.is_date(self.start) else None

    @property
    def lower_is_better(self) -> list[str]:
        """The metrics that measure harm or cost."""
        own = (name for one in self.components.values() for name in one.lower_is_better)
        return [*self.environment.lower_is_better, *LOWER_IS_BETTER, *own]

    def peaks(self) -> list[tuple[float, float]]:
        """When an entry is in force that concerns a malicious population, or makes one."""
        hostile = {name for name, one in self.populations.items() if one.intent == "malicious"}
        return [
            (start, start + (entry.lasts or math.inf))
            for entry in self.timeline
            if entry.is_attack(hostile)
            for start in entry.starts(self.duration)
        ]

    def written_in(self, document: Document) -> Self:
        self._document = Document(None, document.places)
        return self

    @contextmanager
    def locating_mistakes(self) -> Iterator[None]:
        """Add the file and line to a mistake that only shows once the data has been read."""
        try:
            yield
        except SettingError as error:
            raise (self._document or Document(None)).locate(error) from None

    def input_files(self) -> Iterator[Path]:
        yield from super().input_files()
        for entry in self.timeline:
            yield from entry.plugin_files()

    def plain(self) -> dict[str, Any]:
        with dates.starting(self.start):
            return super().plain()

    def to_yaml(self) -> str:
        """With every default filled in and every path absolute. It runs to the same tables."""
        return dump(self.replace(sweep=None).plain())
