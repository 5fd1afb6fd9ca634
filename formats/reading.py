"""The one way from a user's answers to a `Job`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..core.errors import InputError, suggest
from ..core.files import SeveralFilesError
from ..core.job import Job, TimeFormat
from .answers import doccano
from .answers.labels import like_classes
from .answers.names import option
from .answers.reader import read_answers
from .answers.truth import read_truth
from .answers.values import is_kept
from .frames import Labels, job_of, with_gold
from .history import with_history
from .options import ReadOptions
from .originals import with_originals
from .tables import TableFile
from .tables.cells import cell_text
from .votes import holds_votes, names_contestants, read_votes, votes_of

Table: TypeAlias = "str | PathLike[str] | pd.DataFrame"
KnownLabels: TypeAlias = "Table | Labels"

_DAY = 86_400


def read(
    answers: Table | Job,
    options: ReadOptions | None = None,
    *,
    gold: KnownLabels | None = None,
    truth: KnownLabels | None = None,
    models: Table | None = None,
    history: Table | None = None,
    times: bool | None = None,
    gold_for_votes: bool = True,
) -> Job:
    """Read a file or a frame of answers, in any layout that the commands take.

    `gold`, `truth` and `history` are as in `aggregate`, and `models` is as in `inspect`.
    `times=True` insists on readable times, and `times=False` leaves them out.
    With `gold_for_votes=False`, gold is refused if the answers turn out to be votes.
    """
    options, clock = options or ReadOptions(), None
    if isinstance(answers, Job):
        if options.replace(type=None) != ReadOptions() or options.type not in (None, answers.type):
            raise InputError("these answers have been read already. Give the options to read().")
        if gold is None and truth is None and models is None and history is None:
            return answers
        clock, given = (
            answers.clock,
            map(cell_text, answers.named(np.unique(answers.answer)[:1000])),
        )
        options = ReadOptions(
            type=answers.type, range=answers.range, keep=list(given), lists="rankings"
        )
        answers, gold, truth, models, history = _unpacked(answers, gold, truth, models, history)

    job, columns = _answers(answers, options, times)
    options = options.replace(type=job.type, range=job.range)
    if history is not None:
        job = with_history(job, _beside(history, "history", job, options, times))
    if job.time is not None:
        zero = float(np.nanmin(job.time) // _DAY * _DAY)
        job = replace(
            job, time=job.time - zero, clock=TimeFormat(zero, (clock or job.clock).per_second)
        )
    notes = list(job.notes)
    if "+" in columns.get("task", ""):  # Known labels name their tasks by the same columns.
        options = options.replace(task=columns["task"])
    if gold is not None:
        if job.type == "pair" and not gold_for_votes:
            raise _no_effect_on_votes("gold", job)
        job = with_gold(job, _known(gold, "gold", job, options, notes))
    if truth is not None:
        if job.type == "pair":
            raise _no_effect_on_votes("truth", job)
        job = replace(job, truth=_known(truth, "truth", job, options, notes))
    if models is not None:
        theirs = _beside(models, "models", job, options, False)
        if theirs.type != "pair":  # That each vote is a different voter's holds for no model.
            notes += theirs.notes
        job = replace(job, models=theirs)
    job = replace(job, notes=notes)
    return with_originals(job, answers, columns) if isinstance(answers, pd.DataFrame) else job


def _no_effect_on_votes(option: str, job: Job) -> InputError:
    problem = (
        f"--{option} has no effect on a leaderboard, and {job.source} holds votes between pairs."
    )
    return InputError(" ".join([problem, *(note for note in job.notes if "--type" in note)]))


def _unpacked(job: Job, gold: Any, truth: Any, models: Any, history: Any) -> tuple[Any, ...]:
    """A job as `read` takes it, with any of its parts replaced."""
    frame = job.frame(prompts=True)
    if job.time is not None:
        frame["time"] += job.clock.zero
    if job.past is not None:
        frame, history = frame[~job.past], frame[job.past] if history is None else history
    if gold is None and len(known := job.known_labels()):
        gold = known
    if models is None and job.models is not None:
        models = job.models.frame(prompts=True)
    return frame, gold, job.truth if truth is None else truth, models, history


def _opened(table: Table, name: str, options: ReadOptions) -> TableFile:
    return TableFile(
        table if isinstance(table, pd.DataFrame) else Path(table),
        name,
        options.encoding,
        has_option=True,
    )


def _answers(
    table: Table, options: ReadOptions, times: bool | None, name: str = "answers"
) -> tuple[Job, Mapping[str, str]]:
    """Also gives the columns that held the tasks, the workers and the labels."""
    try:
        source = _opened(table, name, options)
    except SeveralFilesError as archive:
        source = doccano.unpacked(archive, options)
    path, is_pair = source.path, options.type == "pair"
    is_open = options.type is None and not (options.answer or options.wide or options.counts)
    if (is_pair or is_open) and holds_votes(source, is_told=is_pair):
        unused = ("answer", "task", "wide", "counts", "lists", "newest", "range")
        if given := [key for key in unused if getattr(options, key)]:
            raise InputError(f"--{given[0]} has no effect on a file of votes between pairs")
        return read_votes(source, options, times=times)
    file = read_answers(source, options, times=times)
    if is_pair or (is_open and names_contestants(file)):
        return votes_of(path, file), file.columns
    job, notes = job_of(file.answers.set_axis(file.lines), file.type, source=str(path)), file.notes
    if options.type is None and file.sides is not None and file.sides.shape[1]:
        names = " and ".join(file.sides.columns)
        notes = [*notes, f"{path.name}: for a leaderboard of what {names} hold, add --type pair."]
    return replace(job, notes=notes, clock=file.clock, range=file.range), file.columns


def _known(
    given: KnownLabels, name: str, job: Job, options: ReadOptions, notes: list[str]
) -> pd.Series[Any]:
    """The labels of those tasks that were answered."""
    if isinstance(given, pd.Series | Mapping):
        pairs = list(given.items())
        given = pd.DataFrame(pairs, columns=["task", "truth"], dtype=object)
    source = _opened(given, name, options)
    classes = job.classes if job.type == "classes" else None
    labels, path = read_truth(source, options, classes), source.path
    notes += source.notes
    answered = job.tasks.get_indexer(labels.index) >= 0
    is_given = labels.isin(job.classes).to_numpy() | (job.type != "classes")
    for what, shared, ours, theirs in (
        ("task", answered, labels.index, job.tasks),
        ("label", is_given, labels.array, job.classes),
    ):
        if not shared.any():
            raise InputError(
                f"{path} has no {what} in common with the answers: "
                f"it has {ours[0]!r} where they have {theirs[0]!r}"
            )
    if not answered.all():
        notes.append(f"{path.name}: nobody answered {(~answered).sum():,} of its tasks.")
    for label, count in labels[answered & ~is_given].value_counts().head(3).items():
        # A common class that no worker ever chose is spelt otherwise in the answers.
        if count >= max(5, answered.sum() / 10) and not is_kept(str(label), options):
            raise InputError(
                f"{path} has the label {label!r} {count:,} times, and no answer has it. "
                f"{suggest(str(label), job.classes)} "
                f"If it is meant, say {option('keep', repr(label))}."
            )
        notes.append(f"{path.name}: nobody gave the label {label!r}.")
    return labels[answered]


def _beside(table: Table, name: str, job: Job, options: ReadOptions, times: bool | None) -> Job:
    """More answers, which may be laid out as the job's are, or be a plain table."""
    plain = options.replace(answer=[], task=None, worker=None, wide=False, counts=False)
    try:
        more = _answers(table, options, times, name)[0]
    except InputError as error:
        try:
            more = _answers(table, plain, times, name)[0]
        except InputError as second:
            raise (error if "no header" in str(second) else second) from None
    if job.type != "classes":
        return more
    codes, classes = pd.factorize(like_classes(more.classes.to_series(), job.classes))
    return replace(more, answer=codes[more.answer], classes=classes)
