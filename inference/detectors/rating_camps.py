"""Two camps of raters, who see the same value in most tasks and unrelated values in the rest.

A rating is its camp's value of the task, stretched and shifted by the rater's own habits, plus
noise. So harsh, lenient and timid raters make no camp. As for classes, each rating is predicted
from the others alone.
"""

from collections.abc import Iterator
from typing import Self

import numpy as np
from scipy import special

from ...core.arrays import Bools, Floats, sums
from ..aggregators.classes.votes import Votes

_IMAGINED = 6.0
"""Ratings like its camp's that each rater is credited with."""

_LEAST_NOISE = 0.02
_SLIPS = 0.02
"""The share of ratings that have nothing to do with the task."""

_DISPUTED_VARIANCE = 4.0
"""Of a camp's value of a disputed task. Ratings are scaled to a variance of 1."""


class RatingCamps:
    """Arrays of two dimensions are [camp, task, rater or rating]."""

    disputed: Floats
    """For each task, the probability that the camps see different values."""
    views: Floats
    """Each camp's own value of each task."""
    uncertainty: Floats
    """For each task, the variance of the difference between the views."""
    is_heard: Bools
    """For each task, whether both camps rated it."""

    def __init__(self, votes: Votes, values: Floats, membership: Floats) -> None:
        self.votes, self.membership = votes, membership
        """For each rater, the probability of being in camp 1."""
        self._given = (values - values.mean()) / values.std()
        self._in = _both(membership)[:, votes.worker]
        self._shift, self._stretch = np.zeros(len(values)), np.ones(len(values))
        self._noise = np.full((2, len(values)), 0.3)
        self._heed = np.ones(len(values))
        self._share_disputed = 0.1
        self._slip = _SLIPS * _normal(self._given, 0.0, _DISPUTED_VARIANCE)

    def run(self, steps: int) -> Self:
        for _ in range(steps):
            self._step()
        return self

    @property
    def score(self) -> float:
        """The log density of each rating given all the others, summed."""
        return float(np.log((self._in * self._density).sum(axis=0)).sum())

    @property
    def noise(self) -> Floats:
        """Each camp's mean variance of a rating."""
        return np.asarray((self._in * self._noise).sum(axis=1) / (self._in.sum(axis=1) + 1e-9))

    def loyalty(self) -> tuple[float, float]:
        """How much better the ratings of disputed tasks are predicted by their raters' own camps
        than by either camp at random, in nats; and how many such ratings there are."""
        share = self._in.mean(axis=1)[:, np.newaxis]
        own = (self._in * self._density).sum(axis=0)
        either = (self._in * (share[::-1] * self._if_other + share * self._density)).sum(axis=0)
        return float(np.log(own / either).sum()), float(self._at_issue.sum())

    def _step(self) -> None:
        votes, task = self.votes, self.votes.task
        fair = (self._given - self._shift) / self._stretch
        own_weight = self._in * self._heed * self._stretch**2 / self._noise
        own = np.stack([own_weight, own_weight * fair])
        totals = np.array([[np.bincount(task, row) for row in rows] for rows in own])
        self.disputed = self._chance_of_dispute(*totals)
        self.views = totals[1] / (totals[0] + 1 / _DISPUTED_VARIANCE)
        self.uncertainty = (1 / (totals[0] + 1 / _DISPUTED_VARIANCE)).sum(axis=0)
        self.is_heard = is_heard = totals[0].min(axis=0) > 0.5
        self._share_disputed = (self.disputed @ is_heard + 1) / (is_heard.sum() + 10)

        weight, total = totals[..., task] - own
        apart = self._chance_of_dispute(weight, total)
        joint_variance = 1 / (weight.sum(axis=0) + 1)
        joint = total.sum(axis=0) * joint_variance
        variance = 1 / (weight + 1 / _DISPUTED_VARIANCE)
        mean = total * variance

        def density(mean: Floats, variance: Floats) -> Floats:
            spread = self._noise + variance * self._stretch**2
            return _normal(self._given, self._shift + self._stretch * mean, spread)

        if_agreed = (1 - apart) * density(joint, joint_variance)
        if_apart = apart * density(mean, variance)
        self._density = if_agreed + if_apart + self._slip
        self._if_other = if_agreed + apart * density(mean[::-1], variance[::-1]) + self._slip
        whole = (self._in * self._density).sum(axis=0)
        agreed, disputed = ((self._in * one).sum(axis=0) / whole for one in (if_agreed, if_apart))
        self._heed, self._at_issue = agreed + disputed, disputed * apart
        self._fit_habits(agreed, joint, joint_variance)

        evidence = np.log(self._density[1] / self._density[0])
        share = (self.membership.sum() + 1) / (votes.n_workers + 2)
        logs = np.bincount(votes.worker, evidence) + special.logit(share)
        self.membership = special.expit(logs)
        self._in = _both(special.expit(logs[votes.worker] - evidence))

    def _chance_of_dispute(self, weight: Floats, total: Floats) -> Floats:
        apart = _log_evidence(weight, total, _DISPUTED_VARIANCE).sum(axis=0)
        agreed = _log_evidence(weight.sum(axis=0), total.sum(axis=0), 1.0)
        return np.asarray(special.expit(apart - agreed + special.logit(self._share_disputed)))

    def _fit_habits(self, agreed: Floats, value: Floats, variance: Floats) -> None:
        """From the ratings of tasks on which the camps agree, each left out of its own habits."""
        worker = self.votes.worker

        def others(values: Floats) -> Floats:
            weighted = agreed * values
            return np.asarray(np.bincount(worker, weighted)[worker] - weighted)

        count, gap = others(np.ones(len(worker))) + _IMAGINED, self._given - value
        centre, offset = others(value) / count, others(gap) / count
        slope = others(gap * value) - count * centre * offset
        slope /= others(value**2) - count * centre**2 + _IMAGINED
        self._stretch = np.clip(1 + slope, 0.3, 3)
        self._shift = offset - (self._stretch - 1) * centre

        squares = (self._given - self._shift - self._stretch * value) ** 2
        squares -= variance * self._stretch**2
        weights = self._in * agreed / count
        usual = np.maximum(weights @ squares / (weights.sum(axis=1) + 1e-9), _LEAST_NOISE)
        noise = (others(squares) + _IMAGINED * usual[:, np.newaxis]) / count
        self._noise = np.maximum(noise, np.maximum(usual[:, np.newaxis] / 4, _LEAST_NOISE))


def starts(votes: Votes, values: Floats) -> Iterator[Floats]:
    """First guesses at each rater's camp: by which raters stray in the same direction."""
    task, worker = votes.task, votes.worker
    sizes = np.bincount(task)
    gap = values - (np.bincount(task, values) / sizes)[task]
    gap -= votes.worker_mean(gap)[worker]
    scale = np.sqrt(np.bincount(worker, gap**2) + gap.var() + 1e-12)[worker]
    lots = votes.stream.generator("camps").normal(size=(3, votes.n_workers))
    for weights, vector in zip((gap / scale, np.abs(gap) * gap / scale**2), lots, strict=False):
        for _ in range(30):
            own = weights * vector[worker]
            vector = sums(worker, weights * sums(task, own)[task])
            vector -= sums(worker, weights * own) / 2
            vector /= np.linalg.norm(vector) or 1
        yield np.where(vector > 0, 0.9, 0.1)
    for edge in (values.min(), values.max()):  # A ring usually wants the most or the least.
        at_edge = votes.worker_mean(1.0 * (values == edge))
        yield np.where(at_edge > at_edge.mean(), 0.9, 0.1)


def _both(in_1: Floats) -> Floats:
    return np.stack([1 - in_1, in_1])


def _normal(values: Floats, mean: Floats | float, variance: Floats | float) -> Floats:
    return np.asarray(np.exp(-((values - mean) ** 2) / (2 * variance)) / np.sqrt(variance))


def _log_evidence(weight: Floats, total: Floats, variance: float) -> Floats:
    """Of ratings with this precision and weighted sum, if they share a value of this variance."""
    return np.asarray((total**2 / (weight + 1 / variance) - np.log1p(weight * variance)) / 2)
