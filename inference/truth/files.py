"""Reads files of answers and of true labels."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ...core.errors import InputError
from ...core.tables import read_columns

TASK = ("item", "question", "task_id", "item_id", "question_id")
WORKER = ("worker_id", "annotator", "annotator_id", "rater", "rater_id")


@dataclass(frozen=True)
class AnswerFile:
    answers: pd.DataFrame
    """`task`, `worker` and `label` as text, one row for each (task, worker). If the file has
    times, `time` holds seconds from the midnight before the first answer."""
    notes: list[str]
    """What was left out, in sentences."""


def read_answers(path: Path, *, times: bool = False) -> AnswerFile:
    """Rows with a blank label are left out; then a worker's last row for a task counts."""
    required = {"task": TASK, "worker": WORKER, "label": ("answer",)}
    table = read_columns(path, required, {"time": ("timestamp",)} if times else None)
    blank = table["label"] == ""
    table = table[~blank]
    if table.empty:
        raise InputError(f"{path} holds no answers")
    _refuse_blanks(path, table)
    repeated = table.duplicated(["task", "worker"], keep="last")
    table = table[~repeated]
    if "time" in table:
        table = table.assign(time=_seconds(path, table["time"]))
    counts = {
        "with a blank label": blank.sum(),
        "that a later row for the same task and worker replaces": repeated.sum(),
    }
    notes = [f"{path.name}: left out {_rows(n)} {why}." for why, n in counts.items() if n]
    return AnswerFile(table, notes)


def read_truth(path: Path) -> "pd.Series[str]":
    """The true label of each task. A blank label means that it is not known."""
    table = read_columns(path, {"task": TASK, "truth": ("label", "answer", "gold", "true_label")})
    table = table[table["truth"] != ""].drop_duplicates()
    if table.empty:
        raise InputError(f"{path} holds no labels")
    _refuse_blanks(path, table)
    if (again := table["task"].duplicated()).any():
        task = table["task"][again].iloc[0]
        first, second = table.index[table["task"] == task][:2]
        raise InputError(f"{path}, lines {first} and {second}: task {task!r} has two true labels")
    return table.set_index("task")["truth"]


def check_truth_fits(path: Path, truth: "pd.Series[str]", answers: pd.DataFrame) -> None:
    """Refuse a truth file that spells tasks or labels otherwise than the answers do."""
    for what, ours, theirs in (
        ("task", truth.index, answers["task"]),
        ("label", truth, answers["label"]),
    ):
        if not ours.isin(theirs.unique()).any():
            raise InputError(
                f"{path} has no {what} in common with the answers: "
                f"it has {next(iter(ours))!r} where they have {theirs.iloc[0]!r}"
            )


def _rows(count: int) -> str:
    return f"{count:,} row{'s' * (count != 1)}"


def _refuse_blanks(path: Path, table: pd.DataFrame) -> None:
    for name in table.columns:
        if (blank := table[name] == "").any():
            raise InputError(f"{path}, line {blank.idxmax()}: the {name} is blank")


def _seconds(path: Path, column: "pd.Series[str]") -> "pd.Series[float]":
    moments = pd.to_datetime(
        pd.to_numeric(column, errors="coerce"), unit="s", errors="coerce", utc=True
    )
    if pd.isna(moments.iloc[0]):
        moments = pd.to_datetime(column, format="ISO8601", errors="coerce", utc=True)
    if (bad := moments.isna()).any():
        raise InputError(
            f"{path}, line {bad.idxmax()}: cannot read the time {column[bad].iloc[0]!r}. "
            "Write seconds or 2024-01-31 14:05:00, or set replay.times to false."
        )
    return (moments - moments.min().normalize()).dt.total_seconds()
