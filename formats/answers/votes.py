"""Answers that pick the left or the right of two things, as votes for a leaderboard."""

from __future__ import annotations

import re
from pathlib import Path

import pandas as pd

from ...core.errors import InputError
from ..tables import TableFile, column_key
from ..votes import code_votes
from . import names
from .layouts import platform_of
from .reader import AnswerFile

_CONTESTANT = re.compile(
    r"left|right|(left|right)?(model|system|contestant)(name)?(left|right|\w)?"
)


def has_labels(file: TableFile) -> bool:
    """Whether the file is one of answers, whatever other columns it has."""
    return file.has_header(
        lambda cells: bool(platform_of(cells) or names.best(cells, names.LABELS))
    )


def names_contestants(file: AnswerFile) -> bool:
    """Whether the sides are contestants that meet again and again, not each task's own texts."""
    if file.sides is None or file.sides.columns.empty:
        return False
    named = all(_CONTESTANT.fullmatch(column_key(name)) for name in file.sides.columns)
    return named and file.sides.stack().nunique() <= file.answers["task"].nunique()


def votes_of(path: Path, file: AnswerFile) -> tuple[pd.DataFrame, list[str]]:
    """`left`, `right`, `winner` and `worker`, and the notes on them."""
    if file.sides is None or file.sides.columns.empty:
        raise InputError(
            f"{path} does not say what was compared. Votes need the columns left, right and "
            "winner, or model_a, model_b and winner; or Label Studio's pairwise answers, on tasks "
            "whose data has two such names."
        )
    votes = file.sides.set_axis(["left", "right"], axis=1).assign(
        winner=file.answers["label"], worker=file.answers["worker"]
    )
    code_votes(votes, lambda row: f"{path}, {file.lines.name or 'line'} {file.lines[row]}")
    note = (
        f"{path.name}: ranked what {' and '.join(file.sides.columns)} hold, as left and right. "
        "For a label a task, add --type classes."
    )
    return votes, [*file.notes, note]
