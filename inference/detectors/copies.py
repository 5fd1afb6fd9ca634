"""Accounts that repeat each other: in their answers, or also in their choice of items."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy import sparse, special
from scipy.sparse.csgraph import connected_components

from ...core.arrays import Floats, Ints, sums
from ...core.job import Job
from .crowd import LatestAnswers, is_dealt
from .detector import Detector, Evidence, Group
from .partners import compared, partners
from .rings import LEAST_MEMBERS
from .surprise import best_of, named

_SLIPS = 0.005
"""How often a copy differs from its original."""

_PARTNERS = 5


class Copying(Detector, kind="copying"):
    """Finds accounts whose answers are copies of each other's.

    An honest account gives another's unusual answer as often as the crowd's model expects, and a
    copy does so nearly always. Two experts agree too, but on the usual answer, which is no
    evidence. Of each pair, the account with fewer answers is set aside.
    """

    def evidence(self, job: Job) -> Evidence:
        crowd = LatestAnswers.of(job)
        is_unusual = crowd.own(crowd.usual.deficit) > 0
        same = -np.log(crowd.own(crowd.usual.chance)) * is_unusual
        one, other, ratio = partners(crowd, same, np.full(len(same), -np.log(_SLIPS)), 1)
        surprise, twin = np.zeros(crowd.n_workers), np.arange(crowd.n_workers)
        surprise[one], twin[one] = best_of(ratio, crowd.n_workers), other

        def reason(worker: int) -> str:
            own, theirs = crowd.worker == worker, crowd.worker == twin[worker]
            shared, alike = (np.isin(x[own], x[theirs]).sum() for x in (crowd.task, crowd.cell))
            return (
                f"a copy: the same answer as {job.workers[twin[worker]]} on {alike:,} of the "
                f"{shared:,} tasks that both answered, unusual answers included"
            )

        rank = crowd.workload * crowd.n_workers - np.arange(crowd.n_workers)
        skipped = np.count_nonzero(~compared(crowd) & (crowd.size > 1))
        return Evidence(
            surprise,
            reason,
            dependent=np.flatnonzero(named(surprise) & (rank < rank[twin])),
            notes=[f"Accounts were not compared in pairs on the {skipped:,} most crowded tasks."]
            * bool(skipped),
        )


class Lockstep(Detector, kind="lockstep"):
    """Finds accounts that pick the same items and give them the same answers.

    If two accounts pick independently, the number of their identical answers is Poisson, with a
    mean in proportion to both workloads. An account's evidence is the mean surprise of its five
    closest partners. If even the typical account has close partners, all evidence is scaled down to
    match. A job whose tasks were dealt out is not tested, because honest workers share batches.
    """

    def evidence(self, job: Job) -> Evidence:
        if is_dealt(job):
            return Evidence(np.full(len(job.workers), np.nan))
        crowd, n = LatestAnswers.of(job), len(job.workers)
        rate = (np.bincount(crowd.cell)[crowd.cell] - 1).sum() / len(crowd.cell) ** 2

        def unlikely(one: Ints, other: Ints, count: Floats) -> Floats:
            mean = rate * crowd.workload[one] * crowd.workload[other]
            return np.asarray(-np.log(special.pdtrc(count - 1, mean) + 1e-300))

        one, other, score = partners(crowd, np.ones(len(crowd.cell)), None, _PARTNERS, unlikely)
        mean = sums(one, score, n) / _PARTNERS
        inflation = max(np.median(mean) / np.log(n + 1), 1)
        surprise = best_of(mean / inflation, n)

        is_named = named(surprise)
        linked = is_named[one] & is_named[other] & (score / inflation > 2 * np.log(n))
        links = sparse.coo_array((score[linked], (one[linked], other[linked])), shape=(n, n))
        part = connected_components(links, directed=False)[1]
        sizes = np.bincount(part)
        largest = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= LEAST_MEMBERS)]
        habit = "pick the same items and give them the same answers"

        def reason(worker: int) -> str:
            closest = ", ".join(map(str, job.workers[other[one == worker][:3]]))
            return f"gives the same items the same answers as {closest}, far too often for chance"

        rings = [Group(np.flatnonzero(part == ring), habit) for ring in largest]
        return Evidence(surprise, reason, rings)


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
