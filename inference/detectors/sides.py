"""From a few accounts to the whole group that answers with them against the rest.

A group has a line: on some share of the tasks, one label that the other accounts do not favour. The
line, the crowd's model without the group, and each account's membership are estimated in turn. No
answer is judged by a line or a crowd that it helped to estimate.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy import sparse, special
from scipy.sparse.csgraph import connected_components

from ...core.arrays import Bools, Floats, Ints, compact, sums
from ..aggregators.classes.anchored.starts import starts
from .crowd import Expected, LatestAnswers
from .following import LEANINGS, RING, following, likelihoods
from .partners import closest, pairs
from .surprise import bar

MEMBER = 0.9
"""The least probability at which an account is put in a group."""

_STEPS = 8
_SEEDS = 4
"""How many groups of close partners are tried."""


@dataclass(frozen=True)
class Side:
    """A group as it was fitted. `rows` are the answers to the tasks that it answered."""

    crowd: LatestAnswers
    rows: Ints
    inside: Floats
    """For each worker, the log odds of being a member."""
    evidence: Floats
    """For each worker, the log likelihood ratio from its own answers."""
    gain: float
    """The log likelihood ratio of there being such a group."""
    choice: float
    """What it costs to say who the members are, in nats."""
    leaning: float
    line: Floats
    """[label, answer]: the probability that this is the group's line on the answer's task."""
    mates: Floats
    """For each answer, how many other members answered its task."""
    expected: Expected

    @property
    def members(self) -> Ints:
        return np.flatnonzero(self.inside > special.logit(MEMBER))

    @property
    def weights(self) -> Floats:
        """For each answer, the probability that a member gave it."""
        return np.asarray(special.expit(self.inside)[self.crowd.worker[self.rows]])

    def per_worker(self, values: Floats) -> Floats:
        return sums(self.crowd.worker[self.rows], values, self.crowd.n_workers)

    def tally(self) -> tuple[Floats, Floats]:
        """For each worker, the disputed tasks on which it gave the line's answer, and those met."""
        sided = self.crowd.own(self.line, self.rows)
        return self.per_worker(sided), self.per_worker(self.line.sum(axis=0))

    def breadth(self) -> float:
        """The share of the members' answers that are to disputed tasks."""
        return float(np.average(self.line.sum(axis=0), weights=self.weights))

    def halfway(self) -> float:
        """Of the tasks on which members lean against the crowd, the share on which they go only
        half way. Opinions differ by degrees, while a ring either lies on a task or does not."""
        crowd, (chance, deficit) = self.crowd, self.expected
        task, label = crowd.task[self.rows], crowd.label[self.rows]
        is_open = (deficit > 0) & (self.weights > 0.5)
        excess = [
            sums(task, is_open[one] * ((label == one) - chance[one] + 1e-6), crowd.n_tasks)
            for one in range(crowd.n_labels)
        ]
        line = np.where(np.equal(excess, 0), -np.inf, excess).argmax(axis=0)[task]
        at_stake = is_open[line, np.arange(len(line))]
        lift = at_stake * ((label == line) / crowd.own(chance, self.rows) - 1)
        curves = likelihoods(task, lift, np.flatnonzero(sums(task, at_stake) > 1))
        shares = np.ones(len(LEANINGS))
        for _ in range(50):
            shares *= curves @ (1 / (shares @ curves)) + 1e-12
        return _share(
            shares[(LEANINGS > 0.3) & (LEANINGS < 0.7)].sum(), shares[LEANINGS > 0.3].sum()
        )

    def unanimity(self) -> float:
        """How often members agree with their fellows' majority where the crowd does not. A task
        counts by how firmly the crowd differs."""
        crowd, rows, weights = self.crowd, self.rows, self.weights
        favoured = crowd.others(rows, weights).argmax(axis=0)
        weights = weights * self.mates * self.expected.deficit[favoured, np.arange(len(rows))]
        if crowd.is_rating:  # Ratings near the edge of a bin fall on both sides of it.
            weights *= (favoured - self.expected.deficit.argmin(axis=0)) ** 2
        return _share(weights @ (favoured == crowd.label[rows]), weights.sum())

    def unexplained(self) -> float:
        """In nats an answer, how much better the two sides predict the disputed tasks than
        independent workers do. Careful workers agree against careless ones, and gain nothing.
        The best of many divisions of any crowd gains a little, so a small gain counts as 0."""
        crowd, rows = self.crowd, self.rows
        at_stake, chance = self.line.sum(axis=0), crowd.own(self.expected.chance, rows)
        pull = self.leaning * self.weights * (crowd.own(self.line, rows) - at_stake * chance)
        gain = at_stake @ np.log((chance + pull) / crowd.independent[rows])
        is_clear = gain - self.choice > 3 * bar(crowd.n_workers)
        return _share(gain - self.choice, at_stake.sum()) if is_clear else 0.0

    def echo(self) -> float:
        """Among the other accounts, the correlation between siding with the line on one task and on
        another. It is high if the line follows a difference of opinion that runs through them.
        Within two standard errors of 0, it is 0."""
        chance, outside = self.expected.chance, 1 - self.weights
        mean = (self.line * chance).sum(axis=0, dtype=np.float64)
        spread = np.sqrt(np.maximum((self.line**2 * chance).sum(axis=0) - mean**2, 0))
        excess = self.crowd.own(self.line, self.rows) - mean
        excess -= spread * _share(excess @ outside, spread @ outside)
        together, most = (
            (self.per_worker(one) ** 2 - self.per_worker(one**2)) * special.expit(-self.inside)
            for one in (excess, spread)
        )
        is_clear = together.sum() > 2 * np.linalg.norm(together)
        return _share(together.sum(), most.sum()) if is_clear else 0.0

    def sympathy(self) -> float:
        """Of all the support for the line, the share that comes from accounts outside the group."""
        sided, met = self.tally()
        support = np.maximum(sided - met / 2, 0)
        return _share(support @ special.expit(-self.inside), support.sum())

    def opponents(self) -> Floats:
        """1 for each account that answers most of its disputed tasks against the line, else 0."""
        sided, met = self.tally()
        return np.asarray((met - sided > np.maximum(met / 2, 0.5)) & (self.inside < 0), np.float64)


def fit_side(crowd: LatestAnswers, inside: Floats) -> Side | None:
    """The group that grows from these probabilities of membership, if it is more than chance."""
    leaning, targeted, enough = 0.9, 0.2, bar(crowd.n_workers)
    for step in range(_STEPS):
        company = sums(crowd.task, inside[crowd.worker])
        rows = np.flatnonzero(company[crowd.task] > 0.5)
        worker = crowd.worker[rows]
        weights = inside[worker]
        mates, expected = company[crowd.task[rows]] - weights, crowd.expected(rows, 1 - inside)
        chance = crowd.own(expected.chance, rows)

        line = crowd.others(rows, weights * np.log1p(leaning / (1 - leaning) / chance))
        line += mates * np.log1p(-leaning) + special.logit(targeted) - np.log(crowd.n_labels - 1)
        np.exp(line.clip(-50, 50, out=line), out=line)
        line *= (expected.deficit > 0) & (mates > 0.5)
        total = 1 + line.sum(axis=0, dtype=np.float64)
        line /= total
        at_stake, sided = 1 - 1 / total, crowd.own(line, rows) / chance
        # The likelihood of a task's answers is that of any one of them, times that of the others.
        by_row = np.log((1 - targeted) * total * (1 + leaning * (sided - at_stake)))
        joint = by_row @ ((mates > 0.5) * weights / (mates + weights))
        targeted = min((at_stake @ weights + 0.2) / ((mates > 0.5) @ weights + 1), 0.9)

        found = following(worker, crowd.n_workers, at_stake, sided, RING)
        met = sums(worker, at_stake, crowd.n_workers)
        odds, prior = _membership(found.evidence, met, crowd.workload, inside)
        gain = (np.logaddexp(0, odds) + np.log1p(-prior)).sum()
        earlier, inside, leaning = inside, special.expit(odds), found.leaning
        if np.count_nonzero(odds > 0) < 2 or (step and gain < enough / 3):
            return None
        if step and np.abs(inside - earlier).sum() < 0.03 * inside.sum():
            break
        if step < _STEPS - 1:
            del expected, line, chance, sided, by_row  # The next step needs the room.
    # Any crowd can be divided so that a few of its errors fall on one side. That is paid for.
    choice = special.rel_entr([inside, 1 - inside], [prior, 1 - prior]).sum()
    gain = min(gain, joint - choice)
    is_linked = (inside[worker] > 0.5) & (at_stake > 0.5)
    odds[(odds > 0) & ~_largest_part(worker[is_linked], crowd.task[rows][is_linked], crowd)] = 0
    side = Side(crowd, rows, odds, found.evidence, gain, choice, leaning, line, mates, expected)
    return side if gain > enough else None


def _largest_part(worker: Ints, task: Ints, crowd: LatestAnswers) -> Bools:
    """The most workers that these answers connect. Others have a line of their own."""
    n = crowd.n_workers + crowd.n_tasks
    links = sparse.coo_array((np.ones(len(task)), (worker, crowd.n_workers + task)), shape=(n, n))
    part = connected_components(links, directed=False)[1][: crowd.n_workers]
    return np.asarray(part == np.bincount(part).argmax())


def _membership(
    evidence: Floats, met: Floats, workload: Ints, inside: Floats
) -> tuple[Floats, Floats]:
    """Each account's log odds of being a member, and its probability before its own answers.

    That is the share of members among the other accounts that met about as many disputes, and are
    about as busy. So a bystander is not taken in for two mistakes on a ring's hundred tasks, nor a
    busy worker who errs everywhere."""
    disputes, busy = np.log2([1 + met, workload]).round()
    band = compact((disputes * 64 + busy).astype(np.int64))[1]
    for _ in range(3):
        fellows = sums(band, inside)[band] - inside + (inside.sum() + 1) / (len(band) + 2)
        prior = np.minimum(fellows / np.bincount(band)[band], 0.5) * (disputes > 0)
        odds = evidence + special.logit(prior)
        inside = special.expit(odds)
    return odds, prior


def seeds(crowd: LatestAnswers) -> Iterator[Floats]:
    """First guesses at a group. Eigenvectors find large groups, and close partners small ones."""
    for half in islice(starts(crowd.votes()), 2):
        yield from (half.round(), 1 - half.round())
    # A group that outvotes the crowd never dissents, but its answers are still opposed.
    alike = np.bincount(crowd.cell)[crowd.cell]
    opposed = crowd.size[crowd.task] - alike
    opposed = opposed / (opposed + np.minimum(alike, 5))
    near = closest(pairs(crowd, opposed, 3 * opposed), 30)
    # The accounts with the closest partners, each with those of them that are nearly as close.
    first = near.one.searchsorted(near.one)
    rank = np.arange(len(first)) - first
    is_close = (rank < 2) | (near.score > 0.6 * near.score[first])
    total = sums(near.one, near.score * (rank < 5), crowd.n_workers)
    for _ in range(_SEEDS):
        if total[centre := total.argmax()] > 0:
            circle = np.zeros(crowd.n_workers)
            circle[[centre, *near.other[is_close & (near.one == centre)]]] = 1
            total[circle > 0] = 0
            yield circle


def _share(part: Floats | float, whole: Floats | float) -> float:
    return float(part / (whole + 1e-9))
