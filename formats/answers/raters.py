"""Whether the columns of a wide table are workers."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ..tables import column_key
from . import names
from .labels import as_floats

_SUMMARY = re.compile(
    r"(gold|truth|groundtruth|majority|consensus|adjudicated|aggregate).*"
    r"|(true|final|agreed|expected|correct|mean|median|average|avg|total)"
    r"(label|answer|vote|class|rating|score)?"
    r"|label|class|count|sum|n|n(votes|comments|agree|disagree|raters)|groupid|agree(ment)?"
    r"|d?mos|std(dev)?|stdev|sd|var(iance)?|ci\d*|batch|split|round|time(stamp)?|date|text"
)
_PERSON = re.compile(
    rf"([rwa]|ann|subject|expert|{'|'.join(map(column_key, names.flat(names.WORKERS)))})\d+"
)
_QUESTION = re.compile(  # Answers to different questions can agree as well as workers do.
    r"(q|question|item|task)\d+|(is|has|n)?(yes|no|(up|down)(votes)?|(dis)?likes|wins|losses"
    r"|toxic|obscene|spam)|.*(fluency|coherence|relevance|ness|quality|accuracy|overall)"
)
_FEW_LABELS = 10


def candidates(cells: pd.DataFrame) -> list[str]:
    """All columns but those that are evidently something else: by their name known labels and
    statistics, and by their content texts and remarks, which no other column repeats."""
    distinct = [column[column != ""].drop_duplicates() for _, column in cells.items()]
    uses = pd.concat(distinct)
    shared = uses[uses.duplicated()].unique()
    found = []
    for (title, column), own in zip(cells.items(), distinct, strict=True):
        name, key, given = str(title), column_key(str(title)), int((column != "").sum())
        is_prose = (
            given > _FEW_LABELS
            and len(own) > 0.9 * given
            and np.isnan(as_floats(list(own[:100]))).all()
        )
        is_other = is_prose or names.REMARKS.fullmatch(key) or names.best([name], names.ANY_TASKS)
        is_shared = is_other and column.isin(shared).sum() > 0.5 * given
        is_id = key.endswith("id") and names.best([name], names.ANY_TASKS)
        if name and not (_SUMMARY.fullmatch(key) or is_id or (is_other and not is_shared)):
            found.append(name)
    return list(dict.fromkeys(found))


def numbers_in(cells: pd.DataFrame) -> pd.DataFrame | None:
    """`None` unless every cell is a number or blank."""
    codes, distinct = pd.factorize(cells.to_numpy().ravel())
    numbers = as_floats(list(distinct))
    if np.isnan(numbers[distinct != ""]).any():
        return None
    return pd.DataFrame(numbers[codes].reshape(cells.shape), columns=cells.columns)


def check(path: Path, cells: pd.DataFrame, *, is_told: bool) -> bool:
    """Whether they are workers: the user or their names say so, or they agree beyond chance. A
    column that is unlike the rest is refused, never dropped."""
    numbers = numbers_in(cells)
    codes = pd.factorize(cells.apply(lambda column: column.str.lower()).to_numpy().ravel())[0]
    labels = pd.DataFrame(codes.reshape(cells.shape), columns=cells.columns).where(
        (cells != "").to_numpy()
    )
    is_person = [bool(_PERSON.fullmatch(column_key(name))) for name in cells.columns]
    odd = [] if numbers is None else _summaries(numbers)
    if not is_told and not all(is_person):
        if any(_QUESTION.fullmatch(column_key(name)) for name in cells.columns):
            return False
        odd += _unlike(labels, numbers) + (_majority(labels) if cells.shape[1] < 50 else [])
        if len(odd) > cells.shape[1] - 2:
            return False
        if sum(is_person) > 1:
            odd += [name for name, one in zip(cells.columns, is_person, strict=True) if not one]
    if odd:
        raise InputError(
            f"{path}: the column {odd[0]!r} is not like the workers' columns. Name those with "
            f"{'' if is_told else '--wide and '}{names.option('answer')}, once for each or with * "
            f"for any text. The columns are: {', '.join(cells.columns)[:600]}"
        )
    return is_told or all(is_person) or _agree(labels, numbers)


def _summaries(numbers: pd.DataFrame) -> list[str]:
    """A column that is the mean or the sum of those before it, though they often differ."""
    values = numbers.to_numpy()
    sums, given = np.nancumsum(values, axis=1), np.cumsum(~np.isnan(values), axis=1)
    differ = (np.fmax.accumulate(values, axis=1) > np.fmin.accumulate(values, axis=1)).sum(axis=0)
    is_summary = np.zeros(values.shape[1] - 1, dtype=bool)
    for summary in (sums, sums / np.maximum(given, 1)):
        is_summary |= (np.abs(values[:, 1:] - summary[:, :-1]) < 0.051).all(axis=0)
    return list(numbers.columns[1:][is_summary & (differ[:-1] > 3)])


def _majority(labels: pd.DataFrame) -> list[str]:
    """The last column, if it sides with the others' majority in every one of many disputes."""
    others, last = labels.iloc[:, :-1], labels.iloc[:, -1]
    support, given = others.eq(last, axis=0).sum(axis=1), others.notna().sum(axis=1)
    most = pd.concat([others.eq(one, axis=0).sum(axis=1) for _, one in others.items()], axis=1)
    disputes = (2 * support > given) & (support < given)
    is_vote = (support == most.max(axis=1)).all() and disputes.sum() >= _FEW_LABELS
    return [str(last.name)] if is_vote else []


def _unlike(labels: pd.DataFrame, numbers: pd.DataFrame | None) -> list[str]:
    """Columns whose values the others do not use. Two raters seldom give the very same number, so
    numbers need only lie in the same range."""
    if numbers is not None:
        low, high = numbers.min().median(), numbers.max().median()
        room = (high - low) / 2 + 1
        return list(numbers.columns[~numbers.median().between(low - room, high + room)])
    uses = pd.concat([column.dropna().drop_duplicates() for _, column in labels.items()])
    shared = uses[uses.duplicated()]
    odd = [str(name) for name, one in labels.items() if one.dropna().isin(shared).mean() < 0.5]
    # Two questions, each with a column for every worker, have two sets of labels.
    known = set(labels.iloc[:, 0].dropna())
    for _, column in [*labels.items()] * 2:
        known |= set(column.dropna()) if column.isin(known).any() else set()
    return odd + [str(n) for n, one in labels.items() if n not in odd and not one.isin(known).any()]


def _agree(labels: pd.DataFrame, numbers: pd.DataFrame | None) -> bool:
    """Whether a row's cells are more alike than any two cells, by Krippendorff's alpha. Different
    questions about one thing are not. A table of a few rows need only not disagree."""
    given = labels.stack().dropna()
    sizes = given.groupby(level=0).size()
    if not (pairs := float((sizes * (sizes - 1)).sum())):
        return False
    same = given.groupby([given.index.get_level_values(0), given.to_numpy()]).size()
    chance = (given.value_counts(normalize=True) ** 2).sum()
    alpha = 1.0 if chance == 1 else ((same * (same - 1)).sum() / pairs - chance) / (1 - chance)
    if numbers is not None and chance < 1:
        alpha = max(alpha, 1 - numbers.var(axis=1).mean() / np.nanvar(numbers.to_numpy(), ddof=1))
    return bool(alpha > (0.2 + pairs**-0.5 if len(sizes) >= _FEW_LABELS else -0.2))
