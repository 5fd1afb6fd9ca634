"""Rules that hold whatever the method."""

import numpy as np

from ....core.arrays import Ints
from .votes import Votes, column_sums, normalised, row_max

_MOST_MOVED = 0.2  # Of all tasks, from some classes to others.
_RARE = 0.05  # Random slips alone give a class this rare many of its tasks in a thin vote.
_FEW_TASKS = 10


def unchecked_answers(votes: Votes) -> Ints:
    """The rows of workers who share no task with another, and answered no known one."""
    if votes.comparable.all():
        return np.empty(0, dtype=np.int64)
    checked = np.zeros(votes.n_workers, dtype=bool)
    checked[votes.worker[votes.comparable[votes.task]]] = True
    return np.flatnonzero(~checked[votes.worker])


def straying_shares(votes: Votes, labels: Ints) -> list[str]:
    """A note if the labels' class shares are far from the vote's. A model that has too little to
    go on moves tasks to the largest class, and is sure of it."""
    tally = votes.with_known(votes.tally())
    leads = tally == row_max(tally)
    voted = column_sums(normalised(leads.astype(np.float64)))
    given = np.bincount(labels, minlength=votes.n_classes)
    lost = np.maximum(voted - given, 0)
    least_kept = np.where(voted > _RARE * votes.n_tasks, 1 / 4, 1 / 10)
    dwindled = (given < least_kept * voted) & (lost >= _FEW_TASKS)
    if lost.sum() < max(_FEW_TASKS, _MOST_MOVED * votes.n_tasks) and not dwindled.any():
        # Classes of equal size can swap places, and leave the shares as they were.
        overturned = votes.n_tasks - int(leads[np.arange(votes.n_tasks), labels].sum())
        if overturned < max(_FEW_TASKS, votes.n_tasks / 2):
            return []
        return [
            f"it overturns the vote on {overturned / votes.n_tasks:.0%} of the tasks. Either most "
            "workers are wrong, or this method has swapped the classes. Check some tasks."
        ]
    worst = np.argmax(np.where(dwindled, lost, 0) if dwindled.any() else np.abs(voted - given))
    return [
        "its labels stray far from the vote's class shares: one class has "
        f"{given[worst] / votes.n_tasks:.0%} of the tasks, where the vote gives it "
        f"{voted[worst] / votes.n_tasks:.0%}. Either many workers err the same way, or there are "
        "too few answers for this method. Check some tasks, or compare majority_vote."
    ]
