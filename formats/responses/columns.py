"""One column of responses, and the scale point that each of its labels stands for."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ...core.arrays import Floats
from ...core.errors import InputError
from ..tables import place
from .labels import NUMBER, is_no_answer, numbered, plain

LOWEST, HIGHEST = -5, 11
ENOUGH_ANSWERS = 100
"""Among this many answers to a matrix, every point inside its scale is expected to occur."""
NONE = "none"
"""A scale's lowest point, or Python's word for a missing value."""
_CODES = (-9, -8, -7, -77, -88, -98, 77, 88, 97, 98, 99, 777, 888, 997, 998, 999, 9999)
"""Missing answers too, in a column that otherwise holds scale points."""
_TICKS = re.compile(r"\d+(?:,\d+)+")


class SurveyColumn:
    """Reads each distinct label once. Labels are held as `plain` gives them."""

    def __init__(self, name: str, cells: pd.Series[str], missing: Collection[str]) -> None:
        self.name, self.cells = name, cells
        self.written: dict[str, str] = {}
        """One of the file's spellings of each label."""
        self.counts: Counter[str] = Counter()
        self.blanked: Counter[str] = Counter()
        """How many cells each of the `missing` codes matched."""
        self._label_of: dict[str, str] = {}
        for cell, count in cells.value_counts(sort=False).items():
            if (label := plain(str(cell))) in missing:
                self.blanked[label] += count
            elif not is_no_answer(label):
                self._label_of[str(cell)] = label
                self.written.setdefault(label, " ".join(str(cell).split()))
                self.counts[label] += count

        self.points = {one: n for one in self.counts if (n := numbered(one)) is not None}
        """Those of the labels that have been read. NaN stands for no answer."""
        worded = [n for label, n in self.points.items() if not NUMBER.fullmatch(label)]
        if len(set(worded)) < len(worded):  # As in "2 times a week" and "2 times a month".
            self.points = {one: n for one, n in self.points.items() if NUMBER.fullmatch(one)}
        self.codes = {label for label, n in self.points.items() if n in _CODES}
        rest = [n for n in self.points.values() if n not in _CODES]
        low, high = min(rest, default=-math.inf), max(rest, default=math.inf)
        if high - low > HIGHEST - LOWEST or low < LOWEST or high > 60:
            self.codes = set()
        self.points |= dict.fromkeys(self.codes, math.nan)
        self.settled = False
        """Whether the user or the survey's file has said what its labels mean."""

    @property
    def words(self) -> list[str]:
        """The labels that have not been read."""
        return [label for label in self.counts if label not in self.points]

    @property
    def strays(self) -> list[str]:
        return [label for label in self.words if label != NONE]

    @property
    def numbers(self) -> set[float]:
        return {point for point in self.points.values() if not math.isnan(point)}

    @property
    def on_a_scale(self) -> bool:
        return all(LOWEST <= number <= HIGHEST for number in self.numbers)

    @cached_property
    def is_mostly_points(self) -> bool:
        """A few large numbers among scale points are slips to report, and make it no slider."""
        beyond = [label for label, n in self.points.items() if n < LOWEST or n > HIGHEST]
        return sum(self.counts[label] for label in beyond) <= 0.1 * self.counts.total()

    @property
    def is_text(self) -> bool:
        """A few words among many scale points are slips to report, not a column of text."""
        return bool(strays := self.strays) and (
            not self.on_a_scale
            or any(map(_TICKS.fullmatch, strays))
            or sum(self.counts[label] for label in strays) > 0.2 * self.counts.total()
        )

    def read_as(self, points: dict[str, float]) -> None:
        self.points |= {label: points[label] for label in self.counts.keys() & points.keys()}

    def values(self, points: dict[str, float] | None = None) -> Floats:
        """With any `points` in place of its own."""
        known = self.points | (points or {})
        meaning = {cell: known.get(label, math.nan) for cell, label in self._label_of.items()}
        codes, cells = pd.factorize(self.cells)
        return np.array([meaning.get(cell, math.nan) for cell in cells])[codes]

    def place_of(self, label: str, where: Path) -> str:
        """Where this label first stands."""
        return place(where, self.cells, self.cells.map(self._label_of) == label)

    def refuse_strays(self, where: Path, advice: str) -> None:
        for stray in self.strays[:1]:
            at = self.place_of(stray, where)
            raise InputError(
                f"{at}: {self.written[stray][:60]!r} under {self.name} is not "
                f"a scale point. {advice}If it stands for no answer, name it with --missing."
            )


def answers_in(columns: Iterable[SurveyColumn]) -> int:
    return sum(column.counts.total() for column in columns)


def spellings(columns: Iterable[SurveyColumn]) -> dict[str, str]:
    return {label: text for column in columns for label, text in column.written.items()}
