"""Answers that pick the left or the right of two things, as votes for a leaderboard."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from ...core.errors import InputError
from ...core.job import Job
from ..frames import job_of
from ..tables import TableFile, column_key
from ..votes import is_vote_file
from . import names
from .layouts import platform_of
from .reader import AnswerFile

_CONTESTANT = re.compile(
    r"left|right|(left|right)?(model|system|contestant)(name)?(left|right|\w)?"
)


def holds_votes(file: TableFile, *, despite_labels: bool) -> bool:
    """Whether it has the columns of votes. A platform's export, or a table with a column of labels,
    is taken for answers whatever else it has."""
    if not file.has_header(lambda cells: any("winner" in cell.lower() for cell in cells)):
        return False
    has_labels = file.has_header(
        lambda cells: bool(platform_of(cells) or names.best(cells, names.LABELS))
    )
    return (despite_labels or not has_labels) and is_vote_file(file)


def names_contestants(file: AnswerFile) -> bool:
    """Whether the sides are contestants that meet again and again, not each task's own texts."""
    if file.sides is None or file.sides.columns.empty:
        return False
    named = all(_CONTESTANT.fullmatch(column_key(name)) for name in file.sides.columns)
    return named and len(set(file.sides.stack().dropna())) <= file.answers["task"].nunique()


def votes_of(path: Path, file: AnswerFile) -> Job:
    if file.sides is None or file.sides.columns.empty:
        raise InputError(
            f"{path} does not say what was compared. Votes need the columns left, right and "
            "winner, or model_a, model_b and winner; or Label Studio's pairwise answers, on tasks "
            "whose data has two such names."
        )
    votes = file.sides.set_axis(["left", "right"], axis=1).join(file.answers)
    votes = votes.rename(columns={"label": "winner"}).set_axis(file.lines)
    job = job_of(votes, "pair", source=str(path))
    note = (
        f"{path.name}: ranked what {' and '.join(file.sides.columns)} hold, as left and right. "
        "For a label a task, add --type classes."
    )
    return replace(job, notes=[*file.notes, note])
