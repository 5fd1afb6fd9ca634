"""What a cell means as a label: nothing, a set of ticked boxes, or a number."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ..tables import json_text, place
from ..tables.numbers import DIGITS, either_way, with_points
from .exports import parsed
from .names import option

_USUALLY_MISSING = {"na", "n/a", "#n/a", "nan", "null", "<na>", "-", ".", "?", "-99", "-999"}
SEPARATOR = "|"
IF_MISSING = " If it means no answer, say " + option("missing", "{!r}") + "."


def is_missing(labels: pd.Series[str], missing: Sequence[str]) -> pd.Series[bool]:
    return labels.isin([text.strip() for text in missing if text.strip()])


def in_order(labels: pd.Series[str], separators: str = SEPARATOR) -> pd.Series[str]:
    """Each set of ticked boxes in one spelling: `dog|cat` and `["dog", "cat"]` are `cat|dog`."""
    spellings = {}
    for text in labels.unique():
        if isinstance(options := parsed(text), list):
            if not any(isinstance(one, list | dict) for one in options):
                spellings[text] = ticked(options)
        elif mark := next((mark for mark in separators if mark in text.strip(mark)), None):
            spellings[text] = ticked(text.split(mark))
    return respelt(labels, spellings)


def respelt(labels: pd.Series[str], spellings: Mapping[str, str]) -> pd.Series[str]:
    changed = {old: new for old, new in spellings.items() if old != new}
    if not changed:
        return labels
    codes, distinct = pd.factorize(labels)
    texts = pd.Series([changed.get(text, text) for text in distinct], dtype=str, name=labels.name)
    return texts.take(codes).set_axis(labels.index)


def set_separators(labels: pd.Series[str]) -> str:
    """Forms also list ticked boxes with commas or semicolons, but so does any prose. Those count
    only if the same words come in two orders."""
    distinct, found = labels.unique(), SEPARATOR
    for mark in ";,":
        lists = [text for text in distinct if mark in text and not re.fullmatch(r"-?\d*,\d+", text)]
        orders = {tuple(part.strip() for part in text.split(mark)) for text in lists}
        if len({ticked(order) for order in orders}) < len(orders):
            found += mark
    return found


def ticked(options: Sequence[object]) -> str:
    return SEPARATOR.join(sorted(filter(None, map(json_text, options))))


def to_numbers(
    path: Path, labels: pd.Series[str], bounds: tuple[float, float], hint: str = ""
) -> pd.Series[float]:
    """Refuses the first label that is no number, or is out of bounds. `hint` ends the message, with
    the label in its braces."""
    codes, distinct = pd.factorize(labels)
    text, unclear = with_points(pd.Series(distinct, dtype=str))
    values = text.where(text.str.fullmatch(DIGITS) & ~unclear).astype(float).to_numpy()
    low, high = bounds
    if (bad := ~(np.isfinite(values) & (values >= low) & (values <= high))).any():
        first = int(bad.argmax())
        cell = distinct[first]
        if np.isfinite(values[first]):
            problem = (
                f"{cell} is outside the range from {low:g} to {high:g}. The file's values run from "
                f"{np.nanmin(values):g} to {np.nanmax(values):g}: widen the range if they are "
                f"meant.{hint.format(cell)}"
            )
        elif unclear[first]:
            problem = either_way(cell)
        else:
            problem = f"{cell[:80]!r} is not a number.{hint.format(cell[:80])}"
        raise InputError(f"{place(path, labels, codes == first)}: {problem}")
    return pd.Series(values[codes], labels.index, name=labels.name)


def about_spellings(path: Path, cells: pd.Series[str], what: str) -> list[str]:
    spellings = cells.drop_duplicates().astype(str).sort_values()
    folded = spellings.str.casefold().str.replace(r"\.0+$", "", regex=True)
    if not (again := folded.duplicated()).any():
        return []
    one, other = spellings[folded == folded[again].iloc[0]].iloc[:2]
    return [f"{path.name}: {one!r} and {other!r} count as different {what}."]


def about_labels(path: Path, labels: pd.Series[str]) -> list[str]:
    """Notes on labels that may not be meant as classes of their own."""
    spellings = labels.drop_duplicates().sort_values()
    folded, notes = spellings.str.casefold(), about_spellings(path, spellings, "labels")
    for text in spellings[folded.isin(_USUALLY_MISSING)]:
        if text != "-" or "+" not in spellings.to_numpy():
            notes.append(
                f"{path.name}: {text!r} counts as a label, {(labels == text).sum():,} times. "
                f"If it means no answer, say {missing_option(text)}."
            )
    return notes


def missing_option(text: str) -> str:
    word = text if re.fullmatch(r"[\w/.-]+", text) else repr(text)
    return option("missing", word)
