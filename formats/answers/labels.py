"""What a cell means as a label: a class, a set of ticked boxes, a ranking or a number."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ..options import ReadOptions
from ..tables import json_text, place
from ..tables.numbers import DIGITS, either_way, with_points
from .exports import parsed
from .names import option
from .values import DOUBTFUL, is_kept, missing_or_kept, plain, respelt

SEPARATOR = "|"
NOTHING = "(none)"
"""The label of an answer that ticks no box."""
IF_MISSING = " If it means no answer, say " + option("missing", "{!r}") + "."


def ticked(options: Sequence[object]) -> str:
    return SEPARATOR.join(sorted(_texts(options))) or NOTHING


def ranked(options: Sequence[object]) -> str:
    return " > ".join(_texts(options)) or NOTHING


def _texts(options: Sequence[object]) -> list[str]:
    return [plain(text) for text in map(json_text, options) if text]


def with_lists(
    path: Path, labels: pd.Series[str], separator: str, meaning: str | None
) -> pd.Series[str]:
    """Each list in one spelling. As sets, `dog|cat` and `["dog", "cat"]` are both `cat|dog`. As
    rankings they keep their order. `meaning` is `sets` or `rankings`, if that is known."""
    distinct = [text for text in labels.unique() if text]
    marks = SEPARATOR + separator + "".join(mark for mark in ";," if _separates(mark, distinct))
    lists = {}
    for text in distinct:
        value = parsed(text)
        parts = value if isinstance(value, list) else [value] if isinstance(value, dict) else None
        if parts is not None and (
            any(isinstance(one, list | dict) for one in parts) or len(set(parts)) < len(parts)
        ):
            raise InputError(
                f"{place(path, labels, labels == text)}: {text[:60]} is not one label. Spans, "
                "regions and a label for each token cannot be read. If another column has the "
                f"answers, name it with {option('answer')}."
            )
        if parts is None and (mark := next((m for m in marks if m in text.strip(m)), None)):
            parts = text.split(mark)
        if parts is not None:
            lists[text] = _texts(parts)
    if not lists:
        return labels
    sets = {ticked(parts) for parts in lists.values()}
    sizes = set(map(len, lists.values()))
    may_rank = len(lists) == len(distinct) and (len(sizes) == 1 or min(sizes) > 2)
    if meaning is None and may_rank and (labels != "").sum() > 2:
        if len(sets) == 1:  # A ranking has every option, whoever gives it.
            meaning = "rankings"
        elif len(sets) < len(set(map(tuple, lists.values()))):
            raise InputError(
                f"{path} has lists such as {distinct[0][:60]!r} in several orders. If the order "
                f"matters, say {option('lists', 'rankings')}, and otherwise --lists sets."
            )
    if meaning != "rankings":
        return respelt(labels, {text: ticked(parts) for text, parts in lists.items()})
    first: dict[str, str] = {}
    for text, parts in sorted(lists.items()):
        first.setdefault(ranked(parts), ranked(parts) if text.startswith("[") else text)
    return respelt(labels, {text: first[ranked(parts)] for text, parts in lists.items()})


def _separates(mark: str, labels: list[str]) -> bool:
    """Prose has commas and semicolons too, so they count only if the same words have two orders."""
    lists = [text for text in labels if mark in text and not re.fullmatch(r"-?\d*,\d+", text)]
    orders = {tuple(part.strip() for part in text.split(mark)) for text in lists}
    return len({ticked(order) for order in orders}) < len(orders)


def in_one_case(labels: pd.Series[str], users: pd.Series[str]) -> dict[str, str]:
    """`Yes` and `yes`, or `0.5` and `0.50`, get the commoner spelling, unless most of those who use
    either use both."""
    distinct = pd.Series(labels.unique(), dtype=str)
    folded = distinct.map(_folded)
    spellings: dict[str, str] = {}
    for key, alike in distinct[folded.duplicated(keep=False)].groupby(folded):
        rows = labels.isin(alike).to_numpy()
        use_both = labels[rows].groupby(users.to_numpy()[rows]).nunique() > 1
        if use_both.mean() <= 0.5 or key in ("true", "false"):
            commonest = labels[rows].value_counts().sort_index().idxmax()
            spellings |= {text: str(commonest) for text in alike if text != commonest}
    return spellings


def _folded(label: str) -> str:
    text = normalize("NFKC", label).casefold()
    is_number = re.fullmatch(r"-?(0|[1-9]\d{0,9})([.,]\d+)?(e[-+]\d+)?", text)
    return repr(float(text.replace(",", "."))) if is_number else text


def like_classes(labels: pd.Series[str], classes: pd.Index[str]) -> pd.Series[str]:
    """Known labels, spelt as the answers spell them."""
    folded = {_folded(name): name for name in classes}
    spellings = {}
    for text in (text for text in labels.unique() if text not in classes):
        value = parsed(text)
        parts = value if isinstance(value, list) else re.split(r"[|;,]", text)
        forms = (_folded(form) for form in (text, ranked(parts), ticked(parts)))
        unseen = ticked(parts) if isinstance(value, list) else text
        spellings[text] = next((folded[form] for form in forms if form in folded), unseen)
    return respelt(labels, spellings)


def refuse_doubtful(path: Path, labels: pd.Series[str], options: ReadOptions) -> None:
    distinct = list(labels.unique())
    for text in distinct:
        is_sign = text == "-" and "+" in distinct
        is_pythons = text == "None" and np.isnan(as_floats(distinct)).sum() == 1 < len(distinct)
        if (text.lower() in DOUBTFUL or is_pythons) and not is_sign and not is_kept(text, options):
            raise InputError(
                f"{place(path, labels, labels == text)}: {text!r} may be a class, or no answer. "
                + missing_or_kept(text)
            )


def as_floats(texts: Sequence[str] | pd.Index[str]) -> np.ndarray:
    """NaN for what is no number."""
    text = with_points(pd.Series(texts, dtype=str))[0].str.replace(",", ".")
    return text.where(text.str.fullmatch(DIGITS)).astype(float).to_numpy()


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
