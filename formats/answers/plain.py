"""Tables with a row an answer."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ...core.errors import InputError, suggest
from ..options import ReadOptions
from ..tables import column_key
from . import names
from .exports import Export, column, pick, varying
from .rows import joined

_EDGE = re.compile(r"(span|char)?(start|begin|end)(offset|char|index|idx)?|[xy](min|max)")


def matches(header: Sequence[str], options: ReadOptions) -> bool:
    def has(asked: str | None, usual: names.Names) -> bool:
        return bool(titles_in(header, asked) if asked else names.best(header, usual))

    tasks = names.ANY_TASKS
    return has(options.task, tasks) and has(options.worker, names.WORKERS)


def titles_in(header: Sequence[str], asked: str) -> list[str]:
    """The column of this name, or each of those in `A+B`. None, if any is absent."""
    for parts in ([asked], asked.split("+")):
        if all(found := [names.best(header, [[part]]) for part in parts]):
            return [
                part if part in header else one[0] for part, one in zip(parts, found, strict=True)
            ]
    return []


def read(path: Path, table: pd.DataFrame, options: ReadOptions) -> Export:
    header = list(table.columns)
    given = [
        one for name in (options.task, options.worker) if name for one in titles_in(header, name)
    ]
    asked = set(map(column_key, (*given, *options.answer)))
    free = [name for name in header if column_key(name) not in asked]
    rows = times_in(table, free)
    worker = options.worker or only(path, "worker", names.best(free, names.WORKERS), table)
    rows["worker"] = named(path, table, worker).array
    notes = []
    if not (task := options.task):
        if evident := names.best(free, names.TASKS):
            task = only(path, "task", evident, table)
        else:
            task = _likely_task(path, table, free, rows["worker"])
            notes.append(f"took the column {task!r} for the task.")
    rows["task"] = named(path, table, task).array
    others = table.loc[
        :, ~table.columns.isin([*titles_in(header, task), *titles_in(header, worker)])
    ]
    likely = [] if options.answer else _likely_labels(others, rows["task"])
    if likely and not names.best(likely, names.LABELS):
        notes.append(f"took the column {likely[0]!r} for the label.")
    if not options.answer:
        _refuse_spans(path, others, rows["task"])
    titles = {"task": task, "worker": worker}
    others = others.loc[:, ~others.columns.isin(names.best(header, [names.flat(names.WORKERS)]))]
    return Export(rows, table, likely, others=others, titles=titles, notes=notes)


def _refuse_spans(path: Path, others: pd.DataFrame, tasks: pd.Series[str]) -> None:
    """Places that differ between workers are part of the answer."""
    ends = [name for name in others.columns if _EDGE.fullmatch(column_key(name))]
    ends = [name for name in set(ends) if others[[name]].stack().str.fullmatch(r"[\d.]{0,7}").all()]
    if len(ends) > 1 and varying(others[ends], tasks):
        raise InputError(
            f"{path} holds spans or regions, in {' and '.join(sorted(ends))}, which cannot be "
            "read. If each label is about the whole task, name its column with "
            f"{names.option('answer')}."
        )


def times_in(table: pd.DataFrame, free: Sequence[str]) -> pd.DataFrame:
    """Any `time` or else `stamp`, and any `seconds`, among these columns."""
    when = ("time", names.TIMES) if names.best(free, names.TIMES) else ("stamp", names.STAMPS)
    wanted = dict([when, ("seconds", (("seconds",), ("work_seconds",)))])
    return pick(
        table,
        **{what: one for what, usual in wanted.items() for one in names.best(free, usual)[:1]},
    )


def named(path: Path, table: pd.DataFrame, title: str) -> pd.Series[str]:
    if len(parts := titles_in(list(table.columns), title)) > 1:
        return joined([named(path, table, part) for part in parts])
    if (cells := column(table, title)) is None:
        raise InputError(f"{path} has no column {title!r}. {suggest(title, table.columns)}")
    if list(table.columns).count(str(cells.name)) > 1:
        raise InputError(f"{path} has two columns named {cells.name!r}. Rename one.")
    return cells


def only(path: Path, what: str, found: Sequence[str], table: pd.DataFrame) -> str:
    if len(found) == 1:
        return found[0]
    problem = f"no column is evidently the {what}"
    if found:
        problem = f"the columns {' and '.join(map(repr, found))} could each be the {what}"
    raise InputError(
        f"{path}: {problem}. Name it with {names.option(what)}. "
        f"The columns are: {', '.join(table.columns)[:600]}"
    )


def _likely_task(path: Path, table: pd.DataFrame, free: list[str], workers: pd.Series[str]) -> str:
    """An `id` may number the rows, and a `doc_id` may stand for many tasks. A task has several
    answers, and few workers answer it twice."""

    def fits(title: str) -> bool:
        pairs = pd.DataFrame({"task": named(path, table, title).array, "worker": workers.array})
        return bool(
            pairs["task"].duplicated().any() and (pairs.duplicated().mean() <= 0.1 or is_sole)
        )

    candidates = names.best(free, [names.flat(names.LIKELY_TASKS)])
    is_sole = len(candidates) == 1
    fitting = [name for name in candidates if fits(name)]
    # Of an id and the text that it stands for, either will do.
    counts = {table[name].nunique() for name in fitting}
    if len(counts) == 1 and counts == {len(table[fitting].drop_duplicates())}:
        return names.best(fitting, names.LIKELY_TASKS)[0]
    return only(path, "task", fitting, table)


def _likely_labels(fields: pd.DataFrame, tasks: pd.Series[str]) -> list[str]:
    """A `label` on which all of a task's workers agree, while they differ in an `answer`, is the
    requester's own. A `category` must be among the columns in which they differ."""
    header, groups = list(fields.columns), (*names.LABELS, names.LIKELY_LABELS)
    found = names.best(header, groups)
    is_evident = bool(names.best(found, names.LABELS))
    rivals = names.best(header, [names.flat(groups)]) if is_evident else header
    if found and len(rivals) > 1:
        differing = varying(fields.loc[:, fields.columns.isin(rivals)], tasks)
        if differing and not set(found) <= set(differing):
            # Workers who all agree may still differ in a `score` of their confidence.
            usual = (*names.LABELS, ("annotation", "response")) if is_evident else groups
            found = names.best(differing, usual) or found * is_evident
    return found if len(found) == 1 or is_evident else []
