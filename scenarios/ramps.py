"""Settings that change evenly: numbers, lists of numbers, and distributions' parameters."""

import math
from typing import Any

from ..core.units import round_half_up

Ramps = dict[str, tuple[Any, Any]]
"""For each dotted path, its plain value at the start and at the end."""


def are_shares(value: Any) -> bool:
    """Whether it is a list that adds up to 1. Such a setting is equal shares while it is unset."""
    is_list = isinstance(value, list) and all(type(one) is float for one in value)
    return is_list and math.isclose(sum(value), 1, abs_tol=1e-3)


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
