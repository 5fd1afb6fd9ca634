"""The settings that every marketplace has."""

from typing import ClassVar

from pydantic import Field

from ...agents.worker.agent import WorkerPopulation
from ...core.settings import Settings
from ...core.units import DAY, HOUR, WEEK, Duration, Period, Share
from ..base.environment import Environment


class Qualifications(Settings):
    """What a worker needs in order to take a HIT."""

    approval_rate: Share = 0.0
    """The least share of its submitted assignments that were not rejected."""
    approved: int = Field(0, ge=0)
    """The least number of approved assignments."""
    rate_after: int = Field(100, ge=0)
    """Until a worker has submitted this many, its approval rate reads 100%."""


class MarketRules(Environment):
    population_settings = WorkerPopulation
    changeable: ClassVar[tuple[str, ...]] = (
        "reward",
        "fee",
        "bulk_fee",
        "least_fee",
        "hit_lifetime",
        "qualifications",
        "repost_rejected",
    )

    reward: float = Field(0.05, ge=0, le=1_000_000)
    """Paid for each approved assignment."""
    fee: Share = 0.2
    """The market's fee, on top of the reward."""
    bulk_fee: Share = 0.4
    """The fee on a HIT of `bulk_from` assignments or more."""
    least_fee: float = Field(0.01, ge=0, le=1_000_000)
    """The least fee on an assignment, unless the fee is 0."""
    bulk_from: int = Field(10, ge=1)
    """The number of assignments from which `bulk_fee` applies. `buy` cannot take a HIT past it."""
    hit_lifetime: Period = WEEK
    """How long a HIT can be taken."""
    assignment_duration: Period = HOUR
    """An assignment that runs longer is abandoned and offered again."""
    approval_delay: Duration = 30 * DAY
    """Work that is not rejected within this time is approved and paid."""
    qualifications: Qualifications = Qualifications()
    """What a worker needs in order to take a HIT."""
    repost_rejected: bool = True
    """Offer a rejected assignment to other workers, while its HIT lives."""

    def price(self, assignments: int) -> float:
        """What one assignment of such a HIT costs the requester."""
        fee = self.bulk_fee if assignments >= self.bulk_from else self.fee
        return max(self.reward * (1 + fee), self.reward + (self.least_fee if fee else 0))
