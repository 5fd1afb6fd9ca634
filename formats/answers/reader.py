"""Reads files of answers and of true labels: plain tables, and platforms' exports."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ...core.errors import InputError
from ..spreadsheet import from_text
from ..tables import describe_columns, has_columns, pick_columns, read_table
from .columns import choose_columns, short_name
from .exports import TASK, Export, platform_of, read_export
from .labels import about_labels, is_missing, to_numbers
from .times import timing

_TRUTH = {"task": TASK, "truth": ("label", "answer", "gold", "true_label")}


@dataclass(frozen=True)
class AnswerFile:
    answers: pd.DataFrame
    """`task`, `worker` and `label` as text, one row for each (task, worker). If times were asked
    for and the file has them, `time` holds seconds from the midnight before the first answer, and
    `seconds` the answer's even share of its assignment's work time, or NaN."""
    notes: list[str]
    """What was read and what was left out, in sentences."""


def read_answers(
    path: Path,
    *,
    times: bool = False,
    answer: Sequence[str] = (),
    task: str | None = None,
    worker: str | None = None,
    wide: bool = False,
    missing: Sequence[str] = (),
    numbers: tuple[float, float] | None = None,
) -> AnswerFile:
    """Rows that the platform does not count are left out, and then blank labels. Of the rest, a
    worker's last row for a task counts. `answer` names the answers' columns, with `*` for any
    text; if there are several, each is a task of its own, named `TASK:COLUMN`."""
    export = read_export(path, times=times, task=task, worker=worker, wide=wide)
    kept, counts = _counted(export)
    if kept.empty:
        raise InputError(" ".join([f"{path} holds no answers.", *_left_out(path, counts)]))
    columns = choose_columns(path, export, kept, answer)
    table = _one_a_row(export, export.fields.loc[kept, columns])
    blank = (table["label"] == "") | is_missing(table["label"], missing)
    table = table[~blank]
    if table.empty:
        raise InputError(f"{path} holds no answers")
    rows = export.rows.loc[table.index.unique()]
    _refuse_blanks(path, rows[["task", "worker"]])
    if times:
        table = _timed(path, export, rows, table)
    repeated = table.duplicated(["task", "worker"], keep="last")
    unit = "row" if len(columns) == 1 else "answer"
    later = {
        "with a blank label": int(blank.sum()),
        "that a later row for the same task and worker replaces": int(repeated.sum()),
    }
    notes = [*_left_out(path, counts), *_left_out(path, later, unit)]
    notes += _about_columns(path, export, columns) if not answer else []
    if numbers:
        table = table.assign(label=to_numbers(path, table["label"], numbers).to_numpy())
    else:
        notes += about_labels(path, table["label"])
    return AnswerFile(table[~repeated].reset_index(drop=True), notes)


def read_truth(
    path: Path,
    *,
    answer: Sequence[str] = (),
    task: str | None = None,
    missing: Sequence[str] = (),
    numbers: tuple[float, float] | None = None,
) -> pd.Series[Any]:
    """The true label of each task. A blank label means that it is not known. From a Toloka or
    CrowdFlower export, these are the known answers to its control tasks."""
    wanted = _TRUTH | {"task": (*TASK, *filter(None, [task]))}
    table = read_table(
        path,
        lambda cells: has_columns(wanted)(cells) or platform_of(cells) is not None,
        describe_columns(_TRUTH),
    )
    if reader := platform_of(list(table.columns)):
        table = _known_answers(path, reader(path, table), answer)
    else:
        table = pick_columns(path, table, wanted).map(from_text)
    table = table[(table["truth"] != "") & ~is_missing(table["truth"], missing)]
    if numbers:
        table = table.assign(truth=to_numbers(path, table["truth"], numbers).to_numpy())
    table = table.drop_duplicates()
    if table.empty:
        raise InputError(f"{path} holds no labels that are known to be true")
    _refuse_blanks(path, table)
    if (again := table["task"].duplicated()).any():
        task = table["task"][again].iloc[0]
        first, second = table.index[table["task"] == task][:2]
        raise InputError(f"{path}, lines {first} and {second}: task {task!r} has two true labels")
    return table.set_index("task")["truth"]


def check_truth_fits(path: Path, truth: pd.Series[str], answers: pd.DataFrame) -> None:
    """Refuse a truth file that spells tasks or labels otherwise than the answers do."""
    for what, ours, theirs in (
        ("task", truth.index, answers["task"]),
        ("label", truth, answers["label"]),
    ):
        if ours.dtype.kind != "f" and not ours.isin(theirs.unique()).any():
            raise InputError(
                f"{path} has no {what} in common with the answers: "
                f"it has {next(iter(ours))!r} where they have {theirs.iloc[0]!r}"
            )


def _counted(export: Export) -> tuple[pd.Index, dict[str, int]]:
    """The lines that the platform counts, and how many it does not for each reason."""
    kept, counts = pd.Series(True, index=export.rows.index), {}
    for why, rows in export.left_out.items():
        counts[why] = int((kept & rows).sum())
        kept &= ~rows
    return export.rows.index[kept], counts


def _one_a_row(export: Export, fields: pd.DataFrame) -> pd.DataFrame:
    """`task`, `worker` and `label` for each cell, in order of line."""
    ids = export.rows.loc[fields.index, ["task", "worker"]]
    if fields.shape[1] == 1:
        return ids.assign(label=fields.iloc[:, 0])
    parts = [
        ids.assign(task=ids["task"] + ":" + short_name(export, name), label=fields[name])
        for name in fields.columns
    ]
    return pd.concat(parts).sort_index(kind="stable")


def _timed(path: Path, export: Export, rows: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    found = timing(path, rows, month_first=export.month_first).loc[table.index]
    if "seconds" in found:
        assignment = rows.get("assignment", rows.index.to_series()).loc[table.index]
        found["seconds"] /= assignment.map(assignment.value_counts()).to_numpy()
    return table.assign(**{name: found[name].to_numpy() for name in found.columns})


def _known_answers(path: Path, export: Export, answer: Sequence[str]) -> pd.DataFrame:
    if not export.gold:
        raise InputError(f"{path} is an export with no known answers. Give a file of task,truth.")
    columns = choose_columns(path, export, _counted(export)[0], answer)
    gold = pd.DataFrame({name: export.gold.get(name, "") for name in columns}, export.rows.index)
    table = _one_a_row(export, gold)
    # CrowdFlower lists several answers, one a line, where any of them passes.
    table = table[~table["label"].str.contains("\n")]
    return table[["task", "label"]].rename(columns={"label": "truth"})


def _left_out(path: Path, counts: dict[str, int], unit: str = "row") -> list[str]:
    return [
        f"{path.name}: left out {count:,} {unit}{'s' * (count != 1)} {why}."
        for why, count in counts.items()
        if count
    ]


def _about_columns(path: Path, export: Export, columns: list[str]) -> list[str]:
    others = [n for n in export.likely if n not in columns and (export.fields[n] != "").any()]
    if len(columns) == 1 and not others:
        return []
    read = columns[0] if len(columns) == 1 else f"{len(columns)} columns, each a task of its own"
    passed_over = f", and not from {', '.join(others)}" if others else ""
    return [f"{path.name}: read the answers from {read}{passed_over}."]


def _refuse_blanks(path: Path, table: pd.DataFrame) -> None:
    for name in table.columns:
        if (blank := table[name] == "").any():
            raise InputError(f"{path}, line {blank.idxmax()}: the {name} is blank")
