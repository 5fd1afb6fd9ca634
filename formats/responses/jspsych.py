"""Turns jsPsych's row for each trial into a row for each respondent."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from pathlib import Path

import pandas as pd

from ...core.errors import InputError
from ..tables import column_key, place

_PEOPLE = (
    "subject", "subjectid", "participant", "participantid", "prolificpid", "workerid", "runid",
)  # fmt: skip


def is_trials(table: pd.DataFrame) -> bool:
    return {"trial_type", "trial_index", "response"} <= set(table.columns)


def by_respondent(trials: pd.DataFrame, where: Path) -> pd.DataFrame:
    """The answers to `survey-likert` and `survey-multi-choice` pages, and the seconds on those."""
    by_key = {column_key(name): name for name in trials.columns}
    person = next((by_key[key] for key in _PEOPLE if key in by_key), None)
    if person is None:
        raise InputError(f"{where} holds jsPsych's trials, and needs a column named subject")
    pages = trials[trials["trial_type"].isin(["survey-likert", "survey-multi-choice"])]
    rows: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for line, page in pages.iterrows():
        try:
            answers = dict(json.loads(page["response"]))
        except (ValueError, TypeError):
            at = place(where, pages, pd.Series(pages.index == line, pages.index))
            raise InputError(f"{at}: the response is not a page of answers in JSON") from None
        # A page's node stays the same if the pages are shuffled, and its index does not.
        node = re.sub(r"\W", "_", page.get("internal_node_id") or page["trial_index"])
        for name, answer in answers.items():
            is_unique = not re.fullmatch(r"Q\d+", name) and name not in rows[page[person]]
            item = name if is_unique else f"page_{node}_{name}"
            rows[page[person]][item] = "" if answer is None else str(answer)
        if page.get("rt"):
            rows[page[person]][f"page_{node}_rt_seconds"] = f"{page['rt']}e-3"
    table = pd.DataFrame([{"respondent": name, **row} for name, row in rows.items()])
    return table.fillna("").set_axis(pd.RangeIndex(1, len(table) + 1, name="respondent"))
