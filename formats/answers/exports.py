"""Where each platform's results file keeps its tasks, workers, answers, verdicts and times."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from ...core.errors import InputError
from ..tables import column_key, describe_columns, has_columns, pick_columns, read_table
from .mturk_forms import join_buttons, unpack_json

TASK = ("item", "question", "task_id", "item_id", "question_id")
WORKER = ("worker_id", "annotator", "annotator_id", "rater", "rater_id")
_PLAIN = {"task": TASK, "worker": WORKER}
_LABEL = {"label": ("answer",)}


@dataclass(frozen=True)
class Export:
    """A file's columns by what they mean. All are text, and indexed by line."""

    rows: pd.DataFrame
    """`task` and `worker`, and any of `started`, `time`, `seconds` and `assignment`."""
    fields: pd.DataFrame
    """Every column that a user may name as the answer."""
    likely: list[str]
    """The fields that are answers for all that the platform tells."""
    prefix: str = ""
    """What the platform puts before the name of an answer."""
    left_out: dict[str, pd.Series[bool]] = field(default_factory=dict)
    """Rows that do not count, by the end of the sentence "left out 3 rows ..."."""
    gold: dict[str, pd.Series[str]] = field(default_factory=dict)
    """For a field, its known answers."""
    many_tasks: bool = False
    """Whether fields with the same labels are tasks of their own, as in a HIT."""
    month_first: bool = False
    """Whether 1/2/2024 is known to be in January."""


def read_export(
    path: Path, *, times: bool, task: str | None, worker: str | None, wide: bool
) -> Export:
    if wide:
        table = read_table(path, lambda cells: len(cells) > 1, "a column a worker")
        long = table.melt(task or table.columns[0], ignore_index=False).reset_index(drop=True)
        long.columns = pd.Index(["task", "worker", "label"])
        return _plain(path, long, times)
    if named := {old: new for old, new in ((task, "task"), (worker, "worker")) if old}:
        table = read_table(path, has_columns(dict.fromkeys(named, ())), " and ".join(named))
        return _plain(path, table.rename(columns=named), times)

    def is_header(cells: Sequence[str]) -> bool:
        return platform_of(cells) is not None or has_columns(_PLAIN)(cells)

    expected = (
        f"{describe_columns(_PLAIN | _LABEL)}, or those of MTurk batch results, "
        "Toloka assignments or a CrowdFlower full report"
    )
    table = read_table(path, is_header, expected)
    if reader := platform_of(list(table.columns)):
        return reader(path, table)
    return _plain(path, table, times)


def platform_of(header: Sequence[str]) -> Callable[[Path, pd.DataFrame], Export] | None:
    """The reader of the platform that writes this header."""
    keys, names = set(map(column_key, header)), {name.lower() for name in header}
    if {"hitid", "workerid"} <= keys and any(name.startswith("answer.") for name in names):
        return _mturk
    if any(name.startswith("output:") for name in names):
        return _toloka
    if "_unit_id" in names and "workerid" in keys:
        return _crowdflower
    return None


def _plain(path: Path, table: pd.DataFrame, times: bool) -> Export:
    timing = {"time": ("timestamp",), "seconds": ("work_seconds",)} if times else {}
    rows = pick_columns(path, table, _PLAIN | timing)
    keys = {name: column_key(name) for name in table.columns}
    likely = [name for name in keys if keys[name] == "label"]
    return Export(rows, table, likely or [name for name in keys if keys[name] == "answer"])


def _mturk(path: Path, table: pd.DataFrame) -> Export:
    rows = _pick(
        table,
        task="HITId",
        worker="WorkerId",
        started="AcceptTime",
        time="SubmitTime",
        seconds="WorkTimeInSeconds",
    )
    left_out = _by_status(table, "AssignmentStatus")
    if (marks := _column(table, "Reject")) is not None:
        left_out["marked in the Reject column"] = marks != ""
    fields = _starting(table, "Answer.")
    for name in [name for name in fields.columns if column_key(name) == "answertaskanswers"]:
        fields = pd.concat([fields.drop(columns=name), unpack_json(path, fields[name])], axis=1)
    choices = join_buttons(fields)
    buttons = [name for name in fields.columns if name not in choices]
    return Export(
        rows,
        pd.concat([choices, fields[buttons]], axis=1),
        list(choices.columns),
        "Answer.",
        left_out,
        many_tasks=True,
        month_first=True,
    )


def _toloka(path: Path, table: pd.DataFrame) -> Export:
    rows = _pick(
        table,
        task="ASSIGNMENT:task_id",
        worker="ASSIGNMENT:worker_id",
        assignment="ASSIGNMENT:assignment_id",
        started="ASSIGNMENT:started",
        time="ASSIGNMENT:submitted",
    )
    inputs = _starting(table, "INPUT:")
    if "task" not in rows and inputs.shape[1]:
        rows["task"] = [" | ".join(cells) for cells in inputs.itertuples(index=False)]
    for name in ("task", "worker"):
        if name not in rows:
            raise InputError(
                f"{path} has no column ASSIGNMENT:{name}_id. "
                f"Download the results from Toloka again, with the {name} id."
            )
    fields = _starting(table, "OUTPUT:")
    gold = {name: _column(table, "GOLDEN:" + name.partition(":")[2]) for name in fields.columns}
    return Export(
        rows,
        fields,
        list(fields.columns),
        "OUTPUT:",
        _by_status(table, "ASSIGNMENT:status"),
        {name: known for name, known in gold.items() if known is not None},
    )


def _crowdflower(path: Path, table: pd.DataFrame) -> Export:
    rows = _pick(
        table, task="_unit_id", worker="_worker_id", started="_started_at", time="_created_at"
    )
    if "time" in rows and "started" in rows:  # The judgments of one page share their times.
        rows["assignment"] = rows["worker"] + " " + rows["started"] + " " + rows["time"]
    own = re.compile(r"_.*|orig_.*|.*_gold(_reason)?|worker.?id", re.IGNORECASE)
    fields = table.loc[:, [not own.fullmatch(name) for name in table.columns]]
    columns = {name: _column(table, f"{name}_gold") for name in fields.columns}
    gold = {name: known for name, known in columns.items() if known is not None}
    # The requester's own columns are the same in every row of a unit.
    varies = fields.groupby(rows["task"]).nunique().max() > 1
    likely = [name for name, varied in varies.items() if varied or name in gold]
    tainted = _column(table, "_tainted")
    return Export(
        rows,
        fields,
        list(map(str, likely)),
        left_out={} if tainted is None else {"marked as tainted": tainted.str.lower() == "true"},
        gold=gold,
        month_first=True,
    )


def _column(table: pd.DataFrame, title: str) -> pd.Series[str] | None:
    """The column with this title, or else with one that differs only in case or punctuation."""
    places = [n for n, name in enumerate(table.columns) if column_key(name) == column_key(title)]
    places.sort(key=lambda place: table.columns[place] != title)
    return table.iloc[:, places[0]] if places else None


def _pick(table: pd.DataFrame, **titles: str) -> pd.DataFrame:
    columns = {name: _column(table, title) for name, title in titles.items()}
    found = {name: column for name, column in columns.items() if column is not None}
    return pd.DataFrame(found, index=table.index)


def _starting(table: pd.DataFrame, prefix: str) -> pd.DataFrame:
    return table.loc[:, [name.lower().startswith(prefix.lower()) for name in table.columns]]


def _by_status(table: pd.DataFrame, title: str) -> dict[str, pd.Series[bool]]:
    if (status := _column(table, title)) is None:
        return {}
    unfinished = ("rejected", "expired", "skipped", "active", "abandoned", "returned")
    return {f"with the status {name}": status.str.lower() == name for name in unfinished}
