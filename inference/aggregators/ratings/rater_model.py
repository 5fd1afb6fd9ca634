"""A rating is the truth, plus the rater's bias, plus the rater's noise."""

import numpy as np
from pydantic import Field

from ....core.arrays import Floats, Ints
from .bombs import bombings
from .method import RatingMethod
from .table import Ratings

_LEAST_VARIANCE = 1e-12


class RaterModel(RatingMethod, kind="rater_model"):
    """Learns each rater's bias and noise, and takes the whole crowd's bias from gold.

    Worker w rates task t as `truth[t] + level + bias[w] + Normal(0, variance[w])`, much as in
    Piech et al. 2013, "Tuned models of peer assessment in MOOCs". Values and raters are estimated
    in turn. A variance comes from the fourth power of the errors, so that a rater who is far off
    now and then loses more weight than a slightly noisy one. A rating at an end of the scale counts
    by the probability that it is sincere, and no part of a bombing.
    Ratings alone cannot tell a generous crowd from good items, so biases average 0 over all
    ratings, and `level` is 0 without known tasks.

    Here b rates 2 above a, so the task that only b has rated is marked down:

    >>> import pandas as pd
    >>> rows = [(task, "a", task) for task in range(9)] + [(t, "b", t + 2) for t in range(10)]
    >>> answers = pd.DataFrame(rows, columns=["task", "worker", "label"])
    >>> RaterModel(bias_prior=0).fit_predict(answers, gold={0: 0, 1: 1}).round(1).to_dict()[9]
    9.0
    """

    changeable = ("bias_prior", "noise_prior", "max_iter", "tol")

    bias_prior: float = Field(5, ge=0)
    """How many ratings without bias each worker is imagined to have given as well."""
    noise_prior: float = Field(10, gt=0)
    """How many ratings with the crowd's usual noise each is imagined to have given as well."""
    max_iter: int = Field(100, ge=1, le=1_000_000)
    """The most iterations."""
    tol: float = Field(1e-4, ge=0)
    """Stop once values move by less than this on average, in standard deviations of all ratings."""

    def infer(self, ratings: Ratings) -> Floats:
        task, worker, workload = ratings.task, ratings.worker, ratings.workload
        values = ratings.with_known(ratings.task_mean(ratings.value))
        bias, variance = np.zeros(len(workload)), np.full(len(workload), ratings.variance)
        ends, sincere = bombings(ratings), np.ones(len(task))
        for end in ends:  # Else busy bombers would set the values that they are judged by.
            sincere[end.rows] = 0.1
        for step in range(self.max_iter):
            weights, debiased = sincere / variance[worker], ratings.value - bias[worker]
            doubt = 1 / np.bincount(task, weights)
            consensus = np.bincount(task, weights * debiased) * doubt
            level = _level(ratings, consensus, doubt)
            earlier, values = values, ratings.with_known(consensus - level)
            if step and np.abs(values - earlier).mean() < self.tol * ratings.variance**0.5:
                break
            errors, doubt = ratings.value - (values + level)[task], doubt * ~ratings.is_known
            counted = np.bincount(worker, sincere)
            bias = np.bincount(worker, errors * sincere) / (counted + self.bias_prior)
            errors -= bias[worker]
            # Without the task's own uncertainty, the most trusted worker's variance runs to 0.
            squares = errors**2 + doubt[task]
            usual = max(squares @ sincere / counted.sum(), _LEAST_VARIANCE * ratings.variance)
            # The fourth moment of normal noise is 3 times the variance squared.
            fourth = np.bincount(worker, (squares / usual) ** 2) / 3 + self.noise_prior
            variance = usual * np.sqrt(fourth / (counted + self.noise_prior))
            for end in ends:
                sincere[end.rows] = end.sincere(errors, doubt, usual)
            bias -= np.average(bias, weights=counted)
        seen = np.append(ratings.value, ratings.known[ratings.is_known])
        return np.asarray(np.clip(values, seen.min(), seen.max()))

    def audit_order(self, ratings: Ratings, lots: Floats) -> Ints:
        """At random. The crowd's level on disputed tasks is not its level on the others."""
        return np.argsort(lots)


def _level(ratings: Ratings, consensus: Floats, doubt: Floats) -> float:
    """How far the crowd lies above the known values. Within two standard errors, it is 0."""
    gaps = (consensus - ratings.known)[ratings.is_known]
    if len(gaps) == 0 or (gap := float(gaps.mean())) == 0:
        return 0.0
    scatter = gaps.var(ddof=1) if len(gaps) > 1 else 0.0
    chance = max(scatter, doubt[ratings.is_known].mean()) / len(gaps)
    return gap * max(1 - 4 * float(chance) / gap**2, 0)
