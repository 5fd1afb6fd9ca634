"""What a chart shows. Matplotlib draws it for `plot`, and plotly for a page.

Every text in a chart is plain text, and stays that in both.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, Literal, ParamSpec, TypeVar

import numpy as np
import pandas as pd

from ..core.errors import InputError
from .measures import evenly, thinned
from .palette import SERIES_COLOURS
from .times import Calendar

Values = Any
"""A list, an array or a column of a frame."""
Symbol = Literal["circle", "square", "triangle", "diamond", "wedge", "cross", "star", "ring"]
SYMBOLS: tuple[Symbol, ...] = ("circle", "square", "triangle", "diamond", "wedge", "cross", "star")
SOLID, DASHED, DOTTED = range(3)
_P = ParamSpec("_P")
_T = TypeVar("_T")
_MARKED = 60
"""A line of more points than this shows no symbols."""


class NothingToDrawError(InputError):
    """The run lacks what a figure shows, as when no component scored its agents."""


def drawable(make: Callable[_P, _T], *arguments: _P.args, **more: _P.kwargs) -> _T | None:
    """The chart that `make` gives, or `None` if it has nothing to draw."""
    try:
        return make(*arguments, **more)
    except NothingToDrawError:
        return None


@dataclass(frozen=True)
class Axis:
    label: str = ""
    _: KW_ONLY
    limits: tuple[float, float] | None = None
    """By default the axis fits the data. If the first is the larger, it runs backwards."""
    percent: bool = False
    step: float | None = None
    """Between ticks."""
    rule: float | None = None
    """Where a dotted line crosses the chart."""


@dataclass(frozen=True)
class Series:
    name: str
    """For the legend, which leaves out a series without one."""
    x: Values
    """Numbers or names. For a `stack`, the edges of its bins, which are one more than `y`."""
    y: Values
    colour: str = SERIES_COLOURS[0]
    _: KW_ONLY
    mark: Literal["line", "points", "bars", "stack"] = "line"
    low: Values = None
    high: Values = None
    """An interval around `y`: a band along a line, and otherwise error bars."""
    dash: int = SOLID
    symbol: Symbol | None = None
    size: float = 1
    """Of the symbols, as a multiple of the usual size."""
    labels: Values = None
    """What a page shows when the pointer is on each point."""

    @cached_property
    def rows(self) -> pd.DataFrame:
        """`x`, `y`, `low`, `high` and `label`. A stack's `x` is each bin's left edge."""
        numbers = {"y": self.y, "low": self.low, "high": self.high}
        return pd.DataFrame(
            {"x": np.asarray(self.x)[: len(self.y)]}
            | {key: np.asarray(one, float) for key, one in numbers.items()}
            | {"label": None if self.labels is None else np.asarray(self.labels, object)},
            index=range(len(self.y)),
        )

    @property
    def is_line(self) -> bool:
        """Points along an axis of names are not joined, and neither is a point by itself."""
        return self.mark == "line" and len(self.y) > 1 and self.rows["x"].dtype.kind in "iuf"

    @property
    def shown_symbol(self) -> Symbol | None:
        if self.is_line:
            return self.symbol if len(self.y) <= _MARKED else None
        return None if self.mark in ("bars", "stack") else self.symbol or "circle"

    def at_most(self, points: int) -> pd.DataFrame:
        """The rows to draw. A thinned line keeps its highs and lows."""
        if self.is_line:
            return thinned(self.rows, "y", points)
        return evenly(self.rows, points) if self.mark == "points" else self.rows


@dataclass(frozen=True)
class Timeline:
    """An x axis of days since the start, with a scenario's timeline behind it."""

    span: tuple[float, float]
    """The first and the last second."""
    calendar: Calendar
    intervals: Sequence[Mapping[str, Any]]
    """Each has a `name`, `start`, `end` and `shade`. Those without a shade are drawn as ticks."""

    @property
    def limits(self) -> tuple[float, float]:
        """In seconds, with a margin."""
        start, end = self.span
        margin = max(end - start, 1) / 80
        return start - margin, end + margin

    @property
    def shaded(self) -> list[Mapping[str, Any]]:
        """The longest first, so that a short one lies on top."""
        own = (one for one in self.intervals if one["shade"])
        return sorted(own, key=lambda one: one["start"] - (one["end"] or one["start"]))

    @property
    def ticks(self) -> tuple[str, list[float]]:
        """A name for the intervals that are too many to shade, and at most 400 of their starts."""
        own = [one for one in self.intervals if not one["shade"]]
        first, *others = dict.fromkeys(one["name"] for one in own) or [""]
        starts = sorted(one["start"] for one in own)
        name = f"{first} and {len(others):,} more" if others else first
        return name, starts[:: len(starts) // 400 + 1]


@dataclass(frozen=True)
class Chart:
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    note: str = ""
    """How to read it."""
    _: KW_ONLY
    legend: str = ""
    """The legend's title."""
    timeline: Timeline | None = None
    sideways: bool = False
    """Whether `x`, which then holds names, runs down the page and `y` across."""

    @cached_property
    def names(self) -> list[str]:
        """The values of `x` in the order in which they first occur, if they are names."""
        named = (one.rows["x"] for one in self.series if one.rows["x"].dtype.kind not in "iuf")
        return list(dict.fromkeys(str(name) for names in named for name in names))

    def places(self, series: Series) -> Values:
        """Where a series lies on an axis of names. Series that share a name stand side by side."""
        places = series.rows["x"].map(lambda name: self.names.index(str(name))).to_numpy(float)
        alike = [id(one) for one in self._beside(series)]
        aside = alike.index(id(series)) - (len(alike) - 1) / 2
        return places + aside * self.width(series)

    def width(self, series: Series) -> float:
        """The room that a series has at each name, where names are 1 apart."""
        return 0.4 / len(self._beside(series))

    def _beside(self, series: Series) -> list[Series]:
        alike = [one for one in self.series if one.mark == series.mark]
        names = [name for one in alike for name in one.x]
        return alike if len(set(names)) < len(names) else [series]

    @property
    def readings(self) -> int:
        """Of the longest series."""
        return max(len(one.y) for one in self.series)

    @property
    def is_flat(self) -> bool:
        """Whether it has lines, none of which ever moves."""
        heights = [one.rows["y"] for one in self.series]
        moves = any(one.max() - one.min() > 1e-9 * one.abs().max() for one in heights)
        return self.readings > 2 and not moves


@dataclass(frozen=True)
class HeatMap:
    title: str
    cells: pd.DataFrame
    """Its columns run across and its index down. Their names label the axes."""
    note: str = ""
    _: KW_ONLY
    colours: str = "cividis"
    """A colour scale that both libraries know. With `_r` at its end, it runs the other way."""
    limits: tuple[float, float] | None = None
    scale: str = ""
    """The label of the colour bar. Without one, there is no bar."""

    @property
    def format(self) -> str:
        """Of the number in each cell, or nothing if there are too many cells."""
        if len(self.cells) > 16 or len(self.cells.columns) > 12:
            return ""
        numbers = self.cells.fillna(0).abs().to_numpy()
        return ",.0f" if numbers.max() >= 100 or not (numbers % 1).any() else ".2f"
