"""Finds the respondents' rows in a Qualtrics export, an SPSS file or a plain table."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ...core.files import open_source
from ..tables import TableFile, column_key, read_table
from ..tables.numbers import refuse_sums
from . import jspsych, spss
from .labels import NUMBER

IDS = (
    "responseid", "respondentid", "respondent", "participantid", "participant", "subjectid",
    "subject", "id", "workerid", "prolificpid", "userid", "recordid", "caseid", "case", "pid",
    "personid", "person", "name", "row", "index", "unnamed0", "",
)  # fmt: skip
_QUALTRICS = ("responseid", "distributionchannel", "recordeddate", "durationinseconds")
_TRIALS = {
    "status": r"(?:1|2|9|17)(?:\.0+)?|(?:offline )?(?:survey )?(?:preview|test)(?: spam)?",
    "distributionchannel": "preview|test",
}
"""How Qualtrics marks the author's own previews, and the responses that it generates."""
_RULE = "[-=_`\u2013\u2014]*"


@dataclass(frozen=True)
class SurveyFile:
    table: pd.DataFrame
    """Text, with a row for each respondent. The index holds its line in the file."""
    respondents: pd.Series[Any]
    """The ids, which keep their type and values if the source is a frame."""
    import_ids: list[str]
    """Qualtrics' own name for each column, where the file has them."""
    is_qualtrics: bool
    where: Path
    notes: list[str]


def read_export(source: Path | pd.DataFrame, encoding: str | None = None) -> SurveyFile:
    where = Path("the table") if isinstance(source, pd.DataFrame) else source
    notes: list[str] = []
    if encoding and (isinstance(source, pd.DataFrame) or source.suffix in spss.SUFFIXES):
        raise InputError(f"--encoding has no effect on {where}")
    table, import_ids = _below_headers(_as_text(source, encoding, notes))
    if has_trials := jspsych.is_trials(table):
        table = jspsych.by_respondent(table, where)
    table = _without_rules(table, notes)
    if table.empty:
        raise InputError(f"{where} holds no responses")
    refuse_sums(where, table.iloc[:, 0], "respondent")
    keys = list(map(column_key, table.columns))
    id_places = (keys.index(key) for key in IDS if key in keys)
    at = next((place for place in id_places if table.iloc[:, place].ne("").any()), None)
    respondents: pd.Series[Any]
    if isinstance(source, pd.DataFrame) and not has_trials:
        rows = source.iloc[table.index]
        respondents = rows.index.to_series() if at is None else rows.iloc[:, at]
        table = table.set_axis(rows.index)
    else:
        numbers = pd.Series(np.arange(1, len(table) + 1).astype(str))
        respondents = numbers if at is None else table.iloc[:, at]

    is_qualtrics = bool(import_ids or set(keys) & set(_QUALTRICS))
    is_trial = np.zeros(len(table), dtype=bool)
    # Other tools have a `status` too, in which 1 is a finished response.
    if import_ids or sum(key in keys for key in (*_QUALTRICS, "ipaddress", "finished")) > 1:
        for key in _TRIALS.keys() & keys:
            cells = table.iloc[:, keys.index(key)]
            is_trial |= cells.str.fullmatch(_TRIALS[key], case=False).to_numpy(dtype=bool)
    if is_trial.all():
        raise InputError(
            f"{where} holds only previews and test responses. To screen those, remove the columns "
            "Status and DistributionChannel."
        )
    if is_trial.any():
        notes.append(f"Left out, as previews and test responses: {is_trial.sum():,} rows")
    kept = respondents[~is_trial].reset_index(drop=True)
    return SurveyFile(table[~is_trial], kept, import_ids, is_qualtrics, where, notes)


def _as_text(source: Path | pd.DataFrame, encoding: str | None, notes: list[str]) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        texts = source.astype(object).where(source.notna(), "").astype(str)
        return texts.rename(columns=str).reset_index(drop=True)
    if (opened := open_source(source)).suffix in spss.SUFFIXES:
        return spss.read_spss(opened)
    file = TableFile(opened, encoding=encoding, has_option=True)
    return read_table(file, _is_header, "three or more named columns", notes)


def _is_header(cells: Sequence[str]) -> bool:
    """Items can be named by number, but then no number comes twice, as answers do."""
    named = [cell for cell in cells if cell]
    numbers = [cell for cell in named if NUMBER.fullmatch(cell)]
    return len(named) >= 3 and len(set(numbers)) == len(numbers)


def _below_headers(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Under its columns' names, Qualtrics writes the questions and then, in CSV, their ids."""
    if table.empty:
        return table, []
    is_ids = table.iloc[:, 0].str.contains("ImportId") | table.iloc[:, -1].str.contains("ImportId")
    # Exports that were joined end to end repeat these rows.
    like_first = (table == table.iloc[0]).all(axis=1)
    if is_ids.iloc[:2].any():
        return table[~(like_first | is_ids)], table.iloc[int(is_ids.argmax())].tolist()
    if table.iloc[0, 0] == "ResponseID":  # The legacy export names these V1, V2...
        pairs = zip(table.columns, table.iloc[0], strict=True)
        names = [text if re.fullmatch(r"V\d+", name) else name for name, text in pairs]
        return table[~like_first].set_axis(names, axis=1), []
    keys = list(map(column_key, table.columns))
    if "collectorid" in keys and table.iloc[0, keys.index("collectorid")] == "":
        return table[~like_first].set_axis(_surveymonkey_names(table), axis=1), []
    for key in ("startdate", "durationinseconds", "progress", "responseid"):
        if key in keys:
            cell = str(table.iloc[0, keys.index(key)])
            is_title = "response" in cell.casefold() or (key != "responseid" and cell[:1].isalpha())
            return table[~like_first] if is_title and not re.search(r"\d", cell) else table, []
    return table, []


def _surveymonkey_names(table: pd.DataFrame) -> list[str]:
    """A question stands over the first of its columns only, and a second row names each column."""
    titles = pd.Series(table.columns).replace(r"^(?:Unnamed: \d+)?$", None, regex=True)
    questions = titles.groupby(titles.notna().cumsum())
    numbered = titles.ffill() + "_" + (questions.cumcount() + 1).astype(str)
    names = numbered.where(questions.transform("size") > 1, titles)
    is_text = table.iloc[0].str.contains("Open-Ended|please specify", case=False).to_numpy()
    return names.mask(is_text, names + "_TEXT").tolist()


def _without_rules(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A row of dashes, such as one for units or a line under the header, is nobody."""
    is_rule = np.ones(len(table), dtype=bool)
    for place in range(table.shape[1]):
        if not is_rule.any():
            return table
        is_rule[is_rule] = table.iloc[is_rule, place].str.fullmatch(_RULE).to_numpy(dtype=bool)
    is_rule[is_rule] = (table[is_rule] != "").any(axis=1).to_numpy(dtype=bool)
    if is_rule.any():
        notes.append(f"Left out, as nothing but dashes: {is_rule.sum():,} of the rows")
    return table[~is_rule]
