"""What the scenario of an experiment says the truth is."""

from collections.abc import Mapping
from typing import Any, NamedTuple

EFFECT, P_VALUE, SIGNIFICANT = "effect", "p_value", "significant"
"""The metrics of a component that compares two arms."""


class Contrast(NamedTuple):
    treatment: str
    control: str
    effect: float
    """The true one: the treatment's less the control's."""


def contrast(settings: Mapping[str, Any], component: str) -> Contrast | None:
    """The arms that a component compares, by the plain values of a scenario that has any."""
    arms = (settings.get("environment") or {}).get("arms")
    own = (settings.get("components") or {}).get(component)
    if not isinstance(arms, Mapping) or len(arms) < 2 or not isinstance(own, Mapping):
        return None
    control = own.get("control") or next(name for name in arms if name != own.get("treatment"))
    treatment = own.get("treatment") or next(name for name in arms if name != control)
    if not all(isinstance(arms.get(name), Mapping) for name in (treatment, control)):
        return None
    effect = arms[treatment].get("effect", 0) - arms[control].get("effect", 0)
    return Contrast(str(treatment), str(control), float(effect))
