"""The two ways in which MTurk's forms hide an answer: as JSON, and as a column for each button."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...core.arrays import Bools
from ...core.errors import InputError

Groups = dict[str, dict[str, str]]
"""For each question, its options and the titles of their columns."""

_UNNAMED = re.compile(r"[^.]*\.(.+)\.(on|\1)")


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
    pressed = {}
    for title, cells in fields.loc[:, ~fields.columns.duplicated(keep=False)].items():
        words = cells.str.lower()
        if words.isin(["true", "false", ""]).all():
            pressed[str(title)] = (words == "true").to_numpy()
    groups = _named_groups(pressed, len("Answer."))
    used = {title for buttons in groups.values() for title in buttons.values()}
    groups |= _unnamed_groups({title: on for title, on in pressed.items() if title not in used})
    joined = {}
    for group, buttons in groups.items():
        on = np.column_stack([pressed[title] for title in buttons.values()])
        joined[group] = np.where(on.any(axis=1), np.array(list(buttons))[on.argmax(axis=1)], "")
        used.update(buttons.values())
    others = fields.loc[:, ~fields.columns.isin(used)]
    return pd.concat([pd.DataFrame(joined, index=fields.index, dtype=str), others], axis=1)


def _named_groups(pressed: dict[str, Bools], start: int) -> Groups:
    """Both a question's name and an option may hold dots. The name is the shortest start of the
    titles under which no two buttons are ever pressed together."""
    by_name: dict[str, dict[str, Bools]] = {}
    for title, on in pressed.items():
        if (dot := title.find(".", start)) > 0:
            by_name.setdefault(title[:dot], {})[title] = on
    groups: Groups = {}
    for name, buttons in by_name.items():
        if len(buttons) < 2 or all(title.endswith(".on") for title in buttons):
            continue
        if np.sum(list(buttons.values()), axis=0).max() <= 1:
            groups[name] = {title[len(name) + 1 :]: title for title in buttons}
        else:
            groups |= _named_groups(buttons, len(name) + 1)
    return groups


def _unnamed_groups(pressed: dict[str, Bools]) -> Groups:
    """Check boxes end in `.on` too. Radio buttons exclude each other, and few people skip them."""
    found: list[tuple[dict[str, str], Bools]] = []
    for title, on in pressed.items():
        if match := _UNNAMED.fullmatch(title):
            free = next((group for group in found if not (group[1] & on).any()), None)
            if free is None:
                found.append(free := ({}, np.zeros(len(on), dtype=bool)))
            free[0][match[1]] = title
            free[1][on] = True
    if not all(len(buttons) > 1 and answered.mean() > 0.5 for buttons, answered in found):
        return {}
    if len(found) == 1:
        return {"Answer.*.on": found[0][0]}
    return {"Answer." + "/".join(buttons): buttons for buttons, _ in found}
