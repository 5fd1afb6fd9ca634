"""Prodigy's `db-out`: a line an annotation. A choice's answer is the list `accept`. Any other
question's is `answer`: accept, reject or ignore."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ...core.errors import InputError
from .exports import Export, lists_in, varying
from .labels import ticked

COLUMNS = {"task": "_task_hash", "worker": "_annotator_id"}
_MARKS = ("spans", "audio_spans", "relations")


def matches(header: Sequence[str]) -> bool:
    return "answer" in header and ("_task_hash" in header or "_input_hash" in header)


def read(path: Path, table: pd.DataFrame) -> Export:
    def cells(name: str) -> pd.Series[str]:
        return table[name] if name in table else pd.Series("", table.index, str, name)

    def either(one: str, other: str) -> pd.Series[str]:
        return cells(one).where(cells(one) != "", cells(other))

    rows = pd.DataFrame({"task": either("_task_hash", "_input_hash"), "time": cells("_timestamp")})
    if ((workers := either("_annotator_id", "_session_id")) != "").any():
        rows["worker"] = workers
    left_out = {"that the annotator ignored": table["answer"] == "ignore"}
    likely = ["answer"]
    if (is_choice := (cells("accept") != "") | (cells("options") != "")).any():
        table, likely = table.assign(accept=cells("accept")), ["accept"]
        left_out["whose choice the annotator rejected"] = is_choice & (table["answer"] == "reject")
        left_out["that offer no choice"] = ~is_choice
        if (cells("_input_hash") != "").all():
            # The task's hash depends on the order of the options, which recipes may shuffle.
            offered = [
                ticked([one.get("id") if isinstance(one, dict) else one for one in options])
                for options in lists_in(path, cells("options"))
            ]
            question = [table["_input_hash"].to_numpy(), cells("label").to_numpy(), offered]
            rows["task"] = rows["task"].groupby(question).transform("min")
    else:
        views, marks = cells("_view_id"), table.filter(items=_MARKS)
        is_drawn = views.str.endswith("_manual").any() or bool(varying(marks, rows["task"]))
        is_form = views.isin(["blocks", "relations", "text_input"]).any()
        all_accepted = not (table["answer"] == "reject").any()
        if is_drawn or (is_form and all_accepted and marks.shape[1]):
            raise InputError(f"{path} holds spans or regions drawn by hand, which cannot be read")
        if is_form and all_accepted:  # Accepting only sends the form.
            likely = []
    return Export(rows, table, likely, left_out=left_out)
