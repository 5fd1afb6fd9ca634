"""Accounts that repeat each other's answers."""

import numpy as np

from ...core.job import Job
from .crowd import LatestAnswers
from .detector import Detector, Evidence
from .partners import closest, compared, pairs
from .surprise import best_of, named

_SLIPS = 0.005
"""How often a copy differs from its original."""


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
        one, other, ratio = closest(pairs(crowd, same, np.full(len(same), -np.log(_SLIPS))), 1)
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
