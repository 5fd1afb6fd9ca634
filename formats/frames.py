"""From a frame with the standard columns, and any hashable ids and labels, to a `Job`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..core import limits
from ..core.arrays import UNKNOWN, Bools, Floats, Ints, compact
from ..core.errors import InputError
from ..core.job import RATINGS, Job, JobType, Sides
from ..core.pair import LEFT, OUTCOMES, RIGHT, TIE
from .tables import column_key

Labels: TypeAlias = "pd.Series[Any] | Mapping[Any, Any]"
"""A label for each of some tasks."""

PROBABILITIES = 100_000_000
_SPELLINGS = {
    LEFT: ("left", "modela", "model1", "a"),
    RIGHT: ("right", "modelb", "model2", "b"),
    TIE: (
        "tie",
        "draw",
        "tiebothbad",
        "bothbad",
        "tiebothgood",
        "bothgood",
        "tieinconsistent",
        "equal",
    ),
}


def job_of(
    answers: pd.DataFrame,
    type: JobType = "classes",
    gold: Labels | None = None,
    source: str | None = None,
) -> Job:
    """Answers are `task`, `worker` and `label`, and rows with no label are left out. Votes are
    `left`, `right` and `winner`, and perhaps `worker` and `task`. Both may have `time` and
    `seconds`. With a `source`, the index holds the rows' lines there."""
    needed = ("left", "right", "winner") if type == "pair" else ("task", "worker", "label")
    if missing := [name for name in needed if name not in answers.columns]:
        raise InputError(
            f"the answers have no column '{missing[0]}'. They need {needed[0]}, {needed[1]} and "
            f"{needed[2]}, and have {', '.join(map(str, answers.columns))}."
        )
    if type != "pair" and answers["label"].hasnans:
        answers = answers[answers["label"].notna()]
    if answers.empty:
        raise InputError(f"there are no {'votes' if type == 'pair' else 'answers'} to infer from")
    lines = answers.index if source else answers.index.to_flat_index().rename("row")

    def where(row: int) -> str:
        return f"{f'{source}, ' * bool(source)}{lines.name or 'line'} {lines[row]}"

    job = _votes(answers, where) if type == "pair" else _answers(answers, type, where)
    times: dict[str, Any] = {
        name: as_numbers(answers[name], f"{name} in row")
        for name in ("time", "seconds")
        if name in answers and answers[name].dtype.kind in "iuf" and answers[name].notna().any()
    }
    job = replace(job, source=source or job.source, lines=lines, **times)
    return job if gold is None else with_gold(job, gold)


def with_gold(job: Job, gold: Labels) -> Job:
    """The job with these known labels. A label that nobody gave becomes one more class."""
    given = pd.Series(gold).dropna()
    rows = job.tasks.get_indexer(given.index)
    if len(given) and rows.max() < 0:
        raise InputError(
            f"no gold task was answered: {given.index[0]!r} is not like {job.tasks[0]!r}"
        )
    given, rows, classes = given[rows >= 0], rows[rows >= 0], job.classes
    known = np.full(len(job.tasks), np.nan if job.type in RATINGS else UNKNOWN)
    if job.type in RATINGS:
        known[rows] = as_numbers(given, "gold label of task")
    elif job.type == "pair":
        known[rows] = _winners(job, rows, given)
    else:
        labels = pd.Index(given)
        if len(unseen := labels[classes.get_indexer(labels) < 0].unique()):
            if len(unseen) == labels.nunique() and len(classes) > 1:
                raise InputError(
                    f"no answer has a gold label: {unseen[0]!r} is not like {classes[0]!r}"
                )
            classes = classes.append(unseen).rename(classes.name)
        known[rows] = classes.get_indexer(labels)
    return replace(job, gold=known, classes=classes)


def as_numbers(column: pd.Series[Any], what: str) -> Floats:
    """A missing value is NaN."""
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    if (bad := np.flatnonzero(~np.isfinite(numbers) & column.notna().to_numpy())).size:
        label = str(column.iloc[bad[0]])
        raise InputError(f"the {what} {column.index[bad[0]]} is {label!r}, which is not a number")
    return numbers


def _answers(answers: pd.DataFrame, type: JobType, where: Callable[[int], str]) -> Job:
    (task, tasks), (worker, workers) = _codes(answers["task"]), _codes(answers["worker"])
    for name, codes in (("task", task), ("worker", worker)):
        if codes.min() < 0:
            raise InputError(f"the answer in {where(int(codes.argmin()))} has no {name}")
    if type in RATINGS:
        values, no_gold = as_numbers(answers["label"], "answer in row"), np.full(len(tasks), np.nan)
        return Job(type, task, worker, values, tasks, workers, pd.Index([]), no_gold)
    label, classes = _codes(answers["label"])
    if len(classes) > limits.CLASSES:
        raise InputError(
            f"the answers hold {len(classes):,} different labels, past the limit of "
            f"{limits.CLASSES:,}. Is the label column free text? If it holds ratings, give "
            "--type number (in a scenario, the answer_type)."
        )
    if len(tasks) * len(classes) > PROBABILITIES:
        raise InputError(
            f"{len(tasks):,} tasks and {len(classes):,} classes are past the limit of "
            f"{PROBABILITIES:,} probabilities. Split the job."
        )
    return Job(type, task, worker, label, tasks, workers, classes, np.full(len(tasks), UNKNOWN))


def _votes(votes: pd.DataFrame, where: Callable[[int], str]) -> Job:
    def refuse(bad: Bools, problem: Callable[[pd.Series[Any]], str]) -> None:
        if bad.any():
            row, more = int(bad.argmax()), int(bad.sum()) - 1
            others = f" ({more:,} more like it)" if more else ""
            raise InputError(f"{where(row)}: {problem(votes.iloc[row].astype(object))}{others}")

    if "worker" not in votes:  # Each vote is then a different voter's.
        votes = votes.assign(worker=np.arange(len(votes)))
    places, contestants = _names(pd.concat([votes["left"], votes["right"]], ignore_index=True))
    (left, right), (voter, voters) = np.split(places, 2), _names(votes["worker"])
    refuse((left < 0) | (right < 0), lambda _: "a contestant is blank")
    refuse(voter < 0, lambda _: "the voter is blank")
    refuse(left == right, lambda row: f"'{row['left']}' is set against itself")
    outcome = _outcomes(votes["winner"], left, right, contestants)
    refuse(
        outcome < 0,
        lambda row: (
            f"the winner '{row['winner']}' is unknown. Write left, right or tie; model_a or "
            f"model_b; or the name, here '{row['left']}' or '{row['right']}'"
        ),
    )
    sides = Sides(left, right, contestants, np.asarray(votes["task"]) if "task" in votes else None)
    task, tasks = _battles(sides)
    workers, no_gold = voters.rename("worker"), np.full(len(tasks), UNKNOWN)
    return Job("pair", task, voter, outcome, tasks, workers, pd.Index(OUTCOMES), no_gold, sides)


def _battles(sides: Sides) -> tuple[Ints, pd.Index[Any]]:
    """A battle goes by the file's own name for its task, if each of those is one pair."""
    names, count = sides.contestants.astype(str), len(sides.contestants)
    first, second = np.minimum(sides.left, sides.right), np.maximum(sides.left, sides.right)
    pairs, battle = compact(first * count + second)
    titles: Any = names.take(pairs // count) + " vs " + names.take(pairs % count)
    if sides.prompts is not None:
        prompt, prompts = pd.factorize(pd.Series(sides.prompts), use_na_sentinel=False)
        both, battle = compact(prompt * len(pairs) + battle)
        prompts = prompts.take(both // len(pairs))
        titles = (
            prompts
            if prompts.is_unique
            else prompts.map(str) + ": " + titles.take(both % len(pairs))
        )
    places, tasks = _codes(pd.Series(titles, name="task"))
    return places[battle], tasks


def _winners(job: Job, tasks: Ints, given: pd.Series[Any]) -> list[int]:
    """From a contestant's name, `tie`, or the side that it had in the task's first row."""
    assert job.sides is not None
    names, winners = job.sides.contestants.astype(str), []
    rows = np.unique(job.task, return_index=True)[1][tasks]
    for (task, winner), row in zip(given.astype(str).items(), rows, strict=True):
        left, right = job.sides.left[row], job.sides.right[row]
        first, second = names[min(left, right)], names[max(left, right)]
        meanings = {"left": int(left > right), "right": int(left < right)}
        meanings |= {"tie": TIE, first: LEFT, second: RIGHT}
        if winner not in meanings:
            raise InputError(
                f"the gold winner of {task!r} is {winner!r}. Write left, right, tie, "
                f"{first!r} or {second!r}."
            )
        winners.append(meanings[winner])
    return winners


def _outcomes(winner: pd.Series[Any], left: Ints, right: Ints, contestants: pd.Index[Any]) -> Ints:
    codes, texts = _names(winner)
    # Among contestants named A, B and C, the winner `A` is that contestant and never a side.
    taken = {column_key(str(name)) for name in contestants} - set(OUTCOMES)
    meanings = {key: side for side, keys in _SPELLINGS.items() for key in keys if key not in taken}
    spelt = np.array([*(meanings.get(column_key(str(t)), UNKNOWN) for t in texts), UNKNOWN])[codes]
    named = np.append(contestants.get_indexer(texts), UNKNOWN)[codes]
    return np.select([spelt >= 0, named == left, named == right], [spelt, LEFT, RIGHT], UNKNOWN)


def _names(column: pd.Series[Any]) -> tuple[Ints, pd.Index[Any]]:
    """Codes in order of the values as text. A blank is -1."""
    codes, found = pd.factorize(column)
    names = pd.Index(found.tolist(), tupleize_cols=False)
    order = np.argsort(names.astype(str).to_numpy())
    ranks = _ranks(order)
    ranks[:-1][names == ""] = UNKNOWN
    return ranks[codes], names.take(order)


def _codes(column: pd.Series[Any]) -> tuple[Ints, pd.Index[Any]]:
    """Codes in order of value, never of row. A missing value is -1."""
    if column.dtype == np.int64 and len(column):
        numbers, places = compact(np.asarray(column, np.int64))
        return places, pd.Index(numbers, name=column.name)
    if isinstance(column.dtype, pd.CategoricalDtype) and _is_sorted_text(column):
        used, places = compact(np.asarray(column.cat.codes, np.int64))
        return places, column.cat.categories.take(used).rename(column.name)
    codes, values = pd.factorize(column)
    if isinstance(values, pd.CategoricalIndex):
        values = values.astype(values.categories.dtype)
    try:
        # Arrow sorts text several times as fast as Python does.
        is_objects = values.dtype == object and values.inferred_type == "string"
        order = (values.astype("string[pyarrow]") if is_objects else values).argsort()
    except (TypeError, UnicodeError):
        order = np.argsort([repr(value) for value in values])
    return _ranks(order)[codes], values.take(order).rename(column.name)


def _ranks(order: Any) -> Ints:
    ranks = np.full(len(order) + 1, UNKNOWN)  # The last entry keeps a missing value's code at -1.
    ranks[order] = np.arange(len(order))
    return ranks


def _is_sorted_text(column: pd.Series[Any]) -> bool:
    names = column.cat.categories
    in_order = names.inferred_type == "string" and (names[:-1] < names[1:]).all()
    return bool(in_order and not column.cat.ordered and not column.hasnans)
