"""Evidence from how fast an account works, and when."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy import special

from ...core import needs
from ...core.arrays import Floats, sums
from ...core.job import Job
from ...core.units import format_duration
from .crowd import LatestAnswers
from .detector import Detector, Evidence
from .surprise import best_of, of_normal, of_rank

_LEAST_SPREAD = 0.25
"""Of honest workers' log times. However alike most are, being a little quicker is no offence."""


class Speed(Detector, kind="speed"):
    """Finds workers who are far too quick.

    The logarithm of an honest worker's median time is normal. Its centre and spread are taken from
    the job's workers, and the spread is wider for a worker with few answers.
    """

    requires = (needs.TIMES,)

    def applies(self, job: Job) -> bool:
        return job.seconds is not None and not np.isnan(job.seconds).all()

    def evidence(self, job: Job) -> Evidence:
        times = pd.Series(job.seconds).groupby(job.worker)
        own, count = times.median().to_numpy(), times.count().to_numpy()
        if not (typical := float(np.nanmedian(own))) > 0:
            return Evidence(
                own * np.nan, notes=["Most work times are 0, so speed was not checked."]
            )
        logs = np.log(np.maximum(own / typical, 1e-3))
        # Speeders widen one half, and breaks the other, so the narrower gives the spread.
        quartiles = np.abs(np.nanquantile(logs, [0.25, 0.75]))
        spread = max(quartiles.min() / special.ndtri(0.75), _LEAST_SPREAD)
        return Evidence(
            of_normal(-logs / (spread * np.sqrt(1 + 1 / np.maximum(count, 1)))),
            lambda worker: (
                f"too fast: {own[worker]:.3g} s an answer, where the typical worker takes "
                f"{typical:.3g} s"
            ),
        )


class Bursts(Detector, kind="bursts"):
    """Ranks accounts by how briefly they were active.

    An account that is made for an attack gives all its answers in a short life. Its p-value is its
    rank by the time from its first answer to its last.
    """

    requires = ()

    def applies(self, job: Job) -> bool:
        return job.time is not None and not np.isnan(job.time).all()

    def evidence(self, job: Job) -> Evidence:
        times = pd.Series(job.time).groupby(job.worker)
        life = (times.max() - times.min()).to_numpy()
        return Evidence(
            of_rank(-life),
            lambda one: f"gave all its answers within {format_duration(round(life[one]))}",
        )


class Change(Detector, kind="change"):
    """Finds workers whose answers became worse at some time, as when an account is sold.

    An honest worker's disagreements with the others are spread evenly over its answers, or in
    proportion to how hard their tasks are. Every time is tried as the start of a higher rate,
    by a G-test.
    """

    def applies(self, job: Job) -> bool:
        return Bursts().applies(job)

    def evidence(self, job: Job) -> Evidence:
        assert job.time is not None
        crowd = LatestAnswers.of(job)
        chance, deficit = crowd.usual
        time = job.time[crowd.rows]
        rows = np.flatnonzero(deficit.any(axis=0) & ~np.isnan(time))
        rows = rows[np.lexsort((time[rows], crowd.worker[rows]))]
        worker, time = crowd.worker[rows], time[rows]
        first = worker.searchsorted(worker)

        def before_and_after(values: Floats) -> Floats:
            earlier = np.cumsum(values, dtype=np.float64) - values
            earlier -= earlier[first]
            return np.array([earlier, sums(worker, values)[worker] - earlier])

        answers = before_and_after(np.ones(len(rows)))
        misses = before_and_after(np.sign(crowd.own(deficit)[rows]))
        difficulty = before_and_after((chance * (deficit > 0)).sum(axis=0)[rows])
        ratio = np.minimum(_rise(answers, misses, answers), _rise(answers, misses, difficulty))
        ratio *= (answers[0] > 0) & (np.diff(time, prepend=0) > 0)

        best = np.lexsort((-ratio, worker))[np.unique(first)]
        surprise, since = np.full((2, crowd.n_workers), np.nan)
        # Neighbouring times give nearly the same test, so the tries grow more slowly than they do.
        tries = np.sqrt(answers.sum(axis=0)[best])
        surprise[worker[best]], since[worker[best]] = best_of(ratio[best], tries), time[best]

        def reason(one: int) -> str:
            row = best[worker[best].searchsorted(one)]
            earlier, later = misses[:, row] / np.maximum(answers[:, row], 1)
            return (
                f"changed: disagrees with the others on {later:.0%} of its last "
                f"{answers[1, row]:,.0f} answers, and on {earlier:.0%} of those before"
            )

        return Evidence(surprise, reason, columns={"since": since})


def _rise(answers: Floats, misses: Floats, shares: Floats) -> Floats:
    """The log likelihood ratio of more misses after each cut than its share. Each argument is
    [before or after, cut]."""
    expected = np.minimum(shares * misses.sum(axis=0) / shares.sum(axis=0), answers)
    ratio = special.rel_entr(misses, expected + 1e-9)
    ratio += special.rel_entr(answers - misses, answers - expected + 1e-9)
    return np.where(misses[1] > expected[1], np.maximum(ratio.sum(axis=0), 0), 0)
