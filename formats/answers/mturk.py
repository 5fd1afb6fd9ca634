"""Amazon Mechanical Turk's batch results: a row an assignment."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ..tables import column_key
from .exports import Export, by_status, column, pick, starting
from .mturk_forms import join_buttons, unpack_json
from .names import REMARKS

_ENOUGH_ROWS = 10  # For an answer that always equals some input to be no coincidence.


def matches(header: Sequence[str]) -> bool:
    answered = any(name.lower().startswith("answer.") for name in header)
    return answered and {"hitid", "workerid"} <= set(map(column_key, header))


def read(path: Path, table: pd.DataFrame) -> Export:
    rows = pick(
        table,
        task="HITId",
        worker="WorkerId",
        started="AcceptTime",
        time="SubmitTime",
        seconds="WorkTimeInSeconds",
    )
    left_out = by_status(table, "AssignmentStatus")
    if (marks := column(table, "Reject")) is not None:
        left_out["marked in the Reject column"] = marks != ""
    fields = starting(table, "Answer.")
    for name in [name for name in fields.columns if column_key(name) == "answertaskanswers"]:
        fields = pd.concat([fields.drop(columns=name), unpack_json(path, fields[name])], axis=1)
    choices = join_buttons(fields)
    buttons = [name for name in fields.columns if name not in choices]
    echoes = _echoes(choices, starting(table, "Input."))
    return Export(
        rows,
        pd.concat([choices, fields[buttons]], axis=1),
        [name for name in choices.columns if name not in echoes],
        "Answer.",
        left_out,
        many_tasks=True,
        month_first=True,
        notes=[f"{name} only repeats {source}." for name, source in echoes.items()],
    )


def _echoes(answers: pd.DataFrame, inputs: pd.DataFrame) -> dict[str, str]:
    """A form's hidden fields come back as answers. Each is given with the input that it repeats."""
    echoes, has_other = {}, False
    for title, cells in answers.items():
        name, given = str(title).partition(".")[2], cells != ""
        for source, values in inputs.items():
            same_name = column_key(str(source).partition(".")[2]) == column_key(name)
            enough = 1 if same_name else _ENOUGH_ROWS
            if given.sum() >= enough and (cells == values)[given].all():
                echoes[str(title)] = str(source)
                break
        else:
            has_other |= bool(given.any()) and not REMARKS.fullmatch(name.lower())
    return echoes if has_other else {}
