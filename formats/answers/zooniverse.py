"""Zooniverse's classifications: a row for each volunteer and subject, with the answer to each of
the workflow's questions as JSON in `annotations`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ...core.errors import InputError
from ..tables import flat_table, json_text
from .exports import Export, lists_in, pick
from .labels import ticked

COLUMNS = {"task": "subject_ids", "worker": "user_name"}


def matches(header: Sequence[str]) -> bool:
    return {"classification_id", "annotations", "workflow_id"} <= set(header)


def read(path: Path, table: pd.DataFrame) -> Export:
    # Each workflow numbers its questions from T0.
    prefixes = (
        table["workflow_id"] + "." if table["workflow_id"].nunique() > 1 else [""] * len(table)
    )
    answers = [
        {prefix + question: label for question, label in _answers(annotations)}
        for prefix, annotations in zip(prefixes, lists_in(path, table["annotations"]), strict=True)
    ]
    fields = flat_table(path, answers).set_axis(table.index)
    if fields.columns.empty:
        raise InputError(f"{path} holds no answers")
    drawn = [name for name in fields.columns if fields[name].str.startswith("[{").any()]
    marks = pick(table, gold="gold_standard")
    is_gold = marks.map(str.lower).eq("true").any(axis=1)
    return Export(
        pick(table, **COLUMNS, time="created_at"),
        fields,
        [name for name in fields.columns if name not in drawn] or drawn,
        gold={name: fields[name].where(is_gold, "") for name in fields.columns if is_gold.any()},
        blank="absent",  # A workflow can branch past a question.
    )


def _answers(annotations: list[Any]) -> Iterator[tuple[str, str]]:
    for one in (one for one in annotations if isinstance(one, dict)):
        question, value = json_text(one.get("task")), one.get("value")
        if not isinstance(value, list):
            yield question, json_text(value)
        elif not any(isinstance(part, dict) for part in value):
            yield question, ticked(value)
        elif all("task" in part for part in value):  # Several questions on one page.
            yield from _answers(value)
        elif all("choice" in part for part in value):  # A survey of species.
            yield question, ticked(list({part["choice"] for part in value}))
        elif all("select_label" in part for part in value):  # Menus, each within the last.
            chosen = (json_text(part.get("label", part.get("value"))) for part in value)
            yield question, " > ".join(filter(None, chosen))
        else:  # A drawing, which is refused if it is chosen.
            yield question, json_text(value)
