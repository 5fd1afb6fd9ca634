"""Reads a file of answers, in any layout."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from ...core.arrays import Floats, Ints
from ...core.errors import InputError
from ...core.job import RATINGS, JobType, TimeFormat
from ..options import ReadOptions
from ..tables import TableFile, release_memory
from . import repeats, scales, values
from .exports import Export
from .labels import (
    IF_MISSING,
    NOTHING,
    SEPARATOR,
    as_floats,
    in_one_case,
    refuse_doubtful,
    to_numbers,
    with_lists,
)
from .layouts import read_export
from .names import words
from .questions import choose_columns
from .rows import counted, joined, one_a_row, subset
from .times import timing

_FEW_BLANKS = 5


@dataclass(frozen=True)
class AnswerFile:
    answers: pd.DataFrame
    """`task`, `worker` and `label`, one row for each task and worker. If times were asked for and
    the file has them, `time` holds seconds since 1970, and `seconds` the answer's even share of its
    assignment's work time, or NaN."""
    notes: list[str]
    """What was read and what was left out, in sentences."""
    type: JobType = "classes"
    """As given, or as the file shows. Labels are text, unless they are ratings."""
    range: tuple[float, float] | None = None
    """The lowest and highest rating, as given or as the platform has them."""
    lines: pd.Index[int] = field(default_factory=lambda: pd.Index([], dtype=int))
    """Where each answer stands in the file. Its name is the unit, if that is not a line."""
    sides: pd.DataFrame | None = None
    """If the labels are `left` and `right`, the two things that each answer compared, under the
    file's names for them. It has no columns if the file does not show which they are."""
    columns: dict[str, str] = field(default_factory=dict)
    """The titles under which the file has the `task`, the `worker` and the `label`."""
    clock: TimeFormat = field(default_factory=TimeFormat)


def read_answers(
    path: Path | TableFile, options: ReadOptions | None = None, *, times: bool | None = False
) -> AnswerFile:
    """Leaves out the rows that the platform does not count, then blank and missing labels, and then
    all but a worker's newest answer to a task. If several columns hold answers, each is a task of
    its own, named `TASK:COLUMN`. With `times` as `None`, times that cannot be read are left out."""
    file = path if isinstance(path, TableFile) else TableFile(path)
    path, options = file.path, options or ReadOptions()
    export = read_export(file, options)
    file.close()
    kept, counts = counted(export)
    notes = _Notes(path, list(file.notes))
    notes.left_out(counts, "row")
    if not kept.any():
        raise InputError(" ".join([f"{path} holds no answers.", *notes.all]))
    columns = choose_columns(path, export, kept, () if export.is_melted else options.answer)
    unit = "row" if len(columns) == 1 and not export.is_melted else "answer"

    table, rows = one_a_row(path, export, export.fields[columns], kept)
    table["label"] = _labels(export, table["label"], rows, columns, options, notes).array
    table, rows = _given(table, rows, options, notes, unit)
    for name in ("task", "worker"):
        table[name] = _categorical(values.ids(path, table[name], name))
        release_memory()
    titles = export.titles | ({"label": columns[0]} if len(columns) == 1 else {})
    if repeats.has_repeats(repeats.pairs_of(table)):
        table, rows = _newest(export, table, rows, columns, titles, options, notes, unit)

    bounds = options.range or export.range
    type = _type(export, table, titles.get("label", ""), options, notes)
    if type in RATINGS:
        hint = IF_MISSING + " If the labels are classes, say --type classes." * (not options.type)
        ratings = to_numbers(path, table["label"], bounds or (-np.inf, np.inf), hint)
        notes.all += [] if bounds else scales.stray_rating(path, ratings, type, options)
        table["label"] = ratings.to_numpy()
    else:
        table["label"], bounds = _classes(table, options, notes), None

    clock = TimeFormat()
    if times is not False:
        table, clock = _timed(path, export, table, rows, bool(times), notes.all)
    if not options.answer:
        _about_columns(export, columns, notes)
    notes.add(*export.notes, *_about_workers(table["worker"].cat.categories))
    sides = export.sides.get(columns[0]) if len(columns) == 1 else None
    if sides is not None:
        sides = sides.iloc[rows].reset_index(drop=True)
    answers = table.reset_index(drop=True)
    return AnswerFile(answers, notes.all, type, bounds, table.index, sides, titles, clock)


@dataclass
class _Notes:
    path: Path
    all: list[str]

    def add(self, *sentences: str) -> None:
        self.all += [f"{self.path.name}: {sentence}" for sentence in sentences]

    def left_out(self, counts: dict[str, int], unit: str) -> None:
        self.add(
            *(f"left out {n:,} {unit}{'s' * (n != 1)} {why}." for why, n in counts.items() if n)
        )


def _labels(
    export: Export,
    labels: pd.Series[str],
    rows: Ints,
    columns: list[str],
    options: ReadOptions,
    notes: _Notes,
) -> pd.Series[str]:
    """In one spelling each, with `NOTHING` where a blank means that no box was ticked."""
    labels = values.plain_cells(labels)
    if options.are_ratings:
        return labels
    is_rank = any(word.startswith(("rank", "order")) for word in words(columns[0]))
    meaning = options.lists or ("rankings" if is_rank else None)
    labels = with_lists(notes.path, labels, export.separator, meaning)
    blank = (labels == "").to_numpy()
    if export.blank == "absent" or not blank.any() or columns[0] in export.sides:
        return labels
    given = labels[~blank].unique()
    is_one_box = len(given) == 1 and (export.blank == "submitted" or blank.sum() >= _FEW_BLANKS)
    if not (is_one_box or any(SEPARATOR in text or text == NOTHING for text in given)):
        if export.blank != "submitted" or np.isfinite(as_floats(list(given))).all():
            return labels
        blank = blank & (export.fields[export.likely] == "").all(axis=1).to_numpy()[rows]
    if blank.any():
        notes.add(
            f"took {blank.sum():,} blank answers to tick nothing, which is the label {NOTHING}. "
            f"To leave them out, say --missing '{NOTHING}'."
        )
    return labels.mask(blank, NOTHING)


def _given(
    table: pd.DataFrame, rows: Ints, options: ReadOptions, notes: _Notes, unit: str
) -> tuple[pd.DataFrame, Ints]:
    """Without blank and missing labels."""
    counts = table["label"].value_counts()
    texts = counts.index[np.isnan(as_floats(counts.index))]
    # Among numbers, `NA` is no class.
    all_numbers = len(texts) < len(counts) - 1 and all(
        not text or text.lower() in values.DOUBTFUL or values.NO_ANSWER.fullmatch(text)
        for text in texts
    )
    candidates = counts.index if options.missing else texts
    absent = values.absent(candidates, options, doubtful=all_numbers or options.are_ratings)
    notes.left_out({"with a blank label": int(counts.get("", 0))}, unit)
    notes.left_out(
        {f"marked {text}": int(counts[found].sum()) for text, found in absent.items()}, unit
    )
    notes.add(
        *(f"--missing {text} matches no answer." for text, found in absent.items() if not found)
    )
    gone = table["label"].isin(["", *(text for found in absent.values() for text in found)])
    if gone.all():
        raise InputError(f"{notes.path} holds no answers")
    return subset(table, rows, ~gone.to_numpy())


def _newest(
    export: Export,
    table: pd.DataFrame,
    rows: Ints,
    columns: list[str],
    titles: dict[str, str],
    options: ReadOptions,
    notes: _Notes,
    unit: str,
) -> tuple[pd.DataFrame, Ints]:
    """Repeats that another column explains become tasks of their own, and that column joins the
    task's in `titles`. Of the other repeats, the newest stays."""
    occasion = None
    if export.others is not None:
        others = export.others.loc[:, ~export.others.columns.isin(columns)].iloc[rows]
        others = others.loc[:, ~others.columns.duplicated()]
        occasions = repeats.occasions(others)
        occasion = others[occasions[0]] if occasions else None
        others = others.drop(columns=occasions)
        found = [] if options.newest else repeats.questions_among(notes.path, table, others)
        if found:
            parts = [table["task"].astype(str), *(others[name] for name in found)]
            table["task"] = _categorical(joined(parts))
            titles["task"] = "+".join([titles["task"], *found])
            notes.add(
                f"workers answer each {' and '.join(found)} apart, so each is a task of its own."
            )
    pairs = repeats.pairs_of(table)
    if not repeats.has_repeats(pairs):
        return table, rows
    time: Floats | None = None
    for name in ("changed", "time", "stamp", "started"):
        if time is None and name in export.rows and (export.rows[name] != "").any():
            time = _time_of_repeats(notes.path, export, export.rows[name].iloc[rows], table, pairs)
    old = repeats.replaced(notes.path, table, pairs, time, is_told=options.newest)
    if time is None and occasion is not None:
        if repeats.are_times(occasion):
            time = _time_of_repeats(notes.path, export, occasion, table, pairs)
        elif np.isnan(time := as_floats(pd.Index(occasion))).any():
            time = pd.factorize(occasion, sort=True)[0].astype(np.float64)
        old = repeats.replaced(notes.path, table, pairs, time, is_told=True)
    which = "later row" if time is None else "newer answer"
    notes.left_out({f"that a {which} for the same task and worker replaces": int(old.sum())}, unit)
    return subset(table, rows, ~old)


def _time_of_repeats(
    path: Path, export: Export, cells: pd.Series[str], table: pd.DataFrame, pairs: Ints
) -> Floats:
    """Where a worker has changed an answer, the times must be readable."""
    time = np.zeros(len(table))
    changed = (table["label"].groupby(pairs).transform("nunique") > 1).to_numpy()
    if (used := (cells != "").to_numpy()).any():  # All of them, since any may show the month.
        about = cells[used].to_frame("time")
        try:
            found, _ = timing(path, about, month_first=export.month_first, insist=True, notes=[])
            time[used] = found["time"].to_numpy()
        except InputError as error:
            if changed.any():
                raise InputError(
                    f"{str(error).partition('. ')[0]}. The times tell which of a worker's answers "
                    "to a task is the newest, so write them as 2024-01-31 14:05:00."
                ) from None
    return time


def _type(
    export: Export, table: pd.DataFrame, title: str, options: ReadOptions, notes: _Notes
) -> JobType:
    if options.type != "pair":
        scales.refuse_codes(notes.path, table["label"], options)
    if options.type or options.range or export.range:
        return options.type or "number"
    name = "rating" if title in export.ratings else title
    type = scales.type_of(notes.path, table, name, has_gold=title in export.gold)
    if type in RATINGS:
        notes.add("read the labels as ratings. If they are classes, say --type classes.")
    return type


def _classes(table: pd.DataFrame, options: ReadOptions, notes: _Notes) -> pd.Categorical:
    refuse_doubtful(notes.path, table["label"], options)
    spellings = in_one_case(table["label"], table["worker"])
    spellings = {old: new for old, new in spellings.items() if not values.is_kept(old, options)}
    notes.add(*(f"took {old!r} for {new!r}." for old, new in list(spellings.items())[:5]))
    return _categorical(values.respelt(table["label"], spellings))


def _categorical(column: pd.Series[str]) -> pd.Categorical:
    """It takes a fraction of the memory. Its categories are in order, so that a method numbers them
    as it would the text."""
    codes, distinct = pd.factorize(column, sort=True)
    return pd.Categorical.from_codes(codes, distinct, validate=False)


def _timed(
    path: Path, export: Export, table: pd.DataFrame, rows: Ints, insist: bool, notes: list[str]
) -> tuple[pd.DataFrame, TimeFormat]:
    if export.rows.columns.isin(["task", "worker"]).all():
        return table, TimeFormat()
    used, row = np.unique(rows, return_inverse=True)
    about = export.rows.iloc[used]
    if not insist:  # A replay runs at recorded times only where the file calls them that.
        about = about.rename(columns={"stamp": "time"})
    found, clock = timing(path, about, month_first=export.month_first, insist=insist, notes=notes)
    columns = {name: found[name].to_numpy()[row] for name in found.columns}
    if "seconds" in columns:
        assignment = pd.factorize(about["assignment"])[0][row] if "assignment" in about else row
        columns["seconds"] = columns["seconds"] / np.bincount(assignment)[assignment]
    return table.assign(**columns), clock


def _about_columns(export: Export, columns: list[str], notes: _Notes) -> None:
    others = [n for n in export.likely if n not in columns and (export.fields[n] != "").any()]
    if len(columns) > 1 or others or export.is_guessed:
        read = (
            columns[0] if len(columns) == 1 else f"{len(columns)} columns, each a task of its own"
        )
        passed_over = f", and not from {', '.join(others)}" if others else ""
        notes.add(f"read the answers from {read}{passed_over}.")


def _about_workers(names: pd.Index[str]) -> list[str]:
    folded = names.str.lower()
    if not (again := folded.duplicated()).any():
        return []
    one, other = names[folded == folded[again][0]][:2]
    return [f"{one!r} and {other!r} count as different workers."]
