"""Argilla's records, each with its responses to each question: nested, as `to_json` and `to_disk`
write them, or flat, as in a Hugging Face data set."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ...core.errors import InputError
from ..tables import flat_table, json_text, place
from .exports import Export, by_status, column, lists_in
from .labels import ranked
from .nested import side_by_side

_NESTED, _USERS = "responses.", ".responses.users"


def matches(header: Sequence[str]) -> bool:
    nested = any(name.startswith(_NESTED) for name in header) and (
        "_server_id" in header or any(name.startswith("fields.") for name in header)
    )
    return nested or any(name.endswith(_USERS) for name in header)


def read(path: Path, table: pd.DataFrame) -> Export:
    answers: dict[tuple[int, str], dict[str, Any]] = {}
    statuses = {}
    for question, responses in _responses(path, table).items():
        for row, ones in enumerate(responses):
            for one in ones:
                key, value = (row, json_text(one.get("user_id"))), one.get("value")
                if (
                    isinstance(value, list)
                    and value
                    and all(isinstance(v, dict) and "rank" in v for v in value)
                ):
                    value = ranked(
                        [v.get("value") for v in sorted(value, key=lambda v: v["rank"] or 0)]
                    )
                answers.setdefault(key, {})[question] = value
                statuses[key] = json_text(one.get("status"))
    keys = sorted(answers)
    inputs = table.rename(columns=lambda name: name.removeprefix("fields."))
    inputs = inputs.iloc[[row for row, _ in keys]]
    ids = column(inputs, "id", "external_id", "_server_id")
    about = {
        "task": [str(row + 1) for row, _ in keys] if ids is None else ids.array,
        "worker": [user for _, user in keys],
        "status": [statuses[key] for key in keys],
    }
    rows = pd.DataFrame(about, index=inputs.index, dtype=str)
    fields = flat_table(path, [answers[key] for key in keys]).set_axis(inputs.index)
    left_out = by_status(rows, "status")
    return Export(
        rows, fields, list(fields.columns), left_out=left_out, inputs=inputs, blank="submitted"
    )


def _responses(path: Path, table: pd.DataFrame) -> dict[str, list[list[dict[str, Any]]]]:
    """For each question and record."""
    found = {}
    for title in table.columns:
        if title.endswith(_USERS):
            question = title.removesuffix(_USERS)
            titles = {"user_id": title, "value": f"{question}.responses"}
            titles["status"] = f"{question}.responses.status"
            there = {key: name for key, name in titles.items() if name in table}
            found[question] = side_by_side(path, table, there)
        elif title.startswith(_NESTED):
            responses = found[title.removeprefix(_NESTED)] = lists_in(path, table[title])
            odd = [not all(isinstance(one, dict) for one in ones) for ones in responses]
            if any(odd):
                raise InputError(f"{place(path, table, odd)}: {title} is not as Argilla writes it")
    return found
