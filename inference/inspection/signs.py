"""What one check finds."""

from dataclasses import dataclass, field

from ...core.arrays import Floats


@dataclass(frozen=True)
class Sign:
    suspicion: Floats
    """For each worker, from 0 to 1."""
    reasons: dict[int, str]
    """For each worker that the check flags, why."""
    notes: list[str] = field(default_factory=list)
