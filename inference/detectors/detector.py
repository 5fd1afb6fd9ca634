"""The one shape of every algorithm that says who is suspect."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
import pandas as pd

from ...core.arrays import Bools, Floats, Ints
from ...core.job import TYPES, Job, JobType
from ...core.kinds import Kind


@dataclass(frozen=True)
class Bloc:
    """Accounts that act together."""

    membership: Floats
    """For each worker, the probability of belonging to it."""
    confidence: float | None
    """The probability that it, and not the rest, is the dishonest side, if that is known."""
    habit: str
    """What it does, in words that follow "the accounts"."""
    reasons: dict[int, str]
    """For each member, its own part in that."""
    disputes: pd.DataFrame
    """`task`, `bloc_says` and `others_say`, the clearest first."""


@dataclass(frozen=True)
class Evidence:
    """What a detector finds."""

    suspicion: Floats
    """For each worker, from 0 to 1."""
    reasons: Mapping[int, str] = field(default_factory=dict)
    """For each worker that it names alone, why."""
    notes: Sequence[str] = ()
    """What it could not check, in sentences."""
    blocs: Sequence[Bloc] = ()
    """The groups that it finds."""
    dependent: Sequence[int] = ()
    """Workers outside those groups whose answers are not their own."""
    to_check: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """Tasks whose true labels would settle its findings, the most telling first."""


class Detector(Kind):
    """A subclass defines `evidence`."""

    family = "detector"
    types: ClassVar[tuple[JobType, ...]] = TYPES
    """The types of job that it takes."""

    def applies(self, job: Job) -> bool:
        """Whether the job has what it needs."""
        return job.type in self.types

    @abstractmethod
    def evidence(self, job: Job, aside: Bools) -> Evidence:
        """What there is against each worker. Those that are `aside` are known not to be independent
        people, and must not set the standard for the others."""
