"""The two ways in which MTurk's forms hide an answer: as JSON, and as a column for each button."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import pandas as pd

from ...core.errors import InputError


def unpack_json(path: Path, column: pd.Series[str]) -> pd.DataFrame:
    """MTurk's crowd-form can put all of an assignment's answers in one cell, as JSON."""
    records = []
    for line, cell in column.items():
        try:
            content = json.loads(cell or "{}")
            (form,) = (content or [{}]) if isinstance(content, list) else [content]
            records.append(_flattened(form))
        except (ValueError, AttributeError, RecursionError):
            raise InputError(
                f"{path}, line {line}: {column.name} is not one form's answers in JSON"
            ) from None
    flat = pd.DataFrame(records, index=column.index, dtype=str)
    return flat.fillna("").add_prefix("Answer.")


def _flattened(form: dict[str, Any], prefix: str = "") -> dict[str, str]:
    cells: dict[str, str] = {}
    for key, value in form.items():
        if isinstance(value, dict):
            cells |= _flattened(value, f"{prefix}{key}.")
        elif value is not None:
            cells[prefix + key] = value.strip() if isinstance(value, str) else json.dumps(value)
    return cells


def join_buttons(fields: pd.DataFrame) -> pd.DataFrame:
    """MTurk gives each radio button a column of true and false: `Answer.mood.happy`, or
    `Answer.happy.on`. Each group of them becomes one column that names the button pressed."""
    groups: dict[str, dict[str, int]] = {}
    for place, name in enumerate(fields.columns):
        group, _, button = name.rpartition(".")
        if "." in group and fields.iloc[:, place].str.lower().isin(["true", "false", ""]).all():
            if button == "on":
                group, button = "Answer.*.on", group.partition(".")[2]
            groups.setdefault(group, {})[button] = place
    joined, used = {}, set[int]()
    for group, buttons in groups.items():
        pressed = pd.DataFrame(
            {button: fields.iloc[:, n].str.lower() == "true" for button, n in buttons.items()}
        )
        counts = pressed.sum(axis=1)
        # Check boxes end in `.on` too, and may all be off.
        if len(buttons) > 1 and counts.between(group == "Answer.*.on", 1).all():
            joined[group] = pressed.idxmax(axis=1).astype(str).where(counts == 1, "")
            used.update(buttons.values())
    others = fields.iloc[:, [n for n in range(fields.shape[1]) if n not in used]]
    return pd.concat([pd.DataFrame(joined, index=fields.index), others], axis=1)
