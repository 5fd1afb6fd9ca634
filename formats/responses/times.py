"""Finds how long each respondent took."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from ...core.arrays import Floats
from ...core.errors import InputError
from ..tables import column_key, place
from .export import SurveyFile
from .labels import is_no_answer, plain
from .names import columns_named

_PARTS = re.compile(r"seconds\d+|\w+(?<!in)seconds|\w+pagesubmit|grouptime\d+")
_AFFIX = "e|rt|ms|sec|secs|time|timer|timems|elapse|elapsed|latency|duration"
_OF_AN_ITEM = re.compile(rf"(\w*\d)(?:{_AFFIX})|(?:{_AFFIX[2:]})(\w*\d)")
"""As in `Q7_time`, `Q7E` or `rt_Q7`."""
_WHOLE = re.compile(
    r"duration(?:in)?(?:seconds)?|qtotalduration|seconds|timetaken|interviewtime|testelapse"
)
_GROUPED = r"\d{1,3}(?:,\d{3})+(?:\.\d*)?"
_CLOCK = r"\d+:\d\d:\d\d(?:\.\d+)?"


def time_columns(names: Sequence[str], wanted: Sequence[str] | None) -> list[int]:
    """Those that are asked for, or else the timers of items or pages, or else the total."""
    if wanted is not None:
        return columns_named(wanted, names)
    keys = list(map(column_key, names))
    present = set(keys)

    def is_part(key: str) -> bool:
        timed = _OF_AN_ITEM.fullmatch(key)
        return bool(_PARTS.fullmatch(key) or (timed and (timed[1] or timed[2]) in present))

    parts = [n for n, key in enumerate(keys) if is_part(key)]
    whole = [n for n, key in enumerate(keys) if _WHOLE.fullmatch(key)]
    return parts if len(parts) > 2 or not whole else whole[:1]


def read_seconds(export: SurveyFile, column: int, missing: Collection[str]) -> Floats:
    """NaN where a time is missing or not positive."""
    cells = export.table.iloc[:, column]
    digits = cells.str.normalize("NFKC").str.replace(" ", "")
    # A comma marks thousands if it can do so throughout the column, and otherwise decimals.
    if digits[digits.str.contains(",")].str.fullmatch(_GROUPED).all():
        digits = digits.str.replace(",", "")
    else:
        digits = digits.str.replace(r"\.(\d{3})\b", r"\1", regex=True).str.replace(",", ".")
    seconds = pd.to_numeric(digits, errors="coerce").astype(float)
    is_clock = digits.str.fullmatch(_CLOCK)
    seconds = seconds.mask(is_clock, pd.to_timedelta(digits.where(is_clock)).dt.total_seconds())
    for cell in cells[~np.isfinite(seconds)].unique():
        if not (is_no_answer(cell) or plain(cell) in (*missing, "none")):
            at = place(export.where, cells, cells == cell)
            raise InputError(f"{at}: {cell[:60]!r} under {cells.name} is not a time")
    return np.asarray(seconds.where(seconds > 0), dtype=np.float64)
