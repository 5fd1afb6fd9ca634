"""The arms of a survey experiment, and how far each moves opinions."""

import math
from collections.abc import Sequence

import numpy as np

from ...agents.respondent.opinions import Opinions
from ...core.arrays import Bools, Floats
from ...core.errors import SettingError, suggest
from ...core.streams import Stream
from ...formats.questionnaire import Item
from ...inference.components.answer_key import ExperimentArms
from .settings import SurveySettings

_LARGEST_SHIFT = 10
"""In standard deviations of opinion. Beyond it everybody is at the end of the scale."""


def design_of(
    settings: SurveySettings, items: Sequence[Item], stream: Stream
) -> ExperimentArms | None:
    if not settings.arms:
        return None
    names = [item.name for item in items] + [item.topic for item in items]
    for place, name in enumerate(wanted := settings.outcome or ()):
        if name not in names:
            problem = f"there is no item or topic named {name!r}. {suggest(name, names)}"
            raise SettingError(("outcome", place), problem)
    outcome = [not wanted or item.name in wanted or item.topic in wanted for item in items]
    weights = np.array([arm.weight for arm in settings.arms.values()])
    return ExperimentArms(list(settings.arms), weights / weights.sum(), np.array(outcome), stream)


def true_shifts(settings: SurveySettings, opinions: Opinions, outcome: Bools) -> Floats:
    """For each arm, the shift of opinion that gives attentive people its effect as Cohen's d."""
    from scipy.optimize import brentq

    usual_mean, usual_variance = opinions.outcome(0, outcome)

    def excess(shift: float, effect: float) -> float:
        mean, variance = opinions.outcome(shift, outcome)
        return mean - usual_mean - effect * math.sqrt((variance + usual_variance) / 2)

    shifts = []
    for name, arm in (settings.arms or {}).items():
        furthest = math.copysign(_LARGEST_SHIFT, arm.effect)
        if arm.effect * excess(furthest, arm.effect) < 0:
            problem = "answers would reach the end of the scale before they had moved so far"
            raise SettingError(("arms", name, "effect"), problem)
        shifts.append(brentq(excess, 0, furthest, args=(arm.effect,)) if arm.effect else 0.0)
    return np.array(shifts)
