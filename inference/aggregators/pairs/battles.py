"""Votes between pairs, as arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from ....core.arrays import Floats, Ints, compact
from ....core.job import Job
from ....core.pair import POINTS


@dataclass(frozen=True)
class Battles:
    """One entry for each vote, in order of time. Contestants and voters count from 0."""

    left: Ints
    """For each vote, the contestant on the left."""
    right: Ints
    """For each vote, the contestant on the right."""
    points: Floats
    """The left contestant's: 1 for a win, 0.5 for a tie and 0 for a loss."""
    voter: Ints
    """For each vote, who cast it."""
    n_contestants: int
    """How many contestants there are."""
    n_voters: int
    """How many voters there are."""

    @classmethod
    def of(cls, left: Ints, right: Ints, outcome: Ints, voter: Ints) -> Self:
        """`outcome` is a position among left, right and tie."""
        n_contestants = int(max(left.max(), right.max())) + 1
        return cls(left, right, POINTS[outcome], voter, n_contestants, int(voter.max()) + 1)

    @classmethod
    def from_job(cls, job: Job) -> Self:
        """The votes of a job."""
        assert job.sides is not None
        return cls.of(job.sides.left, job.sides.right, job.answer, job.worker)

    def __len__(self) -> int:
        return len(self.voter)

    def by_voter(self, values: Floats | None = None) -> Floats:
        """The sum of each voter's values, or the number of its votes."""
        return np.bincount(self.voter, values, self.n_voters).astype(np.float64)

    @cached_property
    def pairs(self) -> tuple[Ints, Ints, Ints]:
        """The first and the second contestant of each pair that has met, and each vote's pair."""
        first, second = np.minimum(self.left, self.right), np.maximum(self.left, self.right)
        ids, pair = compact(first * self.n_contestants + second)
        return ids // self.n_contestants, ids % self.n_contestants, pair

    @cached_property
    def first_points(self) -> Floats:
        """For each vote, the points of its pair's first contestant."""
        return np.where(self.left < self.right, self.points, 1 - self.points)

    @cached_property
    def encounters(self) -> tuple[Ints, Ints, Ints]:
        """Each voter and contestant that have met, and [side, vote] positions among those."""
        sides = np.stack([self.left, self.right])
        ids, places = compact((self.voter * self.n_contestants + sides).ravel())
        return ids // self.n_contestants, ids % self.n_contestants, places.reshape(2, -1)

    def pair_points(self, weights: Floats) -> sparse.csr_array:
        """[voter, pair] points of the pairs' first contestants, then those of their second."""
        (first, _, pair), points = self.pairs, self.first_points
        values = np.append(points * weights, (1 - points) * weights)
        held = values > 0
        cells = np.tile(self.voter, 2)[held], np.append(pair, pair + len(first))[held]
        return sparse.csr_array((values[held], cells), shape=(self.n_voters, 2 * len(first)))

    def agreement(self, scores: Floats) -> Floats:
        """Each voter's share of votes for the higher score, with a tie as half, after one
        imagined vote each way."""
        lead = np.sign(scores[self.left] - scores[self.right])
        return (self.by_voter(0.5 + lead * (self.points - 0.5)) + 1) / (self.by_voter() + 2)


def ranks_of(scores: Floats) -> Ints:
    """From 1 for the highest. Equal scores share the better rank."""
    ordered = np.sort(-scores)
    return np.searchsorted(ordered, -scores - 1e-7) + 1


def decisiveness(battles: Battles) -> tuple[Floats, Floats]:
    """For each vote, 0 if it is a tie and else 1; and how often each voter picks a side, starting
    from ten votes at the crowd's rate."""
    decisive = (battles.points != 0.5).astype(np.float64)
    overall = (decisive.sum() + 1) / (len(battles) + 2)
    return decisive, (battles.by_voter(decisive) + 10 * overall) / (battles.by_voter() + 10)
