"""Settings that change evenly: numbers, lists of numbers, and distributions' parameters."""

import math
from typing import Any

from ..core.units import round_half_up

Ramps = dict[str, tuple[Any, Any]]
"""For each dotted path, its plain value at the start and at the end."""


def in_form_of(other: Any, value: Any) -> Any:
    """The same setting, written as the ramp's other end is. A number is a distribution without
    spread, and unset shares are equal."""
    match other, value:
        case list(), None if all(type(one) is float for one in other):
            is_whole = math.isclose(sum(other), 1, abs_tol=1e-3)
            return [1 / len(other)] * len(other) if is_whole else None
        case {"normal": _}, float():
            return {"normal": {"mean": value, "sd": 0.0}}
        case {"uniform": _}, float():
            return {"uniform": {"low": value, "high": value}}
        case {"lognormal": _}, float() if value > 0:
            return {"lognormal": {"median": value, "sigma": 0.0}}
    return value


def can_ramp(start: Any, end: Any) -> bool:
    return type(start) in (int, float) if type(end) is int else _same_form(start, end)


def _same_form(start: Any, end: Any) -> bool:
    if isinstance(start, list) and isinstance(end, list):
        return 0 < len(start) == len(end) and all(map(_same_form, start, end))
    if isinstance(start, dict) and isinstance(end, dict):
        is_alike = bool(end) and start.keys() == end.keys()
        return is_alike and all(_same_form(start[key], end[key]) for key in end)
    return type(end) is float and type(start) in (int, float)


def part_way(ramps: Ramps, progress: float) -> dict[str, Any]:
    if progress == 1:
        return {}
    return {path: _between(start, end, progress) for path, (start, end) in ramps.items()}


def _between(start: Any, end: Any, progress: float) -> Any:
    if isinstance(end, list):
        return [_between(*pair, progress) for pair in zip(start, end, strict=True)]
    if isinstance(end, dict):
        return {key: _between(start[key], end[key], progress) for key in end}
    value = start + (end - start) * progress
    return round_half_up(value) if isinstance(end, int) else value
