"""The one shape of every algorithm that says who is suspect."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
import pandas as pd

from ...core import needs
from ...core.arrays import Bools, Floats, Ints
from ...core.job import TYPES, Job, JobType
from ...core.kinds import Kind
from .surprise import bar, named

LEAST_MEMBERS = 3
DISPUTES = ["task", "bloc_says", "others_say"]


@dataclass(frozen=True)
class Group:
    """Accounts that answer alike: a ring, or a camp of honest people who share an opinion."""

    members: Ints
    """Positions among the job's workers. There is evidence against each of them."""
    habit: str
    """What they do, in words that follow "the accounts"."""
    disputes: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=DISPUTES))
    """The columns `task`, `bloc_says` and `others_say`, with the clearest dispute first."""
    confidence: float | None = None
    """The probability that they are wrong and the others right, if known labels bear on that."""


@dataclass(frozen=True)
class Evidence:
    """What a detector finds."""

    surprise: Floats
    """For each worker, -ln of the probability that an honest one would look this bad. It is NaN for
    a worker who could not be tested."""
    reason: Callable[[int], str] = lambda worker: "stands out from the others"
    """Puts into words what there is against the worker at this position."""
    rings: Sequence[Group] = ()
    """The groups that seem to act together dishonestly."""
    camps: Sequence[Group] = ()
    """The groups that seem only to share an opinion. Nobody is named for being in one."""
    dependent: Sequence[int] | Ints = ()
    """Workers outside the rings whose answers are not their own, such as copies."""
    columns: Mapping[str, Floats] = field(default_factory=dict)
    """More columns for the table of workers, such as `gold_accuracy`."""
    notes: Sequence[str] = ()
    """What it could not check, in sentences."""

    @property
    def ring_numbers(self) -> Ints:
        """For each worker, the number of its ring, counted from 1, or else 0."""
        numbers = np.zeros(len(self.surprise), dtype=np.int64)
        for number, ring in enumerate(self.rings, 1):
            numbers[ring.members] = number
        return numbers

    @property
    def named(self) -> Bools:
        """Who is accused: the members of rings, and those whose surprise is beyond chance."""
        return np.asarray(named(self.surprise) | (self.ring_numbers > 0))

    @property
    def suspicion(self) -> Floats:
        """The surprise on a scale from 0 to 1. It is above 0.5 for the workers who are named, and
        above 0.75 for those of them who are in a ring or dependent."""
        surprise, is_grave = np.nan_to_num(self.surprise), self.ring_numbers > 0
        is_grave[list(self.dependent)] = True
        size = surprise / (surprise + bar(len(surprise)))
        return np.where(self.named, (2 + is_grave + size) / 4, size / 2)


class Detector(Kind):
    """A subclass defines `evidence`. It is then also a component in a scenario."""

    family = "detector"
    types: ClassVar[tuple[JobType, ...]] = TYPES
    """The types of job that it takes."""
    requires: ClassVar[tuple[str, ...]] = (needs.REPEATED_ITEMS,)
    """What it needs of an environment, from `crowdproof.core.needs`."""

    @property
    def trait(self) -> str | None:
        """In a run, the items' trait that it is given as the job's `models`."""
        return None

    def applies(self, job: Job) -> bool:
        """Whether the job has what it needs."""
        return job.type in self.types

    @abstractmethod
    def evidence(self, job: Job) -> Evidence:
        """What there is against each of the job's workers."""
