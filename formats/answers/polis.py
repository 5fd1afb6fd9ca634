"""Polis's `votes.csv`: 1 agrees, 0 passes and -1 disagrees."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ..tables import column_key
from .exports import Export, pick


def matches(header: Sequence[str]) -> bool:
    return {"commentid", "voterid", "vote"} <= set(map(column_key, header))


def read(path: Path, table: pd.DataFrame) -> Export:
    rows = pick(table, task="comment-id", worker="voter-id", time="timestamp")
    titles = {"task": "comment-id", "worker": "voter-id"}
    return Export(
        rows, pick(table, vote="vote"), ["vote"], range=(-1, 1), blank="absent", titles=titles
    )
