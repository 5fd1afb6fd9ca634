"""Finds the rating items in a file of survey responses, and reads their answers as points."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.words import some_of
from .columns import SurveyColumn
from .export import SurveyFile, read_export
from .items import GIVE_AN_ORDER, LeftOut, questions, ratings
from .labels import numbered, plain
from .names import columns_named, families_by_name
from .orders import Order, follow_labels, follow_survey
from .points import read_ends, read_words, refuse_gaps, shift_codes
from .times import read_seconds, time_columns


@dataclass(frozen=True)
class Responses:
    respondents: pd.Series[Any]
    items: list[str]
    answers: Floats
    """[respondent, item], with NaN for a missing answer."""
    notes: list[str]
    seconds: dict[str, Floats] = field(default_factory=dict)
    """Each column of times by its name, with NaN for a missing one."""


def read_responses(
    source: Path | pd.DataFrame,
    items: Sequence[str] | None,
    missing: Iterable[str],
    *,
    labels: Sequence[Order] = (),
    seconds: Sequence[str] | None = None,
    ends: tuple[float, float] | None = None,
    encoding: str | None = None,
) -> Responses:
    export, blanks = read_export(source, encoding), {plain(code) for code in missing}
    names = list(export.table.columns)
    times = {}
    for place in time_columns(names, seconds):
        try:
            times[place] = read_seconds(export, place, blanks)
        except InputError as error:
            if seconds:
                raise
            export.notes.append(f"Left out a column of times. {error}")
    left_out: LeftOut = defaultdict(list)
    if items:
        places = columns_named(items, names)
        times = {place: times[place] for place in times if seconds or place not in places}
    else:
        places = questions(export, {*times, *time_columns(names, None)}, left_out)
    columns = [SurveyColumn(names[place], export.table.iloc[:, place], blanks) for place in places]
    readings = _read_labels(export, columns, labels, ends)
    if not items:
        columns = ratings(export, columns, left_out)

    notes = [f"Left out, {why}: {some_of(found)}" for why, found in left_out.items() if found]
    if not columns:
        hint = "It needs a row for each respondent and a column for each item"
        raise InputError(". ".join([f"{export.where} has no column of ratings", *notes, hint]))
    for column in columns:
        column.refuse_strays(export.where, GIVE_AN_ORDER)
    if ends is None:
        refuse_gaps(export, _families(columns))
    for code in sorted(blanks):
        count = sum(column.blanked[code] for column in columns)
        readings.append(f"--missing {code} matched {count:,} of the answers")
    if coded := [column.name for column in columns if column.codes]:
        codes = sorted({code for column in columns for code in column.codes})
        readings.append(f"Took {' and '.join(codes)} for a missing answer in: {some_of(coded)}")
    if unread := [column.name for column in columns if column.words]:
        readings.append(f"Took None for a missing answer in: {some_of(unread)}")
    return Responses(
        export.respondents,
        [column.name for column in columns],
        np.column_stack([column.values() for column in columns]),
        [*export.notes, *notes, *readings],
        {names[place]: found for place, found in times.items()},
    )


def _read_labels(
    export: SurveyFile,
    columns: list[SurveyColumn],
    labels: Sequence[Order],
    ends: tuple[float, float] | None,
) -> list[str]:
    """What the user says comes first, then the survey's file, and then what can be worked out."""
    lists = [order for order in labels if not isinstance(order, Path)]
    at_ends = [order for order in lists if _labels_ends(order, columns)]
    notes = []
    for order in (order for order in lists if order not in at_ends):
        notes.append(follow_labels(order, columns))
        if not notes[-1]:
            raise InputError(_no_column_fits(export, order, columns))
    for path in (order for order in labels if isinstance(order, Path)):
        notes.append(follow_survey(path, columns))
        if not notes[-1]:
            raise InputError(f"no question in {path} has the answers of a column of {export.where}")
    families = _families(columns)
    unsettled = [[column for column in family if not column.settled] for family in families]
    return [
        *notes,
        *read_ends(unsettled, at_ends),
        *read_words(unsettled),
        *shift_codes(families, ends, is_qualtrics=export.is_qualtrics),
    ]


def _families(columns: Sequence[SurveyColumn]) -> list[list[SurveyColumn]]:
    names = [column.name for column in columns]
    return [[columns[place] for place in family] for family in families_by_name(names)]


def _labels_ends(order: Sequence[str], columns: Sequence[SurveyColumn]) -> bool:
    """Whether these are the words around the numbers of a scale, and not a whole scale."""
    labels = set(map(plain, order))
    between = (one.numbers for one in columns if one.strays and set(one.strays) <= labels)
    return 1 < len(labels) <= 3 and not any(map(numbered, labels)) and any(between)


def _no_column_fits(
    export: SurveyFile, order: Sequence[str], columns: Sequence[SurveyColumn]
) -> str:
    listed = set(map(plain, order))
    problem = f"no column of {export.where} is on the scale {', '.join(order)}"
    nearest = max(columns, key=lambda column: len(listed & column.counts.keys()), default=None)
    if nearest is None or not (others := nearest.counts.keys() - listed) < nearest.counts.keys():
        return problem
    unlisted = some_of([repr(nearest.written[label]) for label in sorted(others)])
    return f"{problem}. {nearest.name} also holds {unlisted}: add it to --labels or --missing"
