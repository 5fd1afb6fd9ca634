"""Numbers as spreadsheets write them: with a decimal comma, and with a row of sums below."""

from __future__ import annotations

from pathlib import Path

import pandas as pd

from ...core.errors import InputError
from .names import column_key

DIGITS = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_DECIMAL_COMMA = r"[-+]?\d*,\d+"
_MAYBE_THOUSANDS = r"[-+]?[1-9]\d{0,2}[,.]\d{3}"
_SUMS = ("total", "totals", "sum", "mean", "average")


def with_points(cells: pd.Series[str]) -> tuple[pd.Series[str], pd.Series[bool]]:
    """The cells with decimal points, and which of them may have a thousands mark instead.

    `1,250` is clear only among other decimal commas, and `1.250` is unclear only there.
    """
    text = cells.str.replace("\u2212", "-")
    commas, either = text.str.fullmatch(_DECIMAL_COMMA), text.str.fullmatch(_MAYBE_THOUSANDS)
    points = text.str.contains(".", regex=False) & text.str.fullmatch(DIGITS)
    has_commas, has_points = (commas & ~either).any(), (points & ~either).any()
    unclear = either & (points if has_commas and not has_points else commas)
    return text.where(~commas | unclear, text.str.replace(",", ".")), unclear


def either_way(cell: str) -> str:
    """What to say of an unclear number."""
    mark, other = (",", ".") if "," in cell else (".", ",")
    whole, decimal = cell.replace(mark, ""), cell.replace(mark, other)
    return f"{cell!r} may be {whole} or {decimal}. Write it as one of those."


def refuse_sums(where: Path | str, names: pd.Series[str], what: str) -> None:
    """`names` are the rows' own, by line."""
    if len(names) and column_key(str(names.iloc[-1])) in _SUMS:
        raise InputError(
            f"{where}, line {names.index[-1]}: this row is no {what}, but the sums of a "
            f"spreadsheet. Remove it, or if it is a {what}, move it up."
        )
