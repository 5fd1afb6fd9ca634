"""A replay's files, read into arrays."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...core import limits
from ...core.answer_types import AnswerType, Classes, Numeric
from ...core.arrays import Ints, Values, compact
from ...core.errors import InputError, keys_under, suggest
from ...core.items import ItemTable
from ...core.job import Job
from ...core.model import Model
from ...core.units import format_duration
from ...formats.answers.labels import to_numbers
from ...formats.features import Inputs, read_features, read_test_set
from ...formats.options import ReadOptions
from ...formats.reading import read
from ...formats.tables import place
from ...inference.word_vectors import load_word_vectors
from ..base.held_out import HeldOut
from ..base.inputs import read_once
from .settings import Replay


@dataclass(frozen=True)
class Recorded:
    answers: pd.DataFrame
    """`task` and `worker` as places in the two indexes, `label` as an answer, and any times."""
    tasks: pd.Index[str]
    workers: pd.Index[str]
    answer_type: AnswerType
    truth: Values
    """For each task, as a label: on a scale it can lie between two points."""
    item_table: ItemTable
    held_out: HeldOut | None


def read_replay(model: Model, replay: Replay, kind: AnswerType) -> Recorded:
    bounds = (kind.low, kind.high) if isinstance(kind, Numeric) else None
    options = replay.reading("classes" if bounds is None else "number", bounds)
    job, answered, recorded = read_once(
        partial(_read, replay, options, kind),
        replay.files(),
        repr((options, replay.times, kind, kind.names)),
    )
    model.notes += job.notes
    if job.time is not None and (late := int((job.time >= model.duration).sum())):
        model.notes.append(
            f"{late:,} recorded answers come after the run's end. "
            f"The last is at {format_duration(round(job.time.max()))}."
        )
    if job.truth is None:
        model.notes.append("The replay has no truth file, so no component can be scored.")
    item_table, held_out = _features(model, replay, recorded.answer_type, recorded.tasks, answered)
    recorded = replace(recorded, item_table=item_table, held_out=held_out)
    return _thinned(model, recorded, replay.thin) if replay.thin else recorded


def _read(
    replay: Replay, options: ReadOptions, kind: AnswerType
) -> tuple[Job, pd.Series[str], Recorded]:
    """All that is the same for every seed. The series has the task on each line of the file."""
    answers_path, truth_path = replay.files()
    job = read(answers_path, options, truth=truth_path, times=replay.times)
    assert job.lines is not None
    answers = job.frame().set_axis(job.lines)
    tasks, workers = _in_order(answers["task"]), _in_order(answers["worker"])
    no_truth = pd.Series(dtype=float if isinstance(kind, Numeric) else str)
    truth = (no_truth if job.truth is None else job.truth).reindex(tasks)
    if type(kind) is Classes:
        classes = _in_order([*answers["label"].unique(), *truth.dropna().unique()])
        if len(classes) > limits.CLASSES:
            raise InputError(
                f"{len(classes):,} different labels are past the limit of {limits.CLASSES:,}. "
                "If they are numbers, set the answer_type."
            )
        kind = Classes.of(list(classes))
    labels = _labels(kind, answers["label"])
    if kind.names and (between := labels % 1 > 0).any():
        raise InputError(
            f"{place(answers_path, answers, between)}: {answers['label'][between].iloc[0]:g} "
            "is between two points of the scale. For such answers use kind: number."
        )
    coded = answers.assign(
        task=_codes(answers["task"], tasks),
        worker=_codes(answers["worker"], workers),
        label=labels.astype(kind.dtype),
    )
    recorded = Recorded(coded, tasks, workers, kind, _labels(kind, truth), ItemTable(), None)
    return job, answers["task"], recorded


def _labels(kind: AnswerType, column: pd.Series[Any]) -> Values:
    if isinstance(kind, Numeric):
        return kind.labels_of(column.to_numpy(np.float64))
    codes = {label: kind.code(label) for label in column.dropna().unique()}
    return kind.as_labels(column.map(codes).to_numpy(np.float64), "the replay")


def _thinned(model: Model, recorded: Recorded, most: int) -> Recorded:
    """With one seed, the answers that a lower `most` keeps are among those of a higher one."""
    task, worker = (recorded.answers[name].to_numpy() for name in ("task", "worker"))
    lots = model.stream.at(task * len(recorded.workers) + worker, "thin")
    kept = (pd.Series(lots).groupby(task).rank(method="first") <= most).to_numpy()
    if kept.all():
        model.notes.append(f"thin changes nothing: no task has more than {most} recorded answers.")
    left, worker = compact(worker[kept])
    answers = recorded.answers[kept].assign(worker=worker)
    return replace(recorded, answers=answers, workers=recorded.workers[left])


def _features(
    model: Model,
    replay: Replay,
    kind: AnswerType,
    tasks: pd.Index[str],
    answered: pd.Series[str],
) -> tuple[ItemTable, HeldOut | None]:
    if replay.features is None:
        return ItemTable(), None
    with keys_under("features"):
        named, inputs, notes = read_features(replay.features, task=replay.task, text=replay.text)
        if (absent := ~answered.isin(named)).any():
            count = answered[absent].nunique()
            raise InputError(
                f"{place(replay.files()[0], answered, absent)}: task {answered[absent].iloc[0]!r} "
                f"has no features in {replay.features}"
                + (f". Nor have {count - 1:,} more." if count > 1 else "")
            )
    model.notes += notes
    table = ItemTable(_columns(inputs._replace(values=inputs.values[named.get_indexer(tasks)])))
    if replay.test is None:
        model.notes.append("The replay has no test file, so no trained model can be scored.")
        return table, None
    with keys_under("test"):
        examples, truth = read_test_set(replay.test, inputs)
        held_out = HeldOut(_columns(examples), _test_truth(model, replay.test, kind, truth))
    trained_on = {row.tobytes() for row in table.columns["features"]}
    if seen := sum(row.tobytes() in trained_on for row in held_out.columns["features"]):
        model.notes.append(
            f"{replay.test.name}: {seen:,} of {len(truth):,} examples have the very features of "
            "a task, so the model has been trained on them."
        )
    return table, held_out


def _columns(inputs: Inputs) -> dict[str, Values]:
    if not inputs.is_text:
        return {"features": inputs.values}
    return {"features": load_word_vectors().of_texts(list(inputs.values)), "text": inputs.values}


def _test_truth(model: Model, path: Path, kind: AnswerType, truth: pd.Series[str]) -> Values:
    if isinstance(kind, Numeric):
        return _labels(kind, to_numbers(path, truth, (kind.low, kind.high)))
    is_new = ~truth.isin(kind.names) & bool(kind.names)
    if is_new.any():
        problem = f"{place(path, truth, is_new)}: no task has the class {truth[is_new].iloc[0]!r}"
        if is_new.all():
            raise InputError(f"{problem}. {suggest(truth.iloc[0], kind.names)}")
        model.notes.append(f"{problem}. Every model is wrong on {is_new.sum():,} such examples.")
    return _labels(kind, truth.mask(is_new))


def _in_order(names: Iterable[str]) -> pd.Index[str]:
    """Distinct names, whole numbers by value, so that ids do not depend on the order of rows."""

    def key(name: str) -> tuple[bool, int, str]:
        is_number = re.fullmatch(r"-?[0-9]{1,18}", name) is not None
        return not is_number, int(name) if is_number else 0, name

    ordered: pd.Index[str] = pd.Index(sorted(pd.Series(names).unique(), key=key), dtype=str)
    return ordered


def _codes(column: pd.Series[str], names: pd.Index[str]) -> Ints:
    return names.get_indexer(pd.Index(column))
