"""Workers whose answers do not follow the tasks, and workers who are far too quick."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy import sparse, special

from ...core.arrays import Bools, Floats
from ...core.job import Job
from .detector import Detector, Evidence
from .table import AnswerTable, table_of

_GUESSERS = 0.05
"""The share of workers who guess, before looking."""

_SKILL_SPREAD = 0.2
"""How far the skill of workers who try varies, where the crowd's is 1."""

_FLAG = 0.9
_QUICK, _QUICK_IF_RARE, _LEAST_TIMED = 0.2, 0.5, 3


class Guessing(Detector, kind="guessing"):
    """Finds workers whose answers do not follow the tasks.

    A worker's skill is the slope of its answers on the mean of the others' answers to the same
    tasks, as a share of the crowd's slope. A guesser's is 0, whichever answer it favours.
    """

    def evidence(self, job: Job, aside: Bools) -> Evidence:
        table = table_of(job)
        votes, n, trusted = table.votes, len(table.given), ~aside
        rows = np.arange(n)
        if table.values is None:
            answers = sparse.csr_array(
                (np.ones(n), (rows, table.given)), shape=(n, len(table.labels))
            )
        else:
            answers = sparse.csr_array((table.values - table.values.mean())[:, np.newaxis])
        weight = trusted[votes.worker].astype(np.float64)
        others = np.bincount(votes.task, weight)[votes.task] - weight
        totals = sparse.csr_array((weight, (votes.task, rows))) @ answers
        of_others = totals[votes.task] - sparse.diags_array(weight) @ answers
        consensus = sparse.csr_array(sparse.diags_array(1 / np.maximum(others, 1)) @ of_others)
        by_worker = sparse.csr_array((1.0 * (others > 0), (votes.worker, rows)))
        compared = np.bincount(votes.worker, others > 0)

        def covariance(one: sparse.csr_array, other: sparse.csr_array) -> Floats:
            """Summed over each worker's answers, about that worker's own means."""
            means = ((by_worker @ one) * (by_worker @ other)).sum(axis=1) / np.maximum(compared, 1)
            return np.asarray(by_worker @ (one * other).sum(axis=1) - means)

        together, spread = covariance(answers, consensus), covariance(consensus, consensus)
        if together @ trusted <= 1e-9 * (spread @ trusted) or spread @ trusted <= 0:
            return Evidence(np.zeros(votes.n_workers), {})
        expected = np.maximum(spread, 0) * (together @ trusted) / (spread @ trusted)
        noise = _variance(table) * np.maximum(spread, 0) + 1e-12
        if_trying = noise + (_SKILL_SPREAD * expected) ** 2
        odds = (together - expected) ** 2 / if_trying - np.maximum(together, 0) ** 2 / noise
        chance = special.expit((odds + np.log(if_trying / noise)) / 2 + special.logit(_GUESSERS))

        habits = by_worker @ answers

        def reason(worker: int) -> str:
            count = int(compared[worker])
            if (
                table.values is None
                and (row := habits[[worker]].toarray()[0]).max() >= 0.95 * count
            ):
                label = table.labels[row.argmax()]
                return f"guesses: gives '{label}' on {row.max():,.0f} of {count:,} tasks"
            if together[worker] < -3 * np.sqrt(noise[worker]):
                return (
                    f"contradicts the others on its {count:,} tasks more often than a guess would"
                )
            return (
                f"guesses: its {count:,} answers follow the others' hardly more than chance would"
            )

        return Evidence(
            chance, {int(one): reason(int(one)) for one in np.flatnonzero(chance > _FLAG)}
        )


def _variance(table: AnswerTable) -> float:
    """Of an answer at random, in any one direction in which answers vary."""
    if table.values is not None:
        return float(table.values.var())
    shares = np.bincount(table.given) / len(table.given)
    squares = shares @ shares
    return float((squares - 2 * (shares**3).sum() + squares**2) / (1 - squares))


class Speed(Detector, kind="speed"):
    """Finds workers who are far too quick.

    A speeder takes under a fifth of the typical worker's time, or under half of it where that
    is more than three standard deviations away.
    """

    def applies(self, job: Job) -> bool:
        return job.seconds is not None and not np.isnan(job.seconds).all()

    def evidence(self, job: Job, aside: Bools) -> Evidence:
        table = table_of(job)
        times = pd.Series(table.seconds).groupby(table.votes.worker)
        own = times.median().to_numpy()
        if not (typical := float(np.nanmedian(own))) > 0:
            return Evidence(
                np.zeros(len(own)), {}, ["Most work times are 0, so speed was not checked."]
            )
        logs = np.log(np.maximum(own / typical, 1e-3))
        rare = -3 * 1.48 * np.nanmedian(np.abs(logs))
        bar = np.clip(rare, np.log(_QUICK), np.log(_QUICK_IF_RARE))
        is_timed = times.count().to_numpy() >= _LEAST_TIMED
        reasons = {
            int(one): f"too fast: {own[one]:.3g} s an answer, where the typical worker takes "
            f"{typical:.3g} s"
            for one in np.flatnonzero(is_timed & (logs < bar))
        }
        return Evidence(np.where(is_timed, special.expit(4 * (bar - logs) + 1), 0), reasons)
