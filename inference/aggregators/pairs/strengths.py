"""The maximum-likelihood scores of the Bradley-Terry model, by Newton's method."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg, sparse, special
from scipy.sparse import csgraph
from scipy.sparse import linalg as sparse_linalg

from ....core.arrays import Floats, Ints
from ....core.errors import InputError
from .battles import Battles

_DENSE = 150
"""Up to so many contestants, a direct solution is faster than conjugate gradients."""
_MOST_STEPS = 200
_LONGEST_CHAIN = 3_000
"""Each iteration of conjugate gradients carries a result one battle further."""


@dataclass(frozen=True)
class Results:
    """For each pair that has met, the points that each took from the other. Pairs are in order."""

    first: Ints
    second: Ints
    won: Floats
    lost: Floats
    n: int

    @classmethod
    def of(cls, battles: Battles, weights: Floats | float = 1.0) -> Self:
        first, second, pair = battles.pairs
        won = np.bincount(pair, battles.first_points * weights, len(first))
        lost = np.bincount(pair, (1 - battles.first_points) * weights, len(first))
        return cls(first, second, np.asarray(won), np.asarray(lost), battles.n_contestants)

    def totals(self, of_first: Floats, of_second: Floats) -> Floats:
        """For each contestant, the sum over its pairs."""
        as_first = np.bincount(self.first, of_first, self.n)
        return np.asarray(as_first + np.bincount(self.second, of_second, self.n))

    def groups(self) -> tuple[Ints, Ints]:
        """Each contestant's group under chains of votes, and under chains of wins both ways."""
        if np.count_nonzero((self.won > 0) & (self.lost > 0)) > (self.n - 1) * (self.n - 2) / 2:
            return np.zeros(self.n, np.int64), np.zeros(self.n, np.int64)  # Too many to be apart.
        graph = self.upper(self.won) + self.upper(self.lost).T
        graph.eliminate_zeros()
        count, strong = csgraph.connected_components(graph, connection="strong")
        weak = strong if count == 1 else csgraph.connected_components(graph, directed=False)[1]
        return weak.astype(np.int64), strong.astype(np.int64)

    def upper(self, values: Floats) -> sparse.csr_array:
        starts = np.searchsorted(self.first, np.arange(self.n + 1))
        return sparse.csr_array((values, self.second, starts), shape=(self.n, self.n))


def fit_scores(results: Results, start: Floats | None = None, tolerance: float = 1e-9) -> Floats:
    """Natural logs of strength, with mean 0 in each group that votes connect.

    The likelihood has no maximum if some contestants took every point from some others. The pairs
    across such a divide are given imagined ties, which add up to at most one for a contestant.
    """
    connected, mutual = results.groups()
    won, played = _with_imagined_ties(results, mutual)
    scores = np.zeros(results.n) if start is None else start.copy()
    for _ in range(_MOST_STEPS):
        chance = special.expit(scores[results.first] - scores[results.second])
        surplus = won - played * chance
        step = _solve(results, played * chance * (1 - chance), results.totals(surplus, -surplus))
        moves = np.abs(step[results.first] - step[results.second])
        largest = float(moves.max(where=played > 0, initial=0))
        # The curvature changes by at most a factor e^move, so this much of a step always gains.
        scores += step * (np.log1p(largest) / largest if largest > 0.5 else 1)
        if largest**2 < tolerance:  # The next step would be about this small.
            break
    return np.asarray(scores - (np.bincount(connected, scores) / np.bincount(connected))[connected])


def near_scores(results: Results, scores: Floats, others: Iterable[Results]) -> Iterator[Floats]:
    """The scores for other results of the same pairs, by one Newton step from the fitted ones."""
    _, played = _with_imagined_ties(results, results.groups()[1])
    chance = special.expit(scores[results.first] - scores[results.second])
    curvature = played * chance * (1 - chance)
    for other in others:
        surplus = (other.won - results.won) * (1 - chance) - (other.lost - results.lost) * chance
        yield scores + _solve(results, curvature, results.totals(surplus, -surplus), 1e-3)


def _with_imagined_ties(results: Results, mutual: Ints) -> tuple[Floats, Floats]:
    """For each pair, the first contestant's points and the number of votes."""
    won, played = results.won, results.won + results.lost
    if not mutual.any():
        return won, played
    across = ((mutual[results.first] != mutual[results.second]) & (played > 0)).astype(float)
    opponents = np.maximum(results.totals(across, across), 1)
    ties = across / np.maximum(opponents[results.first], opponents[results.second])
    ties *= np.minimum(played, 1)
    return won + ties / 2, played + ties


def _solve(results: Results, curvature: Floats, gradient: Floats, rtol: float = 1e-6) -> Floats:
    # Adding a constant to all scores changes nothing, so the matrix alone would be singular.
    diagonal = results.totals(curvature, curvature) * (1 + 1e-10) + 1e-12
    if results.n <= _DENSE:
        matrix = np.diag(diagonal)
        matrix[results.first, results.second] = -curvature
        return linalg.cho_solve(linalg.cho_factor(matrix, check_finite=False), gradient)
    upper = results.upper(curvature)
    lower, shape = upper.T, (results.n, results.n)
    hessian = sparse_linalg.LinearOperator(
        shape, lambda x: diagonal * x - upper @ x - lower @ x, dtype=np.float64
    )
    scaling = sparse_linalg.LinearOperator(shape, lambda x: x / diagonal, dtype=np.float64)
    step, unsolved = sparse_linalg.cg(
        hessian, gradient, rtol=rtol, atol=1e-10, M=scaling, maxiter=_LONGEST_CHAIN
    )
    if unsolved:
        raise InputError(
            f"the votes link these {results.n:,} contestants only through chains of thousands of "
            "battles, which are too long to fit. Rank them in groups, or use the method elo."
        )
    return np.asarray(step)
