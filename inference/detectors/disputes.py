"""The tasks on which a group and the other accounts differ, and who is right on them."""

import numpy as np
import pandas as pd
from scipy import special

from ...core.arrays import Bools, Floats, Ints, known
from ...core.job import Job
from .crowd import LatestAnswers
from .detector import Group

_LOSSES = 1 / 3
"""A group is dishonest if it is wrong on more than this share of its disputes. That is under half,
because a ring that gives the truth elsewhere wins every dispute that the crowd's errors cause."""


def group_of(job: Job, members: Ints, habit: str, clarity: Floats, sided: Bools) -> Group:
    """`clarity` is above 0 for a disputed task. `sided` marks the crowd's answers that give the
    group's line, or that are no member's and go against it."""
    crowd = LatestAnswers.of(job)
    tasks = np.argsort(-clarity, kind="stable")[: np.count_nonzero(clarity > 0)]
    rows, is_member = sided & (clarity > 0)[crowd.task], np.isin(crowd.worker, members)
    ours, theirs = (_usual(crowd, rows & side)[tasks] for side in (is_member, ~is_member))
    differ = (ours != theirs) & known(ours) & known(theirs)
    tasks, ours, theirs = tasks[differ], ours[differ], theirs[differ]

    checked = known(job.gold[tasks])
    misses = np.abs(np.array([ours, theirs]) - job.gold[tasks])[:, checked]
    misses = misses if crowd.is_rating else np.sign(misses)
    lost, won = np.count_nonzero(misses[0] > misses[1]), np.count_nonzero(misses[0] < misses[1])
    confidence = float(special.betainc(won + 1, lost + 1, 1 - _LOSSES)) if won + lost else None
    says = {"bloc_says": _in_words(job, tasks, ours), "others_say": _in_words(job, tasks, theirs)}
    disputes = pd.DataFrame({"task": job.tasks[tasks], **says})
    return Group(members, habit, disputes, confidence)


def _usual(crowd: LatestAnswers, rows: Bools) -> Floats:
    """For each task, the commonest of these answers, or for ratings the middle one. NaN if none."""
    answers = pd.DataFrame({"task": crowd.task[rows], "answer": crowd.answer[rows]})
    if crowd.is_rating:
        usual = answers.groupby("task")["answer"].quantile(0.5, interpolation="nearest")
    else:
        ranked = answers.value_counts(sort=False).sort_values(kind="stable").reset_index()
        usual = ranked.groupby("task")["answer"].last()
    return usual.reindex(range(crowd.n_tasks)).to_numpy(np.float64)


def _in_words(job: Job, tasks: Ints, answers: Floats) -> np.ndarray:
    """As the user would write them. The outcome of a battle is its winner's name."""
    if job.sides is None:
        return np.asarray(
            answers if LatestAnswers.of(job).is_rating else job.classes[answers.astype(int)]
        )
    rows = np.unique(job.task, return_index=True)[1][tasks]
    in_order = np.sort([job.sides.left[rows], job.sides.right[rows]], axis=0)
    names = np.asarray(job.sides.contestants, dtype=object)[in_order]
    return np.asarray(np.choose(answers.astype(int), [*names, "tie"]))
