"""A questionnaire as a scenario or a YAML file describes it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from ..core.errors import InputError, SettingError, suggest
from ..core.mistakes import validating
from ..core.settings import Settings
from ..core.units import Share, Text
from .check import Check

MOST_ITEMS = 10_000
_MOST_OPTIONS = 101

_SUBJECTS = (
    "public transport", "the local hospital", "the town council", "the recycling service",
    "the police force", "the public library", "the school system", "the water company",
    "the postal service", "the local newspaper", "the housing office", "the fire brigade",
)  # fmt: skip
_FOR = (
    "On the whole, I am satisfied with {} here.",
    "I trust {} to do what is right.",
    "People like me are treated fairly by {}.",
    "I would speak well of {} to a new neighbour.",
    "In the past year, {} has changed for the better.",
)
_AGAINST = (
    "I am often let down by {} here.",
    "Too much of our money is wasted on {}.",
    "I would rather have nothing to do with {}.",
)


class Item(NamedTuple):
    """An opinion item. Its options run from low to high."""

    name: str
    text: str
    options: tuple[str, ...]
    topic: str
    """Opinions on one topic go together."""
    reverse: bool = False
    mean: float | None = None


@dataclass(frozen=True)
class Contents:
    """What a questionnaire holds, wherever it came from."""

    items: list[Item]
    checks: list[Check]
    notes: list[str] = field(default_factory=list)


def _check_scale(scale: Any) -> Any:
    count = len(scale) if isinstance(scale, list) else scale
    if not isinstance(count, int) or not 2 <= count <= _MOST_OPTIONS:
        raise InputError(f"expected a number from 2 to {_MOST_OPTIONS}, or as many options")
    return scale


Scale = Annotated[int | list[Text], BeforeValidator(_check_scale)]


class WrittenItem(Settings):
    text: Text
    """Its wording, which sets the time that it takes."""
    name: Text | None = None
    """By default `q` and its number."""
    scale: Scale | None = None
    """In place of the questionnaire's."""
    topic: Text | None = None
    """Items on one topic are answered alike. Without it, the item stands alone."""
    reverse: bool = False
    """Whether agreeing means the opposite of what it means on the rest of its topic."""
    mean: float | None = Field(None, ge=1)
    """The mean opinion in scale points, if a pilot has shown it."""
    correct: Annotated[
        list[Text] | None, BeforeValidator(lambda v: v if isinstance(v, list) else [v])
    ] = Field(None, min_length=1)
    """Makes it an attention check, which this option passes, or any of these."""

    @model_validator(mode="before")
    @classmethod
    def _text_alone(cls, values: Any) -> Any:
        return {"text": values} if isinstance(values, str) else values


class Questionnaire(Settings):
    items: int | list[WrittenItem] = 20
    """How many opinion items to generate, or the items themselves."""
    scale: Scale = 5
    """How many points the scale has, or their labels from low to high."""
    items_per_topic: int = Field(5, ge=1)
    """How many generated items in a row share a topic."""
    reverse: Share = 0.3
    """The share of generated items that are reverse-keyed."""

    @field_validator("items", mode="before")
    @classmethod
    def _a_number_or_a_list(cls, items: Any) -> Any:
        if isinstance(items, list) and 1 <= len(items) <= MOST_ITEMS:
            return [_written(place, item) for place, item in enumerate(items)]
        if type(items) is not int or not 1 <= items <= MOST_ITEMS:
            raise InputError(f"expected a number from 1 to {MOST_ITEMS:,}, or a list of as many")
        return items

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if isinstance(self.items, list):
            self.contents()
        return self

    def contents(self) -> Contents:
        if isinstance(self.items, int):
            return Contents(list(self._generated(self.items)), [])
        found, names = Contents([], []), set()
        for place, item in enumerate(self.items):
            name, options = item.name or f"q{place + 1}", _labels(item.scale or self.scale)
            if name in names:
                raise SettingError(("items", place, "name"), f"two items are named {name!r}")
            names.add(name)
            if (item.mean or 0) > len(options):
                raise SettingError(("items", place, "mean"), f"the scale ends at {len(options)}")
            for label in item.correct or ():
                if label not in options:
                    problem = f"there is no option {label!r}. {suggest(label, options)}"
                    raise SettingError(("items", place, "correct"), problem)
            if item.correct:
                correct = tuple(map(options.index, item.correct))
                found.checks.append(Check(name, "instructed", item.text, options, correct))
            else:
                topic = item.topic or name
                found.items.append(Item(name, item.text, options, topic, item.reverse, item.mean))
        return found

    def _generated(self, count: int) -> Iterator[Item]:
        for place in range(count):
            topic = place // self.items_per_topic
            reverse = int((place + 1) * self.reverse + 1e-9) > int(place * self.reverse + 1e-9)
            frames = _AGAINST if reverse else _FOR
            text = frames[place % len(frames)].format(_SUBJECTS[topic % len(_SUBJECTS)])
            yield Item(f"q{place + 1}", text, _labels(self.scale), f"topic{topic + 1}", reverse)


def _written(place: int, item: Any) -> WrittenItem:
    with validating(place):
        return WrittenItem.model_validate(item)


def _labels(scale: int | list[str]) -> tuple[str, ...]:
    return tuple(scale if isinstance(scale, list) else map(str, range(1, scale + 1)))
