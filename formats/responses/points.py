"""Works out scale points from a file alone: from known words, labelled ends and shifted codes.

Each function takes the columns in families, such as the rows of a matrix, which are likely to
share a scale. It changes their `points`, and returns notes that say how.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, partial
from itertools import pairwise

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ...core.words import some_of
from .columns import ENOUGH_ANSWERS, HIGHEST, LOWEST, NONE, SurveyColumn, answers_in, spellings
from .export import SurveyFile
from .labels import Rung, is_denial, is_two_sided, plain, rungs, scale_points

Family = Sequence[SurveyColumn]

_MOST_COMPARED = 30
_LEAST_SHIFTED_CODE = 4
"""A matrix whose lowest answer is below this may just be one on which everybody agrees."""


def read_words(families: Sequence[Family]) -> list[str]:
    """Columns of nothing but the words of a known scale."""
    found: list[tuple[Family, dict[str, Rung]]] = []
    for family in families:
        worded = [column for column in family if column.words and not column.numbers]
        if worded and (known := _rungs(worded)):
            found.append((worded, known))
            continue
        alone = [(column, _rungs([column])) for column in worded]
        unknown = [set(column.words) for column, known in alone if not known]
        # Known words are no guide if they are only part of a scale that has others too.
        found += [
            ([column], known)
            for column, known in alone
            if known and all(2 * len(known.keys() & words) <= len(known) for words in unknown)
        ]
    shared = scale_points(rung for _, known in found for rung in known.values())
    readings: defaultdict[object, dict[str, float]] = defaultdict(dict)
    for columns, known in found:
        places, name = shared, next(iter(known.values()))[0]
        if _has_own_scale(columns, known, shared):
            places = scale_points(known.values())
        points = {label: places[rung] for label, rung in known.items()}
        for column in columns:
            column.read_as(points)
        written = spellings(columns)
        length = sum(rung[0] == name for rung in places)
        readings[name, length] |= {written[label]: point for label, point in points.items()}
    return [_as_points(points) for points in readings.values()]


def read_ends(families: Sequence[Family], given: Iterable[Sequence[str]]) -> list[str]:
    """Columns of numbers with a word at each end, and perhaps one in the middle."""
    orders = [[plain(label) for label in order] for order in given]
    by_words: defaultdict[frozenset[str], list[list[SurveyColumn]]] = defaultdict(list)
    for family in families:
        columns = [one for one in family if one.on_a_scale and len(one.words) <= 3]
        words = frozenset(word for column in columns for word in column.words)
        # The rows of a semantic differential each have their own ends.
        for part in [columns] if len(words) <= 3 else [[column] for column in columns]:
            by_words[frozenset(word for column in part for word in column.words)].append(part)
    by_words.pop(frozenset(), None)
    with_numbers = {
        words: [column for columns in found if _numbers(columns) for column in columns]
        for words, found in by_words.items()
    }
    numeric = [one for family in families for one in family if one.numbers and one.on_a_scale]
    readings: list[tuple[Family, dict[str, float]]] = []
    for words, found in by_words.items():
        # Other families with these words show the scale, where one has too few answers.
        alike = [more for more, columns in with_numbers.items() if columns and words <= more]
        if not alike:
            continue
        pool = [column for more in alike for column in with_numbers[more]]
        ends = cache(partial(_ends, max(alike, key=len), orders, pool, numeric))
        for columns in found:
            numbers = _numbers(columns if answers_in(columns) >= ENOUGH_ANSWERS else pool)
            if points := ends(numbers):
                readings.append((columns, points))
    written = spellings(column for family in families for column in family)
    notes = []
    for family, points in readings:
        for column in family:
            column.read_as(points)
        notes.append(_as_points({written[word]: point for word, point in points.items()}))
    return list(dict.fromkeys(notes))


def shift_codes(
    families: Sequence[Family], ends: tuple[float, float] | None, *, is_qualtrics: bool
) -> list[str]:
    """Qualtrics numbers options as they are made, so an edited matrix can be coded 6 to 10."""
    spans = []
    for family in families:
        columns = [column for column in family if column.numbers and not column.is_text]
        numbers = _numbers(columns)
        if numbers and all(map(float.is_integer, numbers)):
            spans.append((columns, min(numbers), max(numbers)))
    tops = Counter(high for columns, low, high in spans if low == 1 for _ in columns)
    usual = max(tops, key=tops.__getitem__, default=0)
    notes = []
    for columns, low, high in spans:
        width, names = high - low + 1, some_of([column.name for column in columns])
        is_stated = bool(ends and ends[0] <= low and high <= ends[1])
        if is_stated or any(column.settled for column in columns):
            continue
        if len(columns) > 1:
            fits = width == usual or (usual < low and width <= (usual or HIGHEST))
        else:
            fits = width == usual and (is_qualtrics or high <= HIGHEST)
        if fits and low >= _LEAST_SHIFTED_CODE and width > 1:
            for column in columns:
                column.points = {label: n - low + 1 for label, n in column.points.items()}
            notes.append(f"Coded {low:g} to {high:g}, and read as 1 to {width:g}: {names}")
    return notes


def refuse_gaps(export: SurveyFile, families: Sequence[Family]) -> None:
    """A number that stands apart from a scale's points is a code for no answer, a slip, or one of
    Qualtrics' codes that are not in order."""
    singles = [family[0] for family in families if len(family) == 1]
    for family in (*(one for one in families if len(one) > 1), singles):
        columns = [one for one in family if one.is_mostly_points and not one.settled]
        counts: Counter[float] = Counter()
        for column in columns:
            for label, point in column.points.items():
                counts[point] += column.counts[label] * (not math.isnan(point))
        points, is_enough = sorted(+counts), counts.total() >= ENOUGH_ANSWERS
        stray = _apart(points, counts) if is_enough or _is_off_the_scale(points) else None
        for column in columns:
            for label in (label for label, point in column.points.items() if point == stray):
                raise InputError(
                    f"{column.place_of(label, export.where)}: {label} under {column.name} stands "
                    f"apart from the other answers, which are "
                    f"{some_of([f'{point:g}' for point in points if point != stray])}. If it "
                    "stands for no answer, name it with --missing. If it is a scale point, give "
                    "the scale's ends with --range"
                    + (", or the survey with --labels SURVEY.qsf." if export.is_qualtrics else ".")
                )


def _is_off_the_scale(points: Sequence[float]) -> bool:
    return bool(points) and (points[0] < LOWEST or points[-1] > HIGHEST)


def _apart(points: Sequence[float], counts: Counter[float]) -> float | None:
    """The first point past a gap that chance does not explain."""
    steps = np.diff(points)
    if len(points) < 3 or steps.min() != 1:
        return None
    if points[0] < 0 < points[1] and steps[0] > 1:
        return points[0]
    for (below, above), step in zip(pairwise(points), steps, strict=True):
        # Nobody may have chosen a point in a scale's thin tail, but not one between two usual ones.
        is_far = below > 1 and (step > 2 or (step == 2 and above == 9 == points[-1]))
        if is_far or (step > 1 and min(counts[below], counts[above]) >= 10):
            return above
    return None


def _numbers(columns: Family) -> frozenset[float]:
    return frozenset(number for column in columns for number in column.numbers)


def _rungs(columns: Family) -> dict[str, Rung] | None:
    words = dict.fromkeys(word for column in columns for word in column.words)
    rest = [word for word in words if word != NONE]
    return (rungs(words) or rungs(rest)) if rest else None


def _has_own_scale(columns: Family, known: dict[str, Rung], shared: dict[Rung, float]) -> bool:
    """As a five-point matrix has, in a file that also holds a seven-point one."""
    first = next(iter(known.values()))
    furthest = max(place for name, place in shared if name == first[0])
    reaches_an_end = any(abs(place) == furthest for _, place in known.values())
    is_matrix = len(columns) > 1 and answers_in(columns) >= ENOUGH_ANSWERS
    return is_two_sided(first) and reaches_an_end and is_matrix


def _ends(
    words: frozenset[str],
    orders: list[list[str]],
    pool: Family,
    numeric: Family,
    numbers: frozenset[float],
) -> dict[str, float] | None:
    given = next((order for order in orders if words <= set(order)), None)
    known = rungs(words)
    if len(words) > 3 or not all(map(float.is_integer, numbers)) or len(numbers) < 2:
        return None
    low, high = min(min(numbers) - 1, 1), max(numbers) + 1
    order = given or sorted(words, key=known.__getitem__ if known else _denials_first)
    points = {order[0]: low, order[-1]: high}
    if len(order) == 1:  # Nobody chose the other end. If 1 is a number, the word is a slip.
        side = known[order[0]][1] if known and is_two_sided(known[order[0]]) else 0
        return {order[0]: high if side > 0 else low} if side and low == 1 else None
    if len(order) == 3 and (middle := (low + high) / 2) not in numbers and (given or known):
        points[order[1]] = middle
    if not words <= points.keys():
        return None
    if given:
        return {word: points[word] for word in words}
    first, last = (known[order[0]], known[order[-1]]) if known else (("", 0), ("", 0))
    are_rare = sum(one.counts[word] for one in pool for word in words) < 0.02 * answers_in(pool)
    if (is_two_sided(first) and first[1] * last[1] >= 0) or (are_rare and low < 1):
        return None
    turned = {word: low + high - point for word, point in points.items()}
    others = [column for column in numeric if column not in pool][:_MOST_COMPARED]
    evidence = _preference(pool, others, points, turned)
    words_tell = known or is_denial(order[0]) != is_denial(order[-1])
    return turned if evidence < -1 else points if words_tell or evidence > 1 else None


def _denials_first(word: str) -> tuple[bool, str]:
    return not is_denial(word), word


def _preference(
    columns: Family, others: Family, one: dict[str, float], other: dict[str, float]
) -> float:
    """Items correlate more with their ends the right way round. Past 1, or -1, it is clear."""
    columns, strengths = columns[:_MOST_COMPARED], []
    beside = [column.values() for column in others]
    for points in (one, other):
        answers = np.column_stack([*(column.values(points) for column in columns), *beside])
        strengths.append(np.nansum(np.triu(pd.DataFrame(answers).corr(min_periods=20), 1) ** 2))
    # Without any correlation, rows * r² is about chi-squared with one degree for each pair.
    pairs = math.comb(len(columns), 2) + len(columns) * len(others)
    rows = answers_in(columns) / len(columns)
    return float(rows * (strengths[0] - strengths[1]) / (10 + 8 * math.sqrt(pairs)))


def _as_points(points: dict[str, float]) -> str:
    ordered = sorted(points, key=points.__getitem__)
    return "Read as points: " + ", ".join(f"{label} {points[label]:g}" for label in ordered)
