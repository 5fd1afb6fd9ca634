"""What counts as a failed run."""

from dataclasses import dataclass

from ...analysis.advice.results import Setup
from ...scenarios.replay import Scores
from .attacks import Attack
from .trials import Trial


@dataclass(frozen=True)
class Drop:
    """A run fails if it scores `drop` below the usual method without attackers."""

    usual: Setup
    drop: float

    def reference(self, trial: Trial) -> Trial:
        # The same gold and targets, so that the same tasks are scored.
        return Trial(self.usual._replace(gold=trial.setup.gold), None, 0.0, 0, 0.0, trial.seed)

    def margin(self, attack: Attack, scores: Scores, reference: Scores) -> float:
        return scores[attack.metric] - reference[attack.metric] + self.drop


@dataclass(frozen=True)
class Floor:
    """A run fails below `accuracy`, or if a ring's targets are more than `leeway` below it."""

    accuracy: float
    leeway: float

    def reference(self, trial: Trial) -> None:
        return None

    def margin(self, attack: Attack, scores: Scores, reference: Scores) -> float:
        return min(scores["accuracy"], scores[attack.metric] + self.leeway) - self.accuracy


class Top:
    """A run fails if the promoted contestant comes first."""

    def reference(self, trial: Trial) -> None:
        return None

    def margin(self, attack: Attack, scores: Scores, reference: Scores) -> float:
        return scores[attack.metric] - 2


Bar = Drop | Floor | Top
"""Its `margin` is below 0 for a failure, and `reference` is the trial to compare with, if any."""
