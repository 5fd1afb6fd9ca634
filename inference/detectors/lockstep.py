"""Accounts that pick the same items and give them the same answers."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse, special
from scipy.sparse.csgraph import connected_components

from ...core.arrays import Floats, Ints, sums
from ...core.job import Job
from .crowd import LatestAnswers, is_dealt
from .detector import LEAST_MEMBERS, Detector, Evidence, Group
from .partners import Partners, closest, pairs
from .surprise import best_of, named, of_normal, of_rank

_RANKED_BY, _NAMED_BY = 5, LEAST_MEMBERS - 1
"""How many of an account's closest partners count."""


class Lockstep(Detector, kind="lockstep"):
    """Finds accounts that pick the same items and give them the same answers.

    Two honest accounts meet by chance, in proportion to both workloads. Their identical answers
    then come in runs, as when both rate a whole series, and the length of runs is fitted to the
    job. An account is named if its two closest partners share more than that explains. What runs
    could explain only ranks an account. A job whose tasks were dealt out is not tested, because
    honest workers share whole batches.
    """

    def evidence(self, job: Job) -> Evidence:
        if is_dealt(job):
            return Evidence(np.full(len(job.workers), np.nan))
        crowd, n = LatestAnswers.of(job), len(job.workers)
        (rate, more), load = _fit(crowd), crowd.workload
        company = sums(crowd.worker, np.bincount(crowd.cell)[crowd.cell] - 1) / load
        # An account that keeps to obscure items has few others to share a taste with.
        taste = np.minimum(company / (np.average(company, weights=load) + 1e-9), 1)

        def nearest(test: Callable[[Ints, Floats, Floats], Floats], count: int) -> Partners:
            scored = (
                Partners(one, other, test(one, same, rate * load[one] * load[other]))
                for one, other, same in pairs(crowd, np.ones(len(crowd.cell)))
            )
            return closest(scored, count)

        near = nearest(lambda _, same, mean: _poisson(same, mean), _RANKED_BY)
        closeness = sums(near.one, near.score, n) / _RANKED_BY
        rank = np.minimum(np.logaddexp(0, closeness - np.log(n)), of_rank(closeness))
        near = nearest(lambda one, same, mean: in_runs(same, mean, more, taste[one]), _NAMED_BY)
        surprise = best_of(sums(near.one, near.score, n) / _NAMED_BY, n)

        is_named = named(surprise)
        linked = is_named[near.one] & is_named[near.other]
        links = sparse.coo_array((linked * 1.0, near[:2]), shape=(n, n))
        links.eliminate_zeros()
        part = connected_components(links, directed=False)[1]
        sizes = np.bincount(part)
        largest = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= LEAST_MEMBERS)]
        habit = "pick the same items and give them the same answers"

        def reason(worker: int) -> str:
            names = " and ".join(map(str, job.workers[near.other[near.one == worker]]))
            return f"gives the same items the same answers as {names}, too often for chance"

        rings = [Group(np.flatnonzero(part == ring), habit) for ring in largest]
        return Evidence(np.maximum(surprise, rank), reason, rings)


def _poisson(count: Floats, mean: Floats) -> Floats:
    return np.asarray(-np.log(special.pdtrc(count - 1, mean) + 1e-300))


def in_runs(count: Floats, mean: Floats, more: float, taste: Floats | float) -> Floats:
    """The surprise of a count that comes in a Poisson number of runs, where `more` is the
    probability that a run goes on. It is the Polya-Aeppli tail, by the signed root deviance.

    Shared tastes add `taste` times the squared mean to the variance, here as longer runs."""
    count, on = np.maximum(count - 0.5, mean), 1 - 1 / (1 / (1 - more) + taste * mean / 2)
    middle = 2 * on * count + mean * (1 - on) ** 2
    tilt = 2 * count / (middle + np.sqrt(middle**2 - (2 * on * count) ** 2))
    deviance = count * np.log(tilt) - mean * (1 - on) * (tilt - 1) / (1 - on * tilt)
    return of_normal(np.sqrt(2 * np.maximum(deviance, 0)))


def _fit(crowd: LatestAnswers) -> tuple[float, float]:
    """The rate of identical answers, and the probability that a run goes on.

    Runs show in that fewer pairs have met than the number of identical answers implies. Pairs that
    stand out are left out of the fit, so that a ring cannot pass for a series."""
    load = crowd.workload
    cells = pd.concat(
        pd.DataFrame({"size": load[one] * load[other], "count": same}).value_counts()
        for one, other, same in pairs(crowd, np.ones(len(crowd.cell)))
    )
    size, count = cells.index.to_frame().to_numpy(np.float64).T
    loads, accounts = np.unique(load, return_counts=True)
    sizes, possible = np.outer(loads, loads), np.outer(accounts, accounts) - np.diag(accounts)
    met, more = cells.to_numpy(), 0.0
    for step in range(10):
        rate = (met @ count + 1) / ((possible * sizes).sum() + 1)
        expected = -(possible * np.expm1(-rate * (1 - more) * sizes)).sum()
        more = max(1 - (1 - more) * (met.sum() + 1) / (expected + 1), 0) if step else 0
        surprise = in_runs(count, rate * size, more, taste=step > 0)
        met = cells.to_numpy() * (surprise < 2 * np.log(crowd.n_workers))
    return rate, more


def without_lockstep(job: Job, workers: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """A method's table of workers, with less `reliability` for accounts in lockstep, and a note.
    Methods trust agreement, and such accounts agree with each other."""
    if job.sides is not None or is_dealt(job):
        return workers, []
    found = Lockstep().evidence(job)
    if not found.rings:
        return workers, []
    p = pd.Series(np.exp(-found.surprise), job.workers)
    workers = workers.assign(reliability=workers["reliability"] * workers["worker"].map(p))
    note = (
        f"{np.count_nonzero(found.named):,} accounts pick the same items and give them the same "
        "answers. Reliabilities allow for that, but the labels do not: see `crowdproof inspect`."
    )
    return workers.sort_values("reliability", kind="stable", ignore_index=True), [note]
