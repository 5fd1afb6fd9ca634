"""Reads votes between pairs of contestants: plain tables, an arena's battles, and answers that pick
the left or the right of two things."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.job import Job, TimeFormat
from ..core.pair import OUTCOMES
from .answers import counts, names, plain, values
from .answers.layouts import platform_of
from .answers.reader import AnswerFile
from .answers.times import timing
from .frames import job_of
from .options import ReadOptions
from .tables import TableFile, column_key, has_columns, pick_columns, place

_SIDES = {"left": ("model_a", "model_1"), "right": ("model_b", "model_2")}
_WINNER = {"winner": ()}
_LABEL = {"label": ()}
_TICKS = {"winner_model_a": (), "winner_model_b": (), "winner_tie": ()}
_RESULT = {side: (f"{side}_id", f"{side}_name", f"{side}_model") for side in ("winner", "loser")}
_WORKERS = (("worker",), ("judge",), ("voter",), ("judge_hash",), *names.WORKERS)
_TASKS = (("task",), ("task_id",), ("question_id",), ("id",))
_EXPECTED = "the columns left, right and winner, or winner and loser"
_YES = ("1", "true", "yes")
_CONTESTANT = re.compile(
    r"left|right|(left|right)?(model|system|contestant)(name)?(left|right|\w)?"
)


def holds_votes(file: TableFile, *, is_told: bool) -> bool:
    """Whether it has the columns of votes. Unless the user said so, a table with a column of labels
    holds votes only if it has no tasks to label, as in crowd-kit."""

    def has_tasks(cells: Sequence[str]) -> bool:
        tasks = names.best(cells, names.TASKS if "winner" in cells else names.ANY_TASKS)
        return bool(platform_of(cells) or (names.best(cells, names.LABELS) and tasks))

    with suppress(InputError):
        return file.has_header(
            lambda cells: _is_header(cells) and (is_told or not has_tasks(cells))
        )
    return False


def read_votes(
    file: TableFile, options: ReadOptions, *, times: bool | None = False
) -> tuple[Job, dict[str, str]]:
    """Every row is a vote, or as many as it counts. Also gives the titles under which the file has
    the `left`, the `right`, the `worker` and the `task`."""
    table = file.table(_is_header, _EXPECTED, is_later_header=_is_header)
    path, header, notes = file.path, list(table.columns), []
    if count := counts.column_of_counts(table):
        table = table.iloc[counts.repeated(path, plain.named(path, table, count))]
        notes.append(f"each row stands for as many votes as its {count} says.")
    votes, titles = _battles(path, table)
    worker = [options.worker] if options.worker else names.best(header, _WORKERS)
    found = {"worker": worker, "task": names.best(header, _TASKS)}
    titles |= {what: columns[0] for what, columns in found.items() if columns}
    for what in titles.keys() - _SIDES.keys():
        votes[what] = values.plain_cells(plain.named(path, table, titles[what])).array
    if not worker:
        numbers = pd.RangeIndex(1, len(table) + 1) if count else table.index
        unit = "vote" if count else table.index.name or "line"
        votes["worker"] = (f"{unit} " + numbers.astype(str)).array
        notes.append(
            "no column is named worker or judge, so each vote counts as a different voter's. "
            f"Name the voters' column with {names.option('worker')}."
        )

    kept = _counted(votes, options, notes)
    if not kept.any():
        raise InputError(f"{path} holds no votes between two contestants with a winner")
    votes, clock = votes[kept], TimeFormat()
    if worker:
        values.ids(path, votes["worker"], "voter")
    notes = [*file.notes, *(f"{path.name}: {note}" for note in notes)]
    if times is not False:
        about = plain.times_in(table, header)[kept].rename(columns={"stamp": "time"})
        when, clock = timing(path, about, month_first=False, insist=bool(times), notes=notes)
        votes = votes.assign(**{name: when[name].to_numpy() for name in when.columns})
    return replace(job_of(votes, "pair", source=str(path)), clock=clock, notes=notes), titles


def _is_header(cells: Sequence[str]) -> bool:
    layouts = (_SIDES | _WINNER, _SIDES | _TICKS, _SIDES | _LABEL, _RESULT)
    return any(has_columns(layout)(cells) for layout in layouts)


def _battles(path: Path, table: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    """`left`, `right` and `winner`, and the titles of the columns that name the contestants."""
    header = list(table.columns)
    wanted = _SIDES if has_columns(_SIDES)(header) else _RESULT
    sides = (
        pick_columns(path, table, wanted).set_axis(list(_SIDES), axis=1).apply(values.plain_cells)
    )
    found = (names.best(header, [[name], others])[0] for name, others in wanted.items())
    titles = dict(zip(_SIDES, found, strict=True))
    if wanted is _RESULT:
        # In order of name, or every voter would seem always to press the left button.
        is_turned = (sides["left"] > sides["right"]).to_numpy()
        draws = pick_columns(path, table, {"tie": ("draw", "is_tie", "is_draw")}).map(str.lower)
        results = pick_columns(path, table, {"result": ("outcome",)}).map(str.lower)
        marks = [draws.map(values.plain).isin(_YES), results.isin(["tie", "draw"])]
        is_tie = np.any([one.any(axis=1) for one in marks if one.shape[1]], axis=0)
        winner = np.where(is_tie, "tie", np.where(is_turned, "right", "left"))
        left, right = sides["left"], sides["right"]
        sides = sides.assign(
            left=left.mask(is_turned, right.array), right=right.mask(is_turned, left.array)
        )
        return sides.assign(winner=pd.array(winner, dtype=str)), titles
    if has_columns(_TICKS)(header) and not has_columns(_WINNER)(header):
        return sides.assign(winner=_ticked(path, pick_columns(path, table, _TICKS)).array), titles
    named = pick_columns(path, table, {"winner": ("label",)})["winner"]
    return sides.assign(winner=values.plain_cells(named).array), titles


def _counted(votes: pd.DataFrame, options: ReadOptions, notes: list[str]) -> np.ndarray:
    """Which rows are votes. In place, it also gives each contestant one spelling."""
    contestants = pd.concat([votes["left"], votes["right"]]).value_counts().sort_index()
    folded = contestants.index.str.casefold()
    spellings: dict[str, str] = {}
    for _, alike in contestants[folded.duplicated(keep=False)].groupby(str.casefold):
        both = votes["left"].isin(alike.index) & votes["right"].isin(alike.index)
        if not (both & (votes["left"] != votes["right"])).any():  # Two that meet are two.
            spellings |= {n: str(alike.idxmax()) for n in alike.index if n != alike.idxmax()}
    spellings = {old: new for old, new in spellings.items() if not values.is_kept(old, options)}
    notes += [f"took {old!r} for {new!r}." for old, new in list(spellings.items())[:5]]
    for name in ("left", "right", "winner"):
        votes[name] = values.respelt(votes[name], spellings).array

    words = [text for text in votes["winner"].unique() if text not in contestants.index]
    absent = values.absent(words, options, doubtful=True)
    is_blank = votes["winner"].isin(["", *(text for found in absent.values() for text in found)])
    is_alone = (votes["left"] == votes["right"]) & (votes["left"] != "") & ~is_blank
    for why, rows in (("with no winner", is_blank), ("of a contestant against itself", is_alone)):
        if count := int(rows.sum()):
            notes.append(f"left out {count:,} row{'s' * (count != 1)} {why}.")
    return ~(is_blank | is_alone).to_numpy()


def _ticked(path: Path, columns: pd.DataFrame) -> pd.Series[str]:
    """The winner, from a column of 0 and 1 for each outcome."""
    words = columns.apply(lambda column: values.plain_cells(column).str.lower())
    ticks = words.isin(_YES)
    odd = ~(ticks | words.isin(["0", "false", ""])).all(axis=1) | (ticks.sum(axis=1) > 1)
    if odd.any():
        raise InputError(
            f"{place(path, columns, odd)}: of {', '.join(_TICKS)}, one must be 1 and the others 0"
        )
    winners: pd.Series[str] = ticks.set_axis(OUTCOMES, axis=1).idxmax(axis=1).astype(str)
    return winners.where(ticks.any(axis=1), "")


def names_contestants(file: AnswerFile) -> bool:
    """Whether the sides are contestants that meet again and again, not each task's own texts."""
    if file.sides is None or file.sides.columns.empty:
        return False
    named = all(_CONTESTANT.fullmatch(column_key(name)) for name in file.sides.columns)
    return named and len(set(file.sides.stack().dropna())) <= file.answers["task"].nunique()


def votes_of(path: Path, file: AnswerFile) -> Job:
    if file.sides is None or file.sides.columns.empty:
        raise InputError(
            f"{path} does not say what was compared. Votes need the columns left, right and "
            "winner, or model_a, model_b and winner; or Label Studio's pairwise answers, on tasks "
            "whose data has two such names."
        )
    votes = file.sides.set_axis(["left", "right"], axis=1).join(file.answers)
    votes = votes.rename(columns={"label": "winner"}).set_axis(file.lines)
    job = job_of(votes, "pair", source=str(path))
    note = (
        f"{path.name}: ranked what {' and '.join(file.sides.columns)} hold, as left and right. "
        "For a label a task, add --type classes."
    )
    return replace(job, notes=[*file.notes, note], clock=file.clock)
