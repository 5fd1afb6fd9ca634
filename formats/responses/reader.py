"""Finds the respondents and the rating items in a Qualtrics export or a plain table."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import pandas as pd

from ...core.arrays import Floats
from ...core.errors import InputError, suggest
from ...core.words import some_of
from ..tables import column_key, read_table
from .labels import Rung, numbered, rungs, scale_points

_IDS = (
    "responseid", "respondentid", "respondent", "participantid", "participant", "subjectid",
    "subject", "id", "workerid", "prolificpid", "userid", "recordid", "caseid", "case", "pid",
    "personid", "person", "name", "row", "index", "unnamed0", "",
)  # fmt: skip
_NOT_A_RATING = re.compile(
    r"(?:start|end|recorded)?(?:date|time)|timestamp|status|progress|finished|duration\w*|seconds"
    r"|minutes|ipaddress|recipient\w+|external\w*reference|location\w+|distributionchannel"
    r"|userlanguage|q(?:recaptcha|relevantid|totalduration|ballot)\w*|age|gender|sex|race"
    r"|ethnicity|education|income|country|year|wave|cond(?:ition)?|group|treatment|weight|total"
    r"|score|consent\d*|(?:attention|attn|att)check\d*|attention|attn\d*|imc\d*"
    r"|\w+(?:firstclick|lastclick|pagesubmit|clickcount|npsgroup)"
)
_NOT_CHOSEN = re.compile(r"_(?:TEXT|DO|RANK|GROUP|CLICK|PAGE_SUBMIT|NPS)(?![a-z])|choiceId")
_BLANKS = frozenset(
    {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "#null!", "none", ".", "-", "-99", "-999"}
    | {"not applicable", "don't know", "i don't know", "prefer not to say", "prefer not to answer"}
)
_SUMS = ("total", "totals", "sum", "mean", "average")
_CODES = (-9, 99, 999)
"""Missing answers too, in a column that otherwise holds scale points."""
_LOWEST, _HIGHEST = -5, 11
_NUMBER = re.compile(r"[-+]?\d{1,15}(?:\.\d*|,0+)?(?:[eE][-+]?\d{1,2})?")
_TICKS = re.compile(r"\d+(?:,\d+)+")


@dataclass(frozen=True)
class Responses:
    respondents: list[str]
    items: list[str]
    answers: Floats
    """[respondent, item], with NaN for a missing answer."""
    notes: list[str]


def read_responses(
    source: Path | pd.DataFrame, items: Sequence[str] | None, missing: Iterable[str]
) -> Responses:
    where = "the table" if isinstance(source, pd.DataFrame) else str(source)
    table, import_ids = _below_headers(_as_text(source))
    if len(table) and column_key(str(table.iloc[-1, 0])) in _SUMS:
        raise InputError(f"{where}, line {table.index[-1]}: this row is no respondent. Remove it.")
    if table.empty:
        raise InputError(f"{where} holds no responses")
    names = list(table.columns)
    keys = list(map(column_key, names))
    id_columns = (keys.index(key) for key in _IDS if key in keys)
    id_column = next((place for place in id_columns if table.iloc[:, place].ne("").any()), None)
    blanks = _BLANKS | {_plain(code) for code in missing}
    left_out: defaultdict[str, list[str]] = defaultdict(list)

    columns = []
    for place in columns_named(items, names) if items else range(len(names)):
        is_question = not import_ids or "QID" in import_ids[place]
        if not items and (not is_question or keys[place] in _IDS):
            continue
        column = _Column(names[place], table.iloc[:, place], blanks)
        if items:
            columns.append(column)
        elif _NOT_A_RATING.fullmatch(keys[place]):
            left_out["by its name"].append(column.name)
        elif _NOT_CHOSEN.search(import_ids[place] if import_ids else "") or column.is_text:
            left_out["not ratings"].append(column.name)
        elif not column.labels:
            left_out["empty"].append(column.name)
        else:
            columns.append(column)
    if not items and 2 * sum(column.on_a_scale for column in columns) >= len(columns):
        left_out["not on a rating scale"] = [one.name for one in columns if not one.on_a_scale]
        columns = [column for column in columns if column.on_a_scale]

    notes = [f"Left out, {why}: {some_of(found)}" for why, found in left_out.items() if found]
    if not columns:
        hint = "Export numeric values rather than choice text, or name the columns with --items"
        raise InputError(". ".join([f"{where} has no column of ratings", *notes, hint]))
    points = scale_points(rung for column in columns for rung in column.rungs.values())
    notes += _label_notes(columns, points)
    if coded := [column.name for column in columns if column.codes]:
        codes = sorted({code for column in columns for code in column.codes})
        notes.append(f"Took {' and '.join(codes)} for a missing answer in: {some_of(coded)}")
    return Responses(
        [str(row + 1) for row in range(len(table))]
        if id_column is None
        else table.iloc[:, id_column].tolist(),
        [column.name for column in columns],
        np.column_stack([column.values(points, where) for column in columns]),
        notes,
    )


def columns_named(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    """The places of names, of patterns such as `Q5_*` and of ranges such as `A1..O5`."""
    keys = [name.casefold() for name in names]

    def place(name: str) -> int:
        if name.casefold() not in keys:
            raise InputError(f"there is no item named {name!r}. {suggest(name, names)}")
        return names.index(name) if name in names else keys.index(name.casefold())

    places: list[int] = []
    for name in wanted:
        first, is_range, last = name.partition("..")
        matching = [n for n, key in enumerate(keys) if fnmatchcase(key, name.casefold())]
        if name.casefold() in keys or not (is_range or matching):
            places.append(place(name))
        elif is_range:
            low, high = sorted((place(first), place(last)))
            places += range(low, high + 1)
        else:
            places += matching
    return list(dict.fromkeys(places))


class _Column:
    """Reads each distinct label once."""

    def __init__(self, name: str, cells: "pd.Series[str]", blanks: frozenset[str]) -> None:
        self.name, self.cells = name, cells
        counts = cells.value_counts(sort=False)
        self.labels = [str(label) for label in counts.index if _plain(str(label)) not in blanks]
        self.numbers = {
            label: number for label in self.labels if (number := _number(label)) is not None
        }
        rest = {label: n for label, n in self.numbers.items() if n not in _CODES}
        self.on_a_scale = all(_LOWEST <= n <= _HIGHEST for n in rest.values()) and (
            bool(rest) or not self.numbers
        )
        self.codes = self.numbers.keys() - rest.keys() if self.on_a_scale else set()
        self.rungs = {} if self.numbers else rungs(self.labels) or {}
        self.strays = [one for one in self.labels if one not in self.numbers | self.rungs]
        # A few words among many scale points are slips to report, not a column of text.
        self.is_text = bool(self.strays) and (
            not self.on_a_scale
            or any(map(_TICKS.fullmatch, self.strays))
            or counts[self.strays].sum() > 0.2 * counts[self.labels].sum()
        )

    def values(self, points: dict[Rung, float], where: str) -> Floats:
        if self.strays:
            line = self.cells.index[self.cells == self.strays[0]][0]
            raise InputError(
                f"{where}, line {line}: {self.strays[0][:60]!r} under {self.name} is not a scale "
                "point. If it stands for no answer, name it with --missing."
            )
        meaning = self.numbers | dict.fromkeys(self.codes, math.nan)
        meaning |= {label: points[rung] for label, rung in self.rungs.items()}
        return np.asarray(self.cells.map(meaning), dtype=np.float64)


def _as_text(source: Path | pd.DataFrame) -> pd.DataFrame:
    if isinstance(source, Path):
        return read_table(source, _is_header, "three or more named columns")
    return source.astype(object).where(source.notna(), "").astype(str).rename(columns=str)


def _is_header(cells: Sequence[str]) -> bool:
    """Items can be named by number, but then no number comes twice, as answers do."""
    named = [cell for cell in cells if cell]
    numbers = [cell for cell in named if _NUMBER.fullmatch(cell)]
    return len(named) >= 3 and len(set(numbers)) == len(numbers)


def _below_headers(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Under its columns' names, Qualtrics writes the questions and then, in CSV, their ids."""
    is_ids = table.iloc[:, 0].str.contains("ImportId") | table.iloc[:, -1].str.contains("ImportId")
    if is_ids.iloc[:2].any():
        first = int(is_ids.argmax())
        # Exports that were joined end to end repeat these rows.
        repeats = (table == table.iloc[0]).all(axis=1) | is_ids
        return table[~repeats], table.iloc[first].tolist()
    if len(table) and table.iloc[0, 0] == "ResponseID":  # The legacy export names these V1, V2...
        pairs = zip(table.columns, table.iloc[0], strict=True)
        names = [text if re.fullmatch(r"V\d+", name) else name for name, text in pairs]
        return table.iloc[1:].set_axis(names, axis=1), []
    keys = list(map(column_key, table.columns))
    for key in ("startdate", "durationinseconds", "progress", "responseid"):
        if key in keys and len(table):
            cell = str(table.iloc[0, keys.index(key)])
            is_title = "response" in cell.casefold() or (key != "responseid" and cell[:1].isalpha())
            return table.iloc[int(is_title and not re.search(r"\d", cell)) :], []
    return table, []


def _label_notes(columns: Sequence[_Column], points: dict[Rung, float]) -> list[str]:
    families: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for column in columns:
        for label, rung in column.rungs.items():
            families[rung[0]][label] = points[rung]
    return [
        "Read as points: "
        + ", ".join(
            f"{label} {labels[label]:g}" for label in sorted(labels, key=labels.__getitem__)
        )
        for labels in families.values()
    ]


def _number(label: str) -> float | None:
    return float(label.replace(",", ".")) if _NUMBER.fullmatch(label) else numbered(label)


def _plain(label: str) -> str:
    return re.sub(r"(?<=\d)\.0+$", "", label.strip().casefold().replace("\u2019", "'"))
