"""Workers whose answers do not follow the others', or the known labels."""

from __future__ import annotations

import numpy as np
from scipy import special

from ...core import needs
from ...core.arrays import known, sums
from ...core.job import Job
from .crowd import LatestAnswers
from .detector import Detector, Evidence
from .surprise import of_normal

_SKILL_SPREAD = 0.2
"""How far the skill of workers who try varies, where the crowd's is 1."""


class Guessing(Detector, kind="guessing"):
    """Finds workers whose answers do not follow the tasks.

    A worker's skill is the slope of its answers on the mean of the others' answers to the same
    tasks, as a share of the crowd's slope. An honest worker's skill is normal about 1. A guesser's
    is 0, whichever answer it favours.
    """

    def evidence(self, job: Job) -> Evidence:
        crowd = LatestAnswers.of(job)
        rows = np.flatnonzero(crowd.size[crowd.task] > 1)
        task, worker, n = crowd.task[rows], crowd.worker[rows], crowd.n_workers
        count = np.bincount(worker, minlength=n)
        together, spread = np.zeros(n), np.zeros(n)
        labels = (1.0 * (crowd.label[rows] == one) for one in range(crowd.n_labels))
        for answer in [crowd.answer[rows] - crowd.answer.mean()] if crowd.is_rating else labels:
            others = (sums(task, answer)[task] - answer) / (crowd.size[task] - 1)
            others -= sums(worker, others)[worker] / count[worker]
            together += sums(worker, answer * others, n)
            spread += sums(worker, others**2, n)
        if together.sum() <= 1e-9 * spread.sum() or spread.sum() < 1e-9:
            return Evidence(np.full(n, np.nan))
        expected = spread * together.sum() / spread.sum()
        noise = _variance(crowd) * spread + 1e-12
        shortfall = (expected - together) / np.sqrt(noise + (_SKILL_SPREAD * expected) ** 2)
        # To fall short is no evidence if a guesser would have fallen as far the other way.
        is_nearer_a_guess = shortfall > np.maximum(together, 0) / np.sqrt(noise)

        def reason(one: int) -> str:
            habits, total = np.bincount(crowd.given[crowd.worker == one]), crowd.workload[one]
            if habits.max() >= 0.95 * total and job.sides is None:
                label = job.named(crowd.distinct[[habits.argmax()]])[0]
                return f"guesses: gives '{label}' on {habits.max():,} of {total:,} tasks"
            if together[one] < -3 * np.sqrt(noise[one]):
                return f"contradicts the others on {count[one]:,} tasks more than a guess would"
            return f"guesses: its {count[one]:,} answers follow the others' little more than chance"

        return Evidence(
            np.where(count > 1, of_normal(shortfall) * is_nearer_a_guess, np.nan), reason
        )


def _variance(crowd: LatestAnswers) -> float:
    """Of an answer at random, in any one direction in which answers vary."""
    if crowd.is_rating:
        return float(crowd.answer.var())
    shares = np.bincount(crowd.label) / len(crowd.label)
    squares = shares @ shares
    return float((squares - 2 * (shares**3).sum() + squares**2) / (1 - squares))


class Gold(Detector, kind="gold"):
    """Finds workers who do badly on the tasks with known labels.

    An honest worker's accuracy is at least halfway from a blind guess's to that of the typical
    worker. Its number of right answers is then binomial.
    """

    requires = (needs.RIGHT_ANSWERS,)

    def applies(self, job: Job) -> bool:
        return bool(known(job.gold).any())

    def evidence(self, job: Job) -> Evidence:
        crowd = LatestAnswers.of(job)
        is_asked = known(job.gold)[crowd.task]
        asked = crowd.per_worker(is_asked).astype(np.int64)
        right = crowd.per_worker(is_asked & crowd.matches(job.gold[crowd.task]))
        accuracy = right / np.where(asked > 0, asked, np.nan)
        # The median is 1 if workers have one gold answer each, and the mean falls with bad workers.
        typical = (np.nanmedian(accuracy) + right.sum() / asked.sum()) / 2
        least = min((typical + 1 / crowd.n_labels) / 2, typical)
        surprise = -np.log(special.bdtr(right, asked, least) + 1e-300)
        return Evidence(
            np.where(asked > 0, surprise, np.nan),
            lambda one: (
                f"wrong on gold: right on {right[one]:,.0f} of {asked[one]:,} tasks, where the "
                f"typical worker is right on {typical:.0%}"
            ),
            columns={"gold_accuracy": accuracy},
        )
