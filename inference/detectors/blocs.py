"""A bloc, and how one is put into words."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...core.arrays import Bools, Floats, Ints, compact
from ..aggregators.classes.votes import Votes
from .detector import Bloc
from .table import AnswerTable

MEMBER = 0.8
"""The least probability at which a worker is named as a member."""

LEAST_MEMBERS = 3
MOST_BLOCS = 3


class Part(NamedTuple):
    """The answers of some workers, and which tasks, workers and rows of the job those are."""

    votes: Votes
    tasks: Ints
    workers: Ints
    rows: Bools

    @classmethod
    def of(cls, table: AnswerTable, included: Bools) -> Part:
        whole = table.votes
        rows = included[whole.worker]
        (tasks, task), (workers, worker) = compact(whole.task[rows]), compact(whole.worker[rows])
        known = whole.known[tasks]
        votes = Votes.of(task, worker, whole.label[rows], n_classes=whole.n_classes, known=known)
        return cls(votes, tasks, workers, rows)


def described(
    table: AnswerTable,
    part: Part,
    inside: Floats,
    confidence: float,
    clarity: Floats,
    says: Sequence[pd.Series[int]],
    sided: Bools,
) -> Bloc:
    """The arguments are about the `part`. `clarity` is above 0 for a disputed task, `says` has the
    bloc's and the others' answer by task, and `sided` marks the answers that are the bloc's."""
    votes = part.votes
    order = np.argsort(-clarity, kind="stable")[: np.count_nonzero(clarity)]
    said = pd.DataFrame({"bloc_says": says[0], "others_say": says[1]}).reindex(order).dropna()
    said = said[said["bloc_says"] != said["others_say"]].astype(int)
    at_issue = np.isin(votes.task, said.index)
    met, followed = (np.bincount(votes.worker, one) for one in (at_issue, at_issue & sided))
    reasons = {
        int(part.workers[one]): (
            f"takes its side on {followed[one]:,.0f} of {met[one]:,.0f} disputed tasks"
            if followed[one]
            else "answers like its members, but took their side on no disputed task"
        )
        for one in np.flatnonzero(inside > MEMBER)
    }
    membership = np.zeros(len(table.workers))
    membership[part.workers] = inside
    disputes = {"task": table.tasks[part.tasks[said.index]]}
    disputes |= {side: table.labels[said[side]] for side in ("bloc_says", "others_say")}
    habit = f"answer together against the rest on {len(said):,} of {len(table.tasks):,} tasks"
    if (
        table.values is None
        and len(pairs := said.value_counts(normalize=True))
        and pairs.iloc[0] > 0.9
    ):
        ours, theirs = table.labels[list(pairs.index[0])]
        habit += (
            f", nearly always with '{ours}' for '{theirs}', "
            "as another reading of the instructions would too"
        )
    return Bloc(membership, confidence, habit, reasons, pd.DataFrame(disputes))
