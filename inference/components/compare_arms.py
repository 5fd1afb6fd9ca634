"""The analysis of a survey experiment."""

import math
import warnings
from typing import ClassVar, Literal

import numpy as np

from ...core import needs
from ...core.arrays import Floats, compact
from ...core.errors import SettingError, suggest
from ...core.units import Text
from .answer_key import AnswerKey
from .component import Component, Findings, Observed

ARMS = "a survey with arms"
_LEVEL = 0.05


class CompareArms(Component, kind="compare_arms"):
    """Estimates a treatment's effect from the work that was kept, and tests it.

    A submission's outcome is the mean of its outcome items, with the reverse-keyed ones turned
    round. `effect` is Cohen's d: the treatment's mean less the control's, over their pooled
    standard deviation. `p_value` is of Welch's two-sided t-test, and `significant` is 1 below 5%.
    For example: `study: {kind: compare_arms, every: 2d, treatment: reminder}`.
    """

    requires: ClassVar[tuple[str, ...]] = (needs.QUESTIONNAIRE, ARMS)

    action: Literal["none"] = "none"
    """It distrusts nobody. Put the screens that reject before it."""
    control: Text | None = None
    """The arm to compare with. By default the first."""
    treatment: Text | None = None
    """The arm whose effect is wanted. By default the first of the others."""

    _key: AnswerKey
    _compared: tuple[str, str]

    def labeller(self) -> None:
        return None

    def start(self, seen: Observed) -> None:
        key = seen.answer_key
        assert key is not None
        assert key.design is not None
        arms = key.design.arms
        for setting, name in (("control", self.control), ("treatment", self.treatment)):
            if name is not None and name not in arms:
                raise SettingError(
                    (setting,), f"there is no arm named {name!r}. {suggest(name, arms)}"
                )
        control = self.control or next(name for name in arms if name != self.treatment)
        treatment = self.treatment or next(name for name in arms if name != control)
        if control == treatment:
            raise SettingError(("treatment",), "an arm cannot be compared with itself")
        self._key, self._compared = key, (control, treatment)

    def fit(self, seen: Observed) -> Findings:
        key, design = self._key, self._key.design
        assert design is not None
        assignments, submission = compact(seen.answers.assignment)
        outcomes = key.keyed(key.opinions(seen.answers, submission))[:, design.outcome].mean(axis=1)
        arm = design.arm_of(assignments)
        control, treatment = (outcomes[arm == design.arms.index(name)] for name in self._compared)
        test = _tested(control, treatment)
        notes = [] if test else ["there is too little kept work to compare the arms"]
        if len(design.arms) > 2 and self.treatment is None:
            notes.append(
                f"{self._compared[1]} is compared with {self._compared[0]}. For another arm, add "
                "a compare_arms that names it as its treatment"
            )
        significant = float(test.get("p_value", 1) < _LEVEL)
        return Findings(metrics=test | {"significant": significant}, notes=notes)


def _tested(control: Floats, treatment: Floats) -> dict[str, float]:
    """Nothing where an arm has under two submissions, or no outcome differs from its arm's."""
    from scipy import stats

    arms = (treatment, control)
    if min(map(len, arms)) < 2 or not any(np.ptp(arm) > 1e-9 for arm in arms):
        return {}
    pooled = sum(len(arm) * arm.var() for arm in arms) / (len(control) + len(treatment) - 2)
    difference = treatment.mean() - control.mean()
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # One arm may not vary.
        test = stats.ttest_ind(treatment, control, equal_var=False)
    return {
        "effect": difference / math.sqrt(pooled),
        "difference": difference,
        "p_value": float(test.pvalue),
    }
