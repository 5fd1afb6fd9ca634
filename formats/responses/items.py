"""Decides which columns are rating items, when the user has not named them.

A column is an item only if something speaks for it: it is a row of a matrix, one of a run of
columns on one scale, a question of a Qualtrics export, or written in the words of a scale.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from ...core.errors import InputError
from ...core.words import some_of
from ..tables import column_key
from .columns import HIGHEST, SurveyColumn
from .export import IDS, SurveyFile
from .labels import numbered
from .names import families_by_name, is_display_order, is_numbered

GIVE_AN_ORDER = (
    'Give a scale\'s labels from low to high with --labels "A,B,C", or the survey itself with '
    "--labels SURVEY.qsf. "
)

_NOT_A_RATING = re.compile(
    r"status|progress|finished|q(?:recaptcha|relevantid|ballot)\w*|age|gender|sex|race|ethnicity"
    r"|education|income|country|year|wave|cond(?:ition)?|group|treatment|weight|total|score"
    r"|consent\d*|(?:attention|attn|att)check\d*|attention|attn\d*|imc\d*"
    r"|\w+(?:firstclick|lastclick|pagesubmit|clickcount|npsgroup)"
)
"""Names that are often among the ratings, and hold the same small numbers."""
_NOT_CHOSEN = re.compile(r"_(?:TEXT|DO|RANK|GROUP|CLICK|PAGE_SUBMIT|NPS)(?![a-z])|choiceId")
_TICK_BOX = re.compile(r".+___\w+")  # As REDCap names them.
_FEW_ITEMS = 6
_MOST_CHECKS = 5
_SHORTEST_RUN = 3
_ENOUGH_ROWS = 10
"""With fewer, a column that has one or two values may still be on a longer scale."""
_SLIDER = 100
_PAIRS = ({0, 1}, {1, 2})

LeftOut = defaultdict[str, list[str]]
"""The names of columns, under the reason."""


def questions(export: SurveyFile, timers: Collection[int], left_out: LeftOut) -> list[int]:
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
        elif _TICK_BOX.fullmatch(name):
            left_out["tick boxes"].append(name)
        elif _NOT_A_RATING.fullmatch(column_key(name)) and place not in in_a_scale:
            left_out["by its name"].append(name)
        elif _NOT_CHOSEN.search(import_id) or name.endswith("_TEXT"):
            left_out["not ratings"].append(name)
        else:
            places.append(place)
    return places


def ratings(
    export: SurveyFile, columns: list[SurveyColumn], left_out: LeftOut
) -> list[SurveyColumn]:
    """Leaves out the rest, unless that would leave out most of what looks like ratings."""
    texts = [column for column in columns if column.is_text]
    numeric = [column for column in columns if column.numbers and not column.is_text]
    left_out["empty"] += [one.name for one in columns if not one.numbers and not one.is_text]

    kinds: defaultdict[str, list[SurveyColumn]] = defaultdict(list)
    for group in filter(None, _groups(numeric, export)):
        kind = _kind(group, len(export.table))
        kinds[kind] += [one for one in group if one.is_mostly_points or kind == "sliders"]
    # Sliders and yes/no items count only in a survey that is mostly made of them.
    chosen = "points"
    if len(kinds[chosen]) < _FEW_ITEMS:
        chosen = max(("points", "two values", "sliders"), key=lambda kind: len(kinds[kind]))
    read = [column for column in numeric if column in kinds[chosen]]
    why = "as nothing marks them as ratings on the survey's scale (name them with --items)"
    left_out[why] += [column.name for column in numeric if column not in read]

    unordered = _like_ratings(texts, fewest_pairs=_FEW_ITEMS if len(read) >= _FEW_ITEMS else 1)
    if unordered and len(unordered) >= len(read):
        raise InputError(
            f"{export.where}: {len(unordered)} of the {len(unordered) + len(read)} columns that "
            f"look like ratings hold labels whose order is not known. {_label_sets(unordered)}. "
            f"{GIVE_AN_ORDER}To screen some columns only, name them with --items."
        )
    left_out["not ratings"] += [column.name for column in texts if column not in unordered]
    left_out["until --labels gives the order of their labels"] += [one.name for one in unordered]
    return read


def _groups(columns: list[SurveyColumn], export: SurveyFile) -> list[list[SurveyColumn]]:
    """The columns that something speaks for, with those that share their scale."""
    families = families_by_name([column.name for column in columns])
    groups = [[columns[place] for place in family] for family in families if len(family) > 1]
    in_a_matrix = {column for group in groups for column in group}
    places = {name: place for place, name in enumerate(export.table.columns)}
    runs: list[list[SurveyColumn]] = []
    for column in (one for one in columns if one not in in_a_matrix):
        # An attention check or a text box between two items does not end their run.
        near = runs and places[column.name] - places[runs[-1][-1].name] <= 2
        if near and column.is_mostly_points == runs[-1][-1].is_mostly_points:
            runs[-1].append(column)
        else:
            runs.append([column])
    spans = [_span(group) for group in groups]
    for run in runs:
        # Beside matrices, a few columns with codes of their own are facts about the respondent.
        is_long = len(run) >= (_FEW_ITEMS if spans and _span(run) not in spans else _SHORTEST_RUN)
        if len(export.table) >= _ENOUGH_ROWS and run[0].is_mostly_points:
            scales = [*spans, _span(run)] if is_long or not spans else spans
            run = [one for one in run if _is_worded(one) or any(_fits(one, on) for on in scales)]
        if not (is_long or export.import_ids):
            run = [one for one in run if _is_worded(one) or is_numbered(one.name)]
        groups.append(run)
    return groups


def _span(columns: Sequence[SurveyColumn]) -> tuple[float, float]:
    """The lowest and the highest answer that a quarter of these columns reach."""
    lows, highs = (sorted(end(column.numbers) for column in columns) for end in (min, max))
    return lows[len(lows) // 4], highs[-1 - len(highs) // 4]


def _fits(column: SurveyColumn, span: tuple[float, float]) -> bool:
    """Whether it has such a scale's answers. A few beyond it are refused later, as slips."""
    low, high = span
    beyond = sum(column.counts[one] for one, n in column.points.items() if n < low or n > high)
    varies = len(column.numbers) > 1 or is_numbered(column.name)
    is_pair = high - low > 2 and column.numbers in _PAIRS and column.counts.total() > 30
    return beyond <= 0.1 * column.counts.total() and varies and not is_pair


def _is_worded(column: SurveyColumn) -> bool:
    return column.settled or any(numbered(label) is None for label in column.points)


def _kind(group: list[SurveyColumn], rows: int) -> str:
    if 2 * sum(column.is_mostly_points for column in group) < len(group):
        return "sliders" if all(max(map(abs, one.numbers)) <= _SLIDER for one in group) else "other"
    if rows < _ENOUGH_ROWS or any(column.settled for column in group):
        return "points"
    if all(len(column.numbers) == 1 for column in group):
        return "tick boxes"  # These are blank when they are not ticked.
    return "two values" if set().union(*(one.numbers for one in group)) in _PAIRS else "points"


def _like_ratings(texts: Sequence[SurveyColumn], fewest_pairs: int) -> list[SurveyColumn]:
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


def _label_sets(columns: Sequence[SurveyColumn]) -> str:
    """The first few sets of labels, each after the columns that have it."""
    sets: list[list[SurveyColumn]] = []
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
