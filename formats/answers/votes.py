"""Answers that pick the left or the right of two things, as votes for a leaderboard."""

from __future__ import annotations

import re
from pathlib import Path

import pandas as pd

from ...core.errors import InputError
from ..tables import TableFile, column_key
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
    from ..votes import is_vote_file  # It brings SciPy's statistics, which labels do not need.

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


def votes_of(path: Path, file: AnswerFile) -> tuple[pd.DataFrame, list[str]]:
    """`left`, `right`, `winner` and `worker`, and the notes on them."""
    from ..votes import code_votes

    if file.sides is None or file.sides.columns.empty:
        raise InputError(
            f"{path} does not say what was compared. Votes need the columns left, right and "
            "winner, or model_a, model_b and winner; or Label Studio's pairwise answers, on tasks "
            "whose data has two such names."
        )
    votes = file.sides.set_axis(["left", "right"], axis=1).assign(
        winner=file.answers["label"].astype(str), worker=file.answers["worker"].astype(str)
    )
    code_votes(votes, lambda row: f"{path}, {file.lines.name or 'line'} {file.lines[row]}")
    note = (
        f"{path.name}: ranked what {' and '.join(file.sides.columns)} hold, as left and right. "
        "For a label a task, add --type classes."
    )
    return votes, [*file.notes, note]
