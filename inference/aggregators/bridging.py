"""Finds the items that people of opposite views both rate highly."""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field
from scipy import special

from ...core import needs
from ...core.arrays import Floats, Ints, known
from ...core.errors import InputError
from ...core.job import RATINGS, Job
from .aggregator import Aggregator, Estimates
from .classes.votes import last_of_each


@dataclass(frozen=True)
class _Side:
    """What is fitted for each item, or for each rater."""

    intercept: Floats
    factor: Floats
    precision: Floats
    """Of the intercept, in ratings."""


class Bridging(Aggregator, kind="bridging"):
    """The matrix factorisation of Community Notes, which rewards agreement across camps.

    Ratings are scaled to 0..1 and fitted as `mean + rater's intercept + item's intercept + rater's
    factor * item's factor`, by alternating least squares. The factors take up what a point of view
    explains, so an item's intercept is high only if both camps like it. In `aggregate` and `fit`
    the label is that intercept. In a run the intercepts are given the mean and spread of the items'
    mean ratings, so that they can be compared with the truth. The confidence is the probability
    that the intercept is on the right side of `min_intercept`.

    Wojcik et al. 2022, "Birdwatch: crowd wisdom and bridging algorithms can inform understanding
    and reduce the spread of misinformation".

    >>> import pandas as pd
    >>> likes = {"both": "1111111", "left": "1111100", "right": "0000011", "none": "0000000"}
    >>> rows = [(task, n, int(one)) for task in likes for n, one in enumerate(likes[task])]
    >>> items, _ = Bridging().fit(pd.DataFrame(rows, columns=["task", "worker", "label"])).tables()
    >>> items["task"][items["shown"]].tolist()
    ['both']
    """

    types = RATINGS
    requires = (needs.NUMBERS,)
    changeable = ("min_intercept", "max_factor", "min_ratings")

    min_intercept: float = 0.4
    """An item is shown only if its intercept is at least this."""
    max_factor: float = Field(0.5, gt=0)
    """An item is shown only if its factor is nearer to 0 than this."""
    min_ratings: int = Field(5, ge=1)
    """An item is shown only if it has this many ratings."""
    intercept_penalty: float = Field(0.15, gt=0)
    """The weight of the intercepts' mean squares in the loss."""
    factor_penalty: float = Field(0.03, gt=0)
    """The same for the factors."""
    max_iter: int = Field(200, ge=1, le=1_000_000)
    """The most iterations."""
    tol: float = Field(1e-4, ge=0)
    """Stop once no item's intercept or factor moves by more than this."""

    def estimate(self, job: Job) -> Estimates:
        rows = last_of_each(job.task * len(job.workers) + job.worker)
        task, worker = job.task[rows], job.worker[rows]
        low, high = job.range or (job.answer.min(), job.answer.max())
        rating = (job.answer[rows] - low) / (high - low or 1)
        ids = np.arange(len(job.tasks)) if job.task_ids is None else job.task_ids
        mean, items, raters = self._factorise(task, worker, rating, job.stream.at(ids, "factor"))

        taste = raters.intercept[worker] + raters.factor[worker] * items.factor[task]
        squares = (rating - mean - items.intercept[task] - taste) ** 2
        noise = max(squares.mean(), 1e-12)
        margin = np.abs(items.intercept - self.min_intercept) * np.sqrt(items.precision / noise)
        shown = (items.intercept >= self.min_intercept) & (np.abs(items.factor) < self.max_factor)
        shown &= np.bincount(task) >= self.min_ratings
        plain = np.bincount(task, job.answer[rows]) / np.bincount(task)
        standard = (items.intercept - items.intercept.mean()) / max(items.intercept.std(), 1e-9)
        own_noise = (np.bincount(worker, squares) + noise) / (np.bincount(worker) + 1)
        # The factors' sign is arbitrary. As in Community Notes, most raters get a negative one.
        sign = -1 if np.median(raters.factor) > 0 else 1
        return Estimates(
            np.where(known(job.gold), job.gold, plain.mean() + plain.std() * standard),
            special.ndtr(margin),
            rating.var() / (rating.var() + own_noise),
            metrics={"shown": float(shown.mean())},
            about_items={
                "intercept": items.intercept,
                "factor": sign * items.factor,
                "shown": shown,
            },
            about_workers={"intercept": raters.intercept, "factor": sign * raters.factor},
        )

    def estimate_in_full(self, job: Job) -> Estimates:
        if known(job.gold).any():
            raise InputError("gold has no effect on bridging, whose labels are not ratings")
        if job.range is None and np.ptp(job.answer) == 0:
            raise InputError("all ratings are the same, so bridging needs their --range")
        found = self.estimate(job)
        columns = dict(found.about_items)
        return replace(found, labels=columns.pop("intercept"), about_items=columns)

    def _factorise(
        self, task: Ints, worker: Ints, rating: Floats, lots: Floats
    ) -> tuple[float, _Side, _Side]:
        mean = float(rating.mean()) / (1 + self.intercept_penalty)
        items = _Side(np.zeros(len(lots)), lots - 0.5, np.zeros(len(lots)))
        for _ in range(self.max_iter):
            raters = self._ridge(worker, rating - mean - items.intercept[task], items.factor[task])
            rest, view = rating - raters.intercept[worker], raters.factor[worker]
            earlier, items = items, self._ridge(task, rest - mean, view)
            rest -= items.intercept[task] + items.factor[task] * view
            mean = float(rest.mean()) / (1 + self.intercept_penalty)
            moves = np.append(items.intercept - earlier.intercept, items.factor - earlier.factor)
            if np.abs(moves).max() <= self.tol:
                break
        return mean, items, raters

    def _ridge(self, owner: Ints, target: Floats, other: Floats) -> _Side:
        """For each owner, the penalised fit of `target = intercept + factor * other`."""
        count = np.bincount(owner)
        ones = count + self.intercept_penalty * count.mean()
        squares = np.bincount(owner, other * other) + self.factor_penalty * count.mean()
        cross, level, slope = (np.bincount(owner, one) for one in (other, target, other * target))
        determinant = ones * squares - cross**2
        return _Side(
            (squares * level - cross * slope) / determinant,
            (ones * slope - cross * level) / determinant,
            determinant / squares,
        )
