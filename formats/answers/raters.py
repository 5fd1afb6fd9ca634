"""Whether the columns of a wide table are workers."""

from __future__ import annotations

import re
import shlex
from pathlib import Path
from typing import NoReturn

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ..tables import column_key
from . import names, rater_names
from .labels import as_floats

_SUMMARY = re.compile(
    r"(gold|truth|groundtruth|majority|consensus|adjudicated|aggregate).*"
    r"|(true|final|agreed|expected|correct|mean|median|average|avg|total)"
    r"(label|answer|vote|class|rating|score)?"
    r"|label|class|count|sum|n|n(votes|comments|agree|disagree|raters)|groupid|agree(ment)?"
    r"|d?mos|std(dev)?|stdev|var(iance)?|ci\d+|batch|split|round"
)
_SPREAD = ("sd", "ci")  # Or a worker's initials.
_WHEN = ("time", "timestamp", "date")
_ANY_QUESTION = re.compile(
    r"y(es)?|no?|t(rue)?|f(alse)?|x|ja|nein|oui|non|s[ií]|good|bad|low|high|pass|fail|never|always"
    r"|pos(itive)?|neg(ative)?|.*agree"
)
_FEW_LABELS = 10


def candidates(path: Path, cells: pd.DataFrame, *, are_all: bool) -> list[str]:
    """The columns that may be workers. Texts, ids, times and remarks that no other column repeats
    are not. Nor are known labels and statistics, which only their names show. If the user said
    that the columns `are_all` workers, those are refused."""
    distinct = [column[column != ""].drop_duplicates() for _, column in cells.items()]
    uses = pd.concat(distinct)
    shared = uses[uses.duplicated()].unique()
    found, summaries = [], []
    for (title, column), own in zip(cells.items(), distinct, strict=True):
        name, key, given = str(title), column_key(str(title)), int((column != "").sum())
        is_prose = (
            given > _FEW_LABELS
            and len(own) > 0.9 * given
            and np.isnan(as_floats(list(own[:100]))).all()
        )
        is_task = bool(names.best([name], names.ANY_TASKS))
        is_other = is_prose or is_task or key in _WHEN or names.REMARKS.fullmatch(key)
        is_index = re.fullmatch(r"(unnamed\d+)?", key) and own.str.isdigit().sum() == len(column)
        if is_index or (is_other and column.isin(shared).sum() <= 0.5 * given):
            continue
        if (
            not name
            or _SUMMARY.fullmatch(key)
            or (is_task and key.endswith("id"))
            or (key in _SPREAD and own.str.contains(r"\d[.,]\d").any())
        ):
            summaries.append(name)
        else:
            found.append(name)
    if are_all and summaries:
        _refuse(path, summaries, found, is_told=True)
    return list(dict.fromkeys(found))


def _refuse(path: Path, odd: list[str], columns: list[str], *, is_told: bool) -> NoReturn:
    rest = " ".join(f"--answer {shlex.quote(name)}" for name in columns if name not in odd)
    raise InputError(
        f"{path}: the column {odd[0]!r} is not like the workers' columns. Name those with "
        f"{'' if is_told else '--wide and '}{names.option('answer')}, once for each or with * "
        f"for any text. Without {', '.join(map(repr, odd[:5]))}, that is: "
        f"{rest if len(rest) < 600 else rest[:600] + ' ...'}"
    )


def numbers_in(cells: pd.DataFrame) -> pd.DataFrame | None:
    """`None` unless every cell is a number or blank."""
    codes, distinct = pd.factorize(cells.to_numpy().ravel())
    numbers = as_floats(list(distinct))
    if np.isnan(numbers[distinct != ""]).any():
        return None
    return pd.DataFrame(numbers[codes].reshape(cells.shape), columns=cells.columns)


def check(path: Path, cells: pd.DataFrame, *, is_told: bool) -> bool:
    """Whether they are workers: the user or their names say so, or they agree as only workers
    would. A column that is unlike the rest is refused, never dropped."""
    numbers, titles = numbers_in(cells), list(cells.columns)
    codes, words = pd.factorize(cells.apply(lambda column: column.str.lower()).to_numpy().ravel())
    labels = pd.DataFrame(codes.reshape(cells.shape), columns=cells.columns).where(
        (cells != "").to_numpy()
    )
    unnumbered = [name for name in titles if not rater_names.is_numbered(name)]
    odd = [] if numbers is None else _summaries(numbers)
    if unnumbered and not is_told:
        if rater_names.are_questions(titles):
            return False
        odd += _unlike(labels, numbers) + (_majority(labels) if len(titles) < 50 else [])
        if len(odd) > len(titles) - 2:
            return False
        if len(titles) - len(unnumbered) > 1:
            odd += unnumbered
    if odd:
        _refuse(path, list(dict.fromkeys(odd)), titles, is_told=is_told)
    if is_told or not unnumbered or rater_names.are_people(titles):
        return True
    # Related questions agree as well as workers do, and any question can have numbers or yes and
    # no for its answers. But a table of questions is mostly full.
    words = words[words != ""]
    general = sum(bool(_ANY_QUESTION.fullmatch(word)) for word in words)
    suit_any = numbers is not None or general >= min(2, len(words))
    is_sparse = len(words) > 1 and labels.isna().to_numpy().mean() > 0.3
    are_slots = rater_names.are_slots(titles)
    if numbers is not None and len(words) > _FEW_LABELS and not (numbers % 1).any(axis=None):
        given = numbers.stack().dropna()
        if given.min() >= 0 and given.max() > 5 * given.median():  # Counts have a long tail.
            return False
    return (are_slots or is_sparse or not suit_any) and _agree(labels, numbers, are_slots)


def _summaries(numbers: pd.DataFrame) -> list[str]:
    """A column that is the mean of all, or the mean or the sum of those before it, though they
    often differ."""
    values = numbers.to_numpy()
    sums, given = np.nancumsum(values, axis=1), np.cumsum(~np.isnan(values), axis=1)
    means = sums / np.maximum(given, 1)
    differ = (np.fmax.accumulate(values, axis=1) > np.fmin.accumulate(values, axis=1)).sum(axis=0)
    is_summary = (np.abs(values - means[:, -1:]) < 0.051).all(axis=0) & (differ[-1] > 3)
    for summary in (sums, means):
        is_same = (np.abs(values[:, 1:] - summary[:, :-1]) < 0.051).all(axis=0)
        is_summary[1:] |= is_same & (differ[:-1] > 3)
    return [] if is_summary.all() else list(numbers.columns[is_summary])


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


def _agree(labels: pd.DataFrame, numbers: pd.DataFrame | None, is_likely: bool) -> bool:
    """Whether a row's cells are more alike than any two cells, by Krippendorff's alpha. A few
    rows show little, so where it `is_likely` anyway they need only not disagree."""
    given = labels.stack().dropna()
    sizes = given.groupby(level=0).size()
    if not (pairs := float((sizes * (sizes - 1)).sum())):
        return False
    same = given.groupby([given.index.get_level_values(0), given.to_numpy()]).size()
    chance = (given.value_counts(normalize=True) ** 2).sum()
    alpha = 1.0 if chance == 1 else ((same * (same - 1)).sum() / pairs - chance) / (1 - chance)
    if numbers is not None and chance < 1:
        alpha = max(alpha, 1 - numbers.var(axis=1).mean() / np.nanvar(numbers.to_numpy(), ddof=1))
    return bool(alpha > (0.2 + pairs**-0.5 if len(sizes) >= _FEW_LABELS else -0.2 * is_likely))
