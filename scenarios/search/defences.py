"""Which components run beside the one that is attacked."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from ...core.pair import PAIRS
from ...inference.components import Inference
from ...inference.components.component import Periodic
from ...inference.retrieval.retrain import Retrain
from ..schema import Scenario

_OTHER_NAMES = ("kind", "against", "intent", "name", "population", "answers", "truth")
"""Keys whose value may look like a component's name without the world depending on it."""


def bystanders(scenario: Scenario) -> list[str]:
    """The components that change nothing in the world, so that no other's result needs them."""
    guides = [name for name, one in scenario.components.items() if isinstance(one, Retrain)]
    return [
        name
        for name, one in scenario.components.items()
        if (isinstance(one, Inference | Periodic) or name in guides[1:])  # Visitors meet the first.
        and one.action == "none"
        and one.buy is None
        and PAIRS not in one.requires  # A leaderboard is public.
        and not _is_named(scenario, name)
    ]


def without_rivals(scenario: Scenario, rivals: Collection[str]) -> Scenario:
    """One defence must not get the credit for another's bans."""
    idle = bystanders(scenario)
    kept = {
        name: one
        for name, one in scenario.components.items()
        if name not in rivals or name in idle or _is_named(scenario, name)
    }
    return scenario.replace(components=kept)


def _is_named(scenario: Scenario, component: str) -> bool:
    """Whether another part of the scenario refers to it."""
    rest = scenario.replace(description="", sweep=None).plain()
    del rest["components"][component]
    return any(re.search(rf"(?<!\w){re.escape(component)}(?!\w)", one) for one in _texts(rest))


def _texts(values: Any) -> Iterator[str]:
    if isinstance(values, Mapping):
        yield from (key for key in values if "." in key)
        yield from _texts([one for key, one in values.items() if key not in _OTHER_NAMES])
    elif isinstance(values, str):
        yield values
    elif isinstance(values, Sequence):
        for inner in values:
            yield from _texts(inner)
