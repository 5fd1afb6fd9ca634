"""A slider for each number that can change in the middle of a run."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ...agents import Population
from ...agents.strategies.simple import Truthful
from ...analysis.wording import phrase
from ...core.errors import InputError, dotted
from ...core.settings import Settings
from ...inference.components import Component
from .. import changes
from ..changes import Part
from ..schema import Scenario
from ..simulation import Prepared, prepare

_LABELS = {
    "size": "Number of accounts",
    "share": "Share of all accounts",
    "fallibility": "Chance of a mistake",
    "disguise": "Share of answers given honestly",
    "recognizes": "Chance of spotting a gold task",
    "conformity": "Chance of copying what is shown",
    "redundancy": "Answers for each task",
    "threshold": "Trust below which it acts",
    "gold": "Share of tasks with a known answer",
    "workload": "Tasks for each account",
    "tasks_per_hit": "Tasks in each HIT",
    "max_iter": "Most rounds of fitting",
    "tol": "Change at which fitting stops",
}
"""For the keys that do not explain themselves."""


@dataclass(frozen=True)
class Control:
    part: Part
    key: str
    """Its dotted path within the part."""
    low: float
    high: float
    step: float

    @property
    def path(self) -> str:
        return dotted((*self.part.keys, self.key))

    @property
    def label(self) -> str:
        return _LABELS.get(self.key) or phrase(self.key.replace(".", ": "))

    def rounded(self, value: float) -> float:
        return round(value) if isinstance(self.step, int) else round(value, 10)


def controls(scenario: Scenario) -> list[Control]:
    """Each range is found by trying values, so that a user's own kinds get sliders too."""
    prepared = prepare(scenario)
    parts = [
        *(Part("populations", name) for name in scenario.populations),
        Part("environment"),
        *(Part("components", name) for name in scenario.components),
    ]
    found = (
        _control(scenario, prepared, part, key, value)
        for part in parts
        for key, value in _numbers(part.of(scenario).plain())
        if part.of(scenario).can_change(key.split(".")) and not _is_idle(part.of(scenario), key)
    )
    return [control for control in found if control]


def _is_idle(settings: Settings, key: str) -> bool:
    """Whether it waits on another key, which no slider sets."""
    if isinstance(settings, Component):
        has_audits = bool(settings.audit_budget or settings.audit_cap)
        return {"threshold": settings.action == "none", "audit_cost": not has_audits}.get(
            key, False
        )
    is_truthful = isinstance(settings, Population) and type(settings.strategy) is Truthful
    return is_truthful and key in ("disguise", "recognizes")


def _numbers(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, float]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _numbers(value, f"{prefix}{key}.")
        elif isinstance(value, int | float) and not isinstance(value, bool):
            yield f"{prefix}{key}", value


def _control(
    scenario: Scenario, prepared: Prepared, part: Part, key: str, value: float
) -> Control | None:
    notes = prepared.world.model.notes

    def works(tried: float) -> bool:
        """A value that earns a note is one that would have no effect."""
        before = len(notes)
        try:
            changed, _ = changes.apply(scenario, {dotted((*part.keys, key)): tried})
            prepared.dry_run.configure(part, part.of(changed), {})
        except InputError:
            return False
        is_quiet = len(notes) == before
        del notes[before:]
        return is_quiet

    reach = 4 * abs(value) or (max(sum(prepared.sizes.values()), 10) if key == "size" else 10)
    reach = max(reach, 10 if isinstance(value, int) else 1)
    tops = (math.ceil(reach), math.ceil(reach / 2), math.ceil(value), 1, 0.95)
    if (high := next((top for top in tops if top >= value and top and works(top)), None)) is None:
        return None
    high = max(0.95, value) if key == "share" else high
    step = 10.0 ** math.floor(math.log10(high / 50))
    if step >= 1 or (isinstance(value, int) and not works(value + 0.5)):
        step = 1
    low = next(
        (one for one in (-high * (value <= 0), 0, step) if one <= value and works(one)), value
    )
    low = round(math.ceil(low / step - 1e-9) * step, 10)
    return Control(part, key, low, high, step) if low < high else None
