"""Reads votes between pairs of contestants: plain tables, and an arena's battles."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.arrays import UNKNOWN, Bools, Ints
from ..core.errors import InputError, suggest
from ..core.pair import LEFT, OUTCOMES, RIGHT, TIE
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
_SPELLINGS = {
    LEFT: ("left", "modela", "a"),
    RIGHT: ("right", "modelb", "b"),
    TIE: ("tie", "draw", "tiebothbad", "bothbad", "tiebothgood", "bothgood"),
}
_EXPECTED = "the columns left, right and winner, or model_a, model_b and winner"


@dataclass(frozen=True)
class VoteFile:
    votes: pd.DataFrame
    """`left`, `right`, `winner` and `worker` as text, in the file's order, and `task` if the file
    has one. `winner` is `left`, `right` or `tie`."""
    notes: list[str]
    """What was assumed and what was left out, in sentences."""


def is_vote_file(path: Path | TableFile, *, worker: str | None = None) -> bool:
    """Whether the file has the header of votes. `read_votes` checks the rest, `worker` too."""
    with suppress(InputError):
        return _opened(path).has_header(_is_header)
    return False


def read_votes(
    path: Path | TableFile, *, worker: str | None = None, missing: Sequence[str] = ()
) -> VoteFile:
    """Every row is a vote, unless its winner is blank or in `missing`. `worker` names the voters'
    column."""
    file = _opened(path)
    table = file.table(_is_header, _EXPECTED, is_later_header=_is_header)
    path, notes = file.path, list(file.notes)
    unit = str(table.index.name or "line")
    votes = pick_columns(path, table, _SIDES | _WINNER)
    if "winner" not in votes:
        votes["winner"] = _ticked(path, pick_columns(path, table, _TICKS), unit)
    if (voters := _first_of(path, table, [worker] if worker else _WORKER)) is not None:
        votes["worker"] = voters
    elif worker:
        raise InputError(f"{path} has no column {worker!r}. {suggest(worker, table.columns)}")
    else:
        votes["worker"] = f"{unit} " + table.index.astype(str)
        notes.append(
            f"{path.name}: no column is named worker or judge, so each vote counts as a different "
            "voter's. Name the voters' column with --worker (in a scenario, replay.worker)."
        )
    if (tasks := _first_of(path, table, _TASK)) is not None:
        votes["task"] = tasks
    is_blank = votes["winner"].isin(["", *([missing] if isinstance(missing, str) else missing)])
    if blank := int(is_blank.sum()):
        notes.append(f"{path.name}: left out {blank:,} row{'s' * (blank != 1)} with no winner.")
        votes = votes[~is_blank]
    if votes.empty:
        raise InputError(f"{path} holds no votes")
    for name in ("left", "right", "winner"):
        votes[name] = votes[name].map({text: from_text(text) for text in votes[name].unique()})
    coded = code_votes(votes, lambda row: f"{path}, {unit} {votes.index[row]}")
    votes["winner"] = pd.Index(OUTCOMES).take(coded.outcome)
    notes += _about_spellings(path, coded.contestants)
    return VoteFile(votes.reset_index(drop=True), notes)


@dataclass(frozen=True)
class CodedVotes:
    """Votes as positions among the names, which are sorted so that no result depends on rows'
    order."""

    left: Ints
    right: Ints
    outcome: Ints
    voter: Ints
    contestants: pd.Index
    voters: pd.Index


def code_votes(votes: pd.DataFrame, where: Callable[[int], str]) -> CodedVotes:
    """Check a frame of `left`, `right`, `winner` and `worker`. `where` names a row by position."""

    def refuse(bad: Bools, problem: Callable[[pd.Series], str]) -> None:
        if bad.any():
            row, more = int(bad.argmax()), int(bad.sum()) - 1
            others = f" ({more:,} more like it)" if more else ""
            raise InputError(f"{where(row)}: {problem(votes.iloc[row].astype(object))}{others}")

    sides, contestants = _codes(pd.concat([votes["left"], votes["right"]], ignore_index=True))
    left, right = np.split(sides, 2)
    voter, voters = _codes(votes["worker"])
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
    return CodedVotes(left, right, outcome, voter, contestants, voters)


def _opened(path: Path | TableFile) -> TableFile:
    return path if isinstance(path, TableFile) else TableFile(path)


def _is_header(cells: Sequence[str]) -> bool:
    return has_columns(_SIDES | _WINNER)(cells) or has_columns(_SIDES | _TICKS)(cells)


def _first_of(path: Path, table: pd.DataFrame, names: Sequence[str]) -> "pd.Series[str] | None":
    keys = set(map(column_key, table.columns))
    name = next((name for name in names if column_key(name) in keys), None)
    return None if name is None else pick_columns(path, table, {name: ()})[name]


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


def _codes(column: pd.Series) -> tuple[Ints, pd.Index]:
    """A blank is -1."""
    codes, names = pd.factorize(column)
    names = pd.Index(names.tolist(), tupleize_cols=False)
    order = np.argsort(names.astype(str).to_numpy())
    ranks = np.full(len(names) + 1, UNKNOWN)
    ranks[order] = np.arange(len(names))
    ranks[:-1][names == ""] = UNKNOWN
    return ranks[codes], names.take(order)


def _outcomes(winner: pd.Series, left: Ints, right: Ints, contestants: pd.Index) -> Ints:
    codes, texts = _codes(winner)
    # Among contestants named A, B and C, the winner `A` is that contestant and never a side.
    taken = {column_key(str(name)) for name in contestants} - set(OUTCOMES)
    meanings = {key: side for side, keys in _SPELLINGS.items() for key in keys if key not in taken}
    spelt = np.array([*(meanings.get(column_key(str(t)), UNKNOWN) for t in texts), UNKNOWN])[codes]
    named = np.append(contestants.get_indexer(texts), UNKNOWN)[codes]
    return np.select([spelt >= 0, named == left, named == right], [spelt, LEFT, RIGHT], UNKNOWN)


def _about_spellings(path: Path, contestants: pd.Index) -> list[str]:
    folded = contestants.str.casefold()
    if not (again := folded.duplicated()).any():
        return []
    one, other = contestants[folded == folded[again][0]][:2]
    return [f"{path.name}: {one!r} and {other!r} count as different contestants."]
