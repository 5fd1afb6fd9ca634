"""Finds the rating items in a file of survey responses, and reads their answers as points."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.words import some_of
from ..tables import column_key
from .columns import HIGHEST, Column
from .export import IDS, Export, read_export
from .labels import numbered, plain
from .names import columns_named, families_by_name, is_display_order
from .orders import Order, follow_labels, follow_survey
from .points import read_ends, read_words, shift_codes
from .times import read_seconds, time_columns

_NOT_A_RATING = re.compile(
    r"(?:start|end|recorded)?(?:date|time)|timestamp|status|progress|finished|duration\w*|seconds"
    r"|minutes|ipaddress|recipient\w+|external\w*reference|location\w+|distributionchannel"
    r"|userlanguage|q(?:recaptcha|relevantid|totalduration|ballot)\w*|age|gender|sex|race"
    r"|ethnicity|education|income|country|year|wave|cond(?:ition)?|group|treatment|weight|total"
    r"|score|consent\d*|(?:attention|attn|att)check\d*|attention|attn\d*|imc\d*"
    r"|\w+(?:firstclick|lastclick|pagesubmit|clickcount|npsgroup)"
)
_NOT_CHOSEN = re.compile(r"_(?:TEXT|DO|RANK|GROUP|CLICK|PAGE_SUBMIT|NPS)(?![a-z])|choiceId")
_FEW_ITEMS = 6
_MOST_CHECKS = 5
_GIVE_AN_ORDER = (
    'Give a scale\'s labels from low to high with --labels "A,B,C", or the survey itself with '
    "--labels SURVEY.qsf. "
)

LeftOut = defaultdict[str, list[str]]
"""The names of columns, under the reason."""


@dataclass(frozen=True)
class Responses:
    respondents: list[str]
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
) -> Responses:
    export, blanks = read_export(source), {plain(code) for code in missing}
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
        places = _questions(export, times, left_out)
    columns = [Column(names[place], export.table.iloc[:, place], blanks) for place in places]
    readings = _read_labels(export, columns, labels, ends)
    if not items:
        columns = _ratings(export, columns, left_out)

    notes = [f"Left out, {why}: {some_of(found)}" for why, found in left_out.items() if found]
    if not columns:
        hint = "Export numeric values rather than choice text, or name the columns with --items"
        raise InputError(". ".join([f"{export.where} has no column of ratings", *notes, hint]))
    for column in columns:
        column.refuse_strays(export.where, _GIVE_AN_ORDER)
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


def _questions(export: Export, timers: Collection[int], left_out: LeftOut) -> list[int]:
    """The places of the columns that may be ratings, going by their headers."""
    places, names = [], list(export.table.columns)
    # `attn1` and `attn2` are checks, but `attn1` to `attn15` are a scale.
    in_a_scale = {
        place
        for family in families_by_name(names)
        if len(family) > _MOST_CHECKS
        for place in family
    }
    for place, name in enumerate(names):
        import_id = export.import_ids[place] if export.import_ids else "QID"
        if "QID" not in import_id or column_key(name) in IDS or place in timers:
            continue
        if is_display_order(name):
            left_out["display order"].append(name)
        elif _NOT_A_RATING.fullmatch(column_key(name)) and place not in in_a_scale:
            left_out["by its name"].append(name)
        elif _NOT_CHOSEN.search(import_id) or name.endswith("_TEXT"):
            left_out["not ratings"].append(name)
        else:
            places.append(place)
    return places


def _read_labels(
    export: Export,
    columns: list[Column],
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
    families = [
        [columns[place] for place in family]
        for family in families_by_name([column.name for column in columns])
    ]
    unsettled = [[column for column in family if not column.settled] for family in families]
    return [
        *notes,
        *read_ends(unsettled, at_ends),
        *read_words(unsettled),
        *shift_codes(families, ends, is_qualtrics=export.is_qualtrics),
    ]


def _labels_ends(order: Sequence[str], columns: Sequence[Column]) -> bool:
    """Whether these are the words around the numbers of a scale, and not a whole scale."""
    labels = set(map(plain, order))
    between = (one.numbers for one in columns if one.strays and set(one.strays) <= labels)
    return 1 < len(labels) <= 3 and not any(map(numbered, labels)) and any(between)


def _no_column_fits(export: Export, order: Sequence[str], columns: Sequence[Column]) -> str:
    listed = set(map(plain, order))
    problem = f"no column of {export.where} is on the scale {', '.join(order)}"
    nearest = max(columns, key=lambda column: len(listed & column.counts.keys()), default=None)
    if nearest is None or not (others := nearest.counts.keys() - listed) < nearest.counts.keys():
        return problem
    unlisted = some_of([repr(nearest.written[label]) for label in sorted(others)])
    return f"{problem}. {nearest.name} also holds {unlisted}: add it to --labels or --missing"


def _ratings(export: Export, columns: list[Column], left_out: LeftOut) -> list[Column]:
    """Leaves out the rest, unless that would leave out most of what looks like ratings."""
    texts = [column for column in columns if column.is_text]
    read = [column for column in columns if column.numbers and not column.is_text]
    left_out["empty"] += [one.name for one in columns if not one.numbers and not one.is_text]
    if 2 * sum(column.on_a_scale for column in read) >= len(read):
        left_out["not on a rating scale"] += [one.name for one in read if not one.on_a_scale]
        read = [column for column in read if column.on_a_scale]

    unordered = _like_ratings(texts, fewest_pairs=_FEW_ITEMS if len(read) >= _FEW_ITEMS else 1)
    if unordered and len(unordered) >= len(read):
        raise InputError(
            f"{export.where}: {len(unordered)} of the {len(unordered) + len(read)} columns that "
            f"look like ratings hold labels whose order is not known. {_label_sets(unordered)}. "
            f"{_GIVE_AN_ORDER}To screen some columns only, name them with --items."
        )
    left_out["not ratings"] += [column.name for column in texts if column not in unordered]
    left_out["until --labels gives the order of their labels"] += [one.name for one in unordered]
    return read


def _like_ratings(texts: Sequence[Column], fewest_pairs: int) -> list[Column]:
    """Those with a few labels that come again and again, in the column or in others.

    A pair such as yes and no makes a scale only if it is in `fewest_pairs` columns.
    """
    few = [column for column in texts if len(column.counts) <= HIGHEST]
    uses: Counter[str] = Counter()
    beside: defaultdict[str, set[str]] = defaultdict(set)
    for column in few:
        uses.update(column.counts)
        for label in column.counts:
            beside[label] |= column.counts.keys()
    scales = {
        column: frozenset(other for label in column.counts for other in beside[label])
        for column in few
        if 2 * sum(n for one, n in column.counts.items() if uses[one] > 2) > column.counts.total()
    }
    shared = Counter(scales.values())
    return [
        column
        for column, scale in scales.items()
        if len(scale) > 2 or (len(scale) == 2 and shared[scale] >= fewest_pairs)
    ]


def _label_sets(columns: Sequence[Column]) -> str:
    """The first few sets of labels, each after the columns that have it."""
    sets: list[list[Column]] = []
    for column in sorted(columns, key=lambda column: -len(column.counts)):
        for alike in sets:
            if column.counts.keys() <= alike[0].counts.keys():
                alike.append(column)
                break
        else:
            sets.append([column])
    return ". ".join(
        f"In {some_of([column.name for column in alike], 3)}: "
        + ", ".join(repr(text[:60]) for text in sorted(alike[0].written.values()))
        for alike in sorted(sets, key=len, reverse=True)[:4]
    )
