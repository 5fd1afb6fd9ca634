"""Reads votes between pairs of contestants: plain tables, and an arena's battles."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ..core.errors import InputError, suggest
from ..core.job import Clock, Job
from ..core.pair import OUTCOMES
from .answers import names
from .answers.layouts import platform_of
from .answers.reader import AnswerFile
from .answers.times import timing
from .frames import job_of
from .options import ReadOptions
from .spreadsheet import from_text
from .tables import TableFile, column_key, has_columns, pick_columns

_SIDES = {"left": ("model_a",), "right": ("model_b",)}
_WINNER = {"winner": ()}
_TICKS = {"winner_model_a": (), "winner_model_b": (), "winner_tie": ()}
_WORKER = (
    "worker", "judge", "voter", "worker_id", "judge_id", "judge_hash", "voter_id", "annotator",
    "annotator_id", "rater", "rater_id", "performer", "user", "user_id",
)  # fmt: skip
_TASK = ("task", "task_id", "question_id", "id")
_TIMES = {"time": ("timestamp", "tstamp", "created_at"), "seconds": ("work_seconds",)}
_EXPECTED = "the columns left, right and winner, or model_a, model_b and winner"


def is_vote_file(file: TableFile) -> bool:
    """Whether the file has the header of votes. `read_votes` checks the rest."""
    with suppress(InputError):
        return file.has_header(_is_header)
    return False


def read_votes(
    file: TableFile, options: ReadOptions, *, times: bool | None = False
) -> tuple[Job, dict[str, str]]:
    """Every row is a vote, unless its winner is blank or missing. Also gives the titles under which
    the file has the `left`, the `right`, the `worker` and the `task`."""
    worker = options.worker
    table = file.table(_is_header, _EXPECTED, is_later_header=_is_header)
    path, notes = file.path, list(file.notes)
    unit = str(table.index.name or "line")
    votes = pick_columns(path, table, _SIDES | _WINNER)
    if "winner" not in votes:
        votes["winner"] = _ticked(path, pick_columns(path, table, _TICKS), unit)
    wanted: dict[str, Sequence[str]] = {side: (side, *more) for side, more in _SIDES.items()}
    wanted |= {"worker": (worker,) if worker else _WORKER, "task": _TASK}
    titles = {what: title for what, names in wanted.items() if (title := _first_of(table, names))}
    for what in titles.keys() - _SIDES.keys():
        votes[what] = pick_columns(path, table, {titles[what]: ()})[titles[what]]
    if "worker" not in titles and worker:
        raise InputError(f"{path} has no column {worker!r}. {suggest(worker, table.columns)}")
    if "worker" not in titles:
        votes["worker"] = f"{unit} " + table.index.astype(str)
        notes.append(
            f"{path.name}: no column is named worker or judge, so each vote counts as a different "
            "voter's. Name the voters' column with --worker (in a scenario, replay.worker)."
        )
    is_blank = votes["winner"].isin(["", *options.missing])
    if blank := int(is_blank.sum()):
        notes.append(f"{path.name}: left out {blank:,} row{'s' * (blank != 1)} with no winner.")
        votes = votes[~is_blank]
    if votes.empty:
        raise InputError(f"{path} holds no votes")
    for name in ("left", "right", "winner"):
        votes[name] = votes[name].map({text: from_text(text) for text in votes[name].unique()})
    clock = Clock()
    if times is not False:
        about = pick_columns(path, table[~is_blank], _TIMES)
        found, clock = timing(path, about, month_first=False, insist=bool(times), notes=notes)
        votes = votes.assign(**{name: found[name].to_numpy() for name in found.columns})
    job = job_of(votes, "pair", source=str(path))
    assert job.sides is not None
    return replace(
        job, clock=clock, notes=notes + _about_spellings(path, job.sides.contestants)
    ), titles


def _is_header(cells: Sequence[str]) -> bool:
    return has_columns(_SIDES | _WINNER)(cells) or has_columns(_SIDES | _TICKS)(cells)


def _first_of(table: pd.DataFrame, names: Sequence[str]) -> str | None:
    titles = {column_key(title): title for title in table.columns}
    return next((titles[key] for key in map(column_key, names) if key in titles), None)


def _ticked(path: Path, columns: pd.DataFrame, unit: str) -> "pd.Series[str]":
    """The winner, from a column of 0 and 1 for each outcome."""
    words = columns.apply(lambda column: column.str.lower())
    ticks = words.isin(["1", "1.0", "true"])
    odd = ~(ticks | words.isin(["0", "0.0", "false", ""])).all(axis=1) | (ticks.sum(axis=1) > 1)
    if odd.any():
        raise InputError(
            f"{path}, {unit} {odd.idxmax()}: of {', '.join(_TICKS)}, one must be 1 and the others 0"
        )
    winners: pd.Series[str] = ticks.set_axis(OUTCOMES, axis=1).idxmax(axis=1).astype(str)
    return winners.where(ticks.any(axis=1), "")


def _about_spellings(path: Path, contestants: pd.Index) -> list[str]:
    folded = contestants.str.casefold()
    if not (again := folded.duplicated()).any():
        return []
    one, other = contestants[folded == folded[again][0]][:2]
    return [f"{path.name}: {one!r} and {other!r} count as different contestants."]


_CONTESTANT = re.compile(
    r"left|right|(left|right)?(model|system|contestant)(name)?(left|right|\w)?"
)


def holds_votes(file: TableFile, *, despite_labels: bool) -> bool:
    """Whether it has the columns of votes. A platform's export, or a table with a column of labels,
    is taken for answers whatever else it has."""
    if not file.has_header(lambda cells: any("winner" in cell.lower() for cell in cells)):
        return False
    has_labels = file.has_header(
        lambda cells: bool(platform_of(cells) or names.best(cells, names.LABELS))
    )
    return (despite_labels or not has_labels) and is_vote_file(file)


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
