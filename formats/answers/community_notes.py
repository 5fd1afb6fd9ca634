"""The ratings of Community Notes: helpful is 1, somewhat helpful 0.5 and not helpful 0."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from .exports import Export, pick
from .values import plain_cells, respelt

_LEVEL = "helpfulnessLevel"
_LEVELS = {"HELPFUL": "1", "SOMEWHAT_HELPFUL": "0.5", "NOT_HELPFUL": "0"}
_RATERS = ("raterParticipantId", "participantId")


def matches(header: Sequence[str]) -> bool:
    return {"noteId", _LEVEL} <= set(header) and any(name in header for name in _RATERS)


def read(path: Path, table: pd.DataFrame) -> Export:
    titles = {"task": "noteId", "worker": next(name for name in _RATERS if name in table)}
    level = respelt(table[_LEVEL], _LEVELS)
    for name, value in (("helpful", "1"), ("notHelpful", "0")):  # The first version of the form.
        if name in table:
            level = level.mask((level == "") & (plain_cells(table[name]) == "1"), value)
    rows, fields = pick(table, **titles, time="createdAtMillis"), table.assign(**{_LEVEL: level})
    return Export(rows, fields, [_LEVEL], range=(0, 1), blank="absent", titles=titles)
