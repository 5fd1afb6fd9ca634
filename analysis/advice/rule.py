"""The one rule for "held": a failure rate of at most 10%, with 95% confidence."""

import math
from typing import NamedTuple

from scipy import special

RISK = 0.1
CONFIDENCE = 0.95
LEAST_RUNS = math.ceil(math.log(1 - CONFIDENCE) / math.log(1 - RISK))
"""29: the fewest runs that can meet the rule, if none of them fails."""


class Count(NamedTuple):
    """Independent runs of one attack on one set-up."""

    runs: int
    failures: int

    @property
    def failure_at_most(self) -> float:
        """The exact one-sided bound of Clopper and Pearson on the failure rate."""
        if self.failures == self.runs:
            return 1.0
        return float(special.betaincinv(self.failures + 1, self.runs - self.failures, CONFIDENCE))

    @property
    def held(self) -> bool:
        return self.failure_at_most <= RISK

    def could_hold(self, runs: int) -> bool:
        """Whether it would hold if it went on to so many runs without another failure.

        Stopping once it cannot leaves the verdict, and so its confidence, as they would have been.
        """
        return Count(max(runs, self.runs), self.failures).held
