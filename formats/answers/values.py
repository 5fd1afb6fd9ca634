"""Cells as values: which are the same, and which stand for no answer."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from ...core.errors import InputError
from ..options import ReadOptions
from ..spreadsheet import from_text
from ..tables import place
from .names import option

# Spreadsheets translate their errors, such as #REF!.
_ERROR = "#(N/[ADB]|NV|DIV/0!|[¡¿]?[A-Z\u0410-\u042f]{3,9}[!?])|Err:5[0-9]{2}"
NO_ANSWER = re.compile(rf"{_ERROR}|nan|NaN|<NA>|\\N")
"""What only a program writes, where it has no value."""
DOUBTFUL = frozenset(("na", "n/a", "n.a.", "null", "-", "--", ".", "?", "-99", "-999"))
"""In lower case, what people write for no answer, and also for a class such as North America."""

_WHOLE = re.compile(r"(-?(?:0|[1-9]\d*))\.0+")
_ROUNDED = r"\d([.,]\d+[eE]\+?|[eE]\+)\d\d"


def plain(text: str) -> str:
    """`1.0` is `1`, and the apostrophe that guards a formula is gone. `007` and `1.10` stay."""
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole else from_text(text)


def plain_cells(cells: pd.Series[str]) -> pd.Series[str]:
    return _plain(cells, pd.Series(cells.unique(), dtype=str))


def ids(path: Path, cells: pd.Series[str], what: str) -> pd.Series[str]:
    """Plain cells. An id that is blank, or that a spreadsheet has damaged, is refused."""
    distinct = pd.Series(cells.unique(), dtype=str)
    for bad, problem in (
        (distinct == "", f"the {what} is blank"),
        (distinct.str.fullmatch(_ERROR), f"the {what} is {{}}, a spreadsheet's error"),
        (
            distinct.str.fullmatch(_ROUNDED),
            f"the {what} {{}} is a long id that has been rounded, so different ones may look "
            "alike. Export the file again with that column as text, or name another column with "
            f"{option('task' if what == 'task' else 'worker')}.",
        ),
    ):
        if bad.any():
            first = distinct[bad].iloc[0]
            raise InputError(f"{place(path, cells, cells == first)}: {problem.format(first)}")
    return _plain(cells, distinct)


def _plain(cells: pd.Series[str], distinct: pd.Series[str]) -> pd.Series[str]:
    changing = distinct[distinct.str.contains(r"^'|\.0+$")]
    return respelt(cells, {text: plain(text) for text in changing})


def respelt(cells: pd.Series[str], spellings: Mapping[str, str]) -> pd.Series[str]:
    changed = {old: new for old, new in spellings.items() if old != new}
    if not changed:
        return cells
    codes, distinct = pd.factorize(cells)
    texts = pd.Series([changed.get(text, text) for text in distinct], dtype=str, name=cells.name)
    return texts.take(codes).set_axis(cells.index)


def absent(labels: Iterable[str], options: ReadOptions, *, doubtful: bool) -> dict[str, list[str]]:
    """For each text that means no answer, those of these distinct labels that spell it. Every
    `--missing` has an entry. With `doubtful`, `NA` and the like are no answer either."""
    named = {_value(text): text for text in options.missing if text.strip()}
    found: dict[str, list[str]] = {text: [] for text in named.values()}
    for label in labels:
        if (text := named.get(_value(label)) if named else None) is not None:
            found[text].append(label)
        elif NO_ANSWER.fullmatch(label) or (doubtful and label.lower() in DOUBTFUL):
            found |= {} if is_kept(label, options) else {label: [label]}
    return found


def is_kept(label: str, options: ReadOptions) -> bool:
    return _value(label) in map(_value, options.keep)


def missing_or_kept(text: str) -> str:
    """The end of a refusal."""
    word = text if re.fullmatch(r"[\w/.-]+", text) else repr(text)
    return (
        f"If it means no answer, say {option('missing', word)}. "
        f"If it is an answer, say {option('keep', word)}."
    )


def _value(text: str) -> str | float:
    text = text.strip().replace("\u2212", "-")
    is_number = re.fullmatch(r"-?(0|[1-9]\d{0,14})([.,]\d+)?", text)
    return float(text.replace(",", ".")) if is_number else from_text(text)
