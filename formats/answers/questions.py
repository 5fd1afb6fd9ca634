"""Which of a file's columns hold the answers."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import pandas as pd

from ...core.arrays import Bools
from ...core.errors import InputError, suggest
from .exports import Export
from .names import REMARKS, option

_FEW_LABELS = 10


def choose_columns(path: Path, export: Export, kept: Bools, wanted: Sequence[str]) -> list[str]:
    """The columns that `wanted` names, or else the only ones that can be the answers.
    `kept` marks the rows that count."""
    columns = list(export.fields.columns)
    chosen = matching(path, columns, wanted, export.prefix) or _evident(path, export, kept)
    _refuse_twins(path, export, chosen)
    return chosen


def short_name(export: Export, column: str) -> str:
    """Without the platform's prefix."""
    return column[len(export.prefix) :]


def matching(path: Path, columns: list[str], wanted: Sequence[str], prefix: str = "") -> list[str]:
    """The columns that these names or patterns stand for, with or without the prefix."""
    chosen = []
    spellings = [(column, column[len(prefix) :]) for column in columns]
    for pattern in wanted:
        exact = [full for full, short in spellings if pattern in (full, short)]
        matches = exact or [
            names[0]
            for names in spellings
            if any(fnmatchcase(name.lower(), pattern.lower()) for name in names)
        ]
        if not matches:
            raise InputError(
                f"{path} has no answer column {pattern!r}. {suggest(pattern, columns)}"
            )
        chosen += matches
    return list(dict.fromkeys(chosen))


def _evident(path: Path, export: Export, kept: Bools) -> list[str]:
    _refuse_twins(path, export, export.likely)
    if len(export.likely) == 1:
        return export.likely
    if not export.likely:
        raise _ambiguous(f"{path} has no column named label or answer", export.fields.loc[kept])
    fields, tasks = export.fields.loc[kept, export.likely], export.rows["task"][kept]
    filled = [name for name in export.likely if (fields[name] != "").any()]
    if not filled:
        raise InputError(f"{path} holds no answers")
    asked = [name for name in filled if not REMARKS.fullmatch(short_name(export, name).lower())]
    questions = _questions(fields[asked or filled], by_labels=export.many_tasks)
    questions = [names for names in questions if are_labels(fields[names], tasks)] or questions
    if len(questions) > 1:
        candidates = [name for name in filled if any(name in names for names in questions)]
        raise _ambiguous(f"{path} has answers to more than one question", fields[candidates])
    return questions[0]


def _questions(fields: pd.DataFrame, *, by_labels: bool) -> list[list[str]]:
    """Groups of columns that ask the same of different things: they are numbered, as in `word_1`
    and `word_2`, or their labels are much the same."""
    labels = {name: set(fields[name].unique()) - {""} for name in fields.columns}

    def alike(one: str, other: str) -> bool:
        few, many = sorted((labels[one], labels[other]), key=len)
        numbered = re.sub(r"\d+", "", one) == re.sub(r"\d+", "", other)
        within = few <= many and len(many) <= _FEW_LABELS
        if numbered and few & many:
            return True
        return by_labels and (within or 2 * len(few & many) >= len(few | many))

    groups: list[set[str]] = []
    for name in labels:
        near = [group for group in groups if any(alike(name, other) for other in group)]
        groups = [group for group in groups if group not in near] + [{name}.union(*near)]
    return [[name for name in labels if name in group] for group in groups]


def are_labels(fields: pd.DataFrame, tasks: pd.Series[str]) -> bool:
    """Labels come up again on other tasks. Free text and ids do not, and constants say nothing."""
    given = pd.concat(
        pd.DataFrame({"task": tasks.array, "value": column.array})
        .query("value != ''")
        .drop_duplicates()["value"]
        for _, column in fields.items()
    )
    return bool(given.nunique() > 1 and given.duplicated(keep=False).mean() >= 0.5)


def _refuse_twins(path: Path, export: Export, names: list[str]) -> None:
    titles = export.fields.columns
    if twins := [name for name in titles[titles.duplicated()] if name in names]:
        raise InputError(f"{path} has two columns named {twins[0]!r}. Rename one.")


def _ambiguous(problem: str, fields: pd.DataFrame) -> InputError:
    lines = []
    for name, column in list(fields.items())[:40]:
        common = column[column != ""].value_counts().index
        examples = ", ".join(repr(value[:30]) for value in common[:4])
        lines.append(f"\n  {name}: {examples}{', ...' * (len(common) > 4)}")
    return InputError(
        f"{problem}. Name the answers' column with {option('answer')}; "
        f"several, or a pattern with *, make a task of each.{''.join(lines)}"
    )
