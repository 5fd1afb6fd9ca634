"""Orders of labels that the user gives, directly or as the survey's own `.qsf` file."""

import csv
import math
from collections.abc import Sequence
from pathlib import Path

from ...core.errors import InputError
from ...core.words import some_of
from ..qsf import Question, read_questions
from .columns import NONE, SurveyColumn
from .labels import NUMBER, is_no_answer, numbered, plain

Order = Sequence[str] | Path
"""A scale's labels from low to high, or a Qualtrics survey file."""


def orders_in(given: Order | Sequence[Order]) -> list[Order]:
    """One order or several. A lone text is a file's name, or labels with commas between."""
    if isinstance(given, Path):
        return [given]
    if isinstance(given, str):
        if given.lower().endswith(".qsf"):
            return [Path(given)]
        between = "|" if "|" in given else ","
        cells = next(
            csv.reader([" ".join(given.split())], delimiter=between, skipinitialspace=True)
        )
        return [[cell.strip() for cell in cells]]
    labels = [one for one in given if isinstance(one, str) and not one.lower().endswith(".qsf")]
    if labels and len(labels) == len(given):
        return [labels]
    return [order for one in given for order in orders_in(one)]


def follow_labels(labels: Sequence[str], columns: Sequence[SurveyColumn]) -> str:
    """Reads the columns whose words are among these labels, and says which they were."""
    order = [_squeezed(label) for label in labels]
    if len(order) < 2 or not all(order) or len(set(order)) < len(order):
        raise InputError(
            "--labels takes two or more different labels, from low to high, or a .qsf file, "
            f"not {','.join(labels)!r}"
        )
    points = {label: float(point) for point, label in enumerate(order, start=1)}
    read = []
    for column in columns:
        known = _matched(column, points)
        has_words = any(not NUMBER.fullmatch(label) for label in known)
        if has_words and column.counts.keys() - {NONE, *column.codes} <= known.keys():
            read.append(column)
            if not column.settled:
                _settle(column, known)
    if not read:
        return ""
    return f"Read in the order given, from {labels[0]} to {labels[-1]}: " + _names(read)


def follow_survey(path: Path, columns: Sequence[SurveyColumn]) -> str:
    """Reads words, or codes, as the places of the options in the survey's questions."""
    questions = [one for one in read_questions(path).questions if not one.several]
    by_name = {_squeezed(question.id): [question] for question in questions}
    scales = list({question.options: question for question in questions}.values())
    read = []
    for column in (one for one in columns if one.counts and not one.settled):
        # A column that was renamed, or is one of a loop's, still has its question's words.
        candidates = by_name.get(_squeezed(column.name), []) + (scales if column.strays else [])
        if any(_follow(question, column) for question in candidates):
            read.append(column)
    return f"Read in the order of {path.name}: {_names(read)}" if read else ""


def _follow(question: Question, column: SurveyColumn) -> bool:
    scale = [one for one in question.options if not is_no_answer(one)]
    numbers = [numbered(one) for one in scale]
    own = [number for number in numbers if number is not None]
    points = own if len(set(own)) == len(scale) else range(1, len(scale) + 1)
    by_option = dict.fromkeys(question.options, math.nan) | dict(zip(scale, points, strict=True))
    by_words = {_squeezed(option): float(point) for option, point in by_option.items()}
    by_code = {
        code: float(by_option[option])
        for code, option in zip(question.codes, question.options, strict=False)
    }
    is_coded = all(NUMBER.fullmatch(label) for label in column.counts)
    for meaning in (by_code, by_words) if is_coded else (by_words,):
        known = _matched(column, meaning)
        if column.counts.keys() - column.codes <= known.keys():
            _settle(column, known)
            return True
    return False


def _matched(column: SurveyColumn, points: dict[str, float]) -> dict[str, float]:
    return {one: points[_squeezed(one)] for one in column.counts if _squeezed(one) in points}


def _settle(column: SurveyColumn, points: dict[str, float]) -> None:
    column.read_as(points)
    column.codes -= points.keys()
    column.settled = True


def _squeezed(label: str) -> str:
    """An export drops the line breaks in a label, where the survey's file has a space."""
    return plain(label).replace(" ", "")


def _names(columns: Sequence[SurveyColumn]) -> str:
    return some_of([column.name for column in columns])
