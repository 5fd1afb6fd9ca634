"""The values that `crowdproof attack` tries for a strategy's settings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from ...core.settings import Settings
from ...core.units import Share


@dataclass(frozen=True)
class Between:
    """Any number from `low` to `high`, or any whole number if both are of type `int`."""

    low: float
    """The least value."""
    high: float
    """The greatest value."""
    log: bool = False
    """Whether to search by ratio, for a range that spans orders of magnitude."""


Ranges = Mapping[str, Between | Sequence[Any]]
"""For each key, a `Between` or a list of values. A list may hold one `Between` among them."""


def ranges_by_type(settings: type[Settings]) -> Ranges:
    """Switches, literals, shares and numbers with two bounds. Other keys are not searched."""
    fields = {key: settings.model_fields[name] for key, name in settings.key_names().items()}
    return {key: found for key, field in fields.items() for found in _range_of(field)}


def _range_of(field: FieldInfo) -> Iterator[Between | Sequence[Any]]:
    form = field.annotation
    bounds = {
        side: getattr(rule, side)
        for rule in field.metadata
        for side in ("ge", "gt", "le", "lt")
        if hasattr(rule, side)
    }
    if form is bool:
        yield [False, True]
    elif get_origin(form) is Literal:
        yield get_args(form)
    elif get_args(Share)[1] in field.metadata or Share in get_args(form):
        yield Between(0.0, 1.0)
    elif len(bounds) == 2:
        number = int if form in (int, int | None) else float
        low, high = sorted(bounds.values())
        step = 1 if number is int else (high - low) / 100
        yield Between(number(low + step * ("gt" in bounds)), number(high - step * ("lt" in bounds)))
