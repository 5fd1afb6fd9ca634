"""A ring that moves ratings only as far as other raters stray."""

from typing import Literal

import numpy as np

from ...core.answer_types import Numeric
from ...core.arrays import Floats, Ints, Values, compact, positions, take
from ...core.needs import NUMBERS, REPEATED_ITEMS
from ...core.units import Share
from ...inference.components import Answers
from .strategy import Brief, Outlook, Turn
from .targeted import Aimed

_ENOUGH = 5
"""Comparisons to judge a worker by, and workers to judge the crowd by."""
_ENOUGH_OWN = 30


class BlendIn(Aimed, kind="blend_in"):
    """Shifts ratings just so far that its accounts stray no more than other workers do.

    At each review it measures how far every worker's ratings lie from the others' on the same
    tasks, and corrects its shift. It is truthful until it has seen enough to tell.
    """

    needs = "gray_box"
    requires = (NUMBERS, REPEATED_ITEMS)
    planned = True
    rowwise = True

    towards: Literal["low", "high"] = "low"
    """The end of the range that it moves ratings to, unless `to` names a value."""
    quantile: Share = 0.75
    """The share of other workers who are to lie closer to the crowd than its accounts do."""

    _by: float = 0.0
    _judged: int = 0  # How many of its answers came before the last correction.
    _kind: Numeric

    def start(self, brief: Brief) -> None:
        super().start(brief)
        assert isinstance(brief.answer_type, Numeric)
        self._kind = brief.answer_type

    def plan(self, outlook: Outlook) -> None:
        others, own, kind = outlook.others, outlook.own[self._judged :], self._kind
        items, task = compact(others.item)
        values = kind.values(others.answer)
        sums, counts = np.bincount(task, values), np.bincount(task)
        allowed = self._allowed(others, values, sums[task] - values, counts[task] - 1)
        gaps = kind.values(own.answer) - take(sums / counts, positions(items, own.item))
        compared = ~np.isnan(gaps)
        if allowed is None or compared.sum() < _ENOUGH_OWN:
            return
        if aimed := self._is_aimed(own.item, own.answer)[compared].mean():
            spare = allowed - np.mean(gaps[compared] ** 2)
            self._by = float(np.sqrt(np.clip(self._by**2 + spare / aimed, 0, kind.span**2)))
            self._judged = len(outlook.own)

    def answer(self, turn: Turn) -> Values:
        kind, goal = self._kind, self._kind.low if self.towards == "low" else self._kind.high
        if self._to is not None:
            goal = kind.values(np.array([self._to]))[0]
        way = np.clip(goal - kind.values(turn.perceived), -self._by, self._by)
        way *= self._is_aimed(turn.items, turn.perceived)
        return kind.shifted(turn.perceived, way, turn.uniform("shift"))

    def _is_aimed(self, items: Ints, perceived: Values) -> Values:
        return np.ones(len(items)) if self._aim is None else self._aim.covers(items, perceived)

    def _allowed(self, others: Answers, values: Floats, rest: Floats, peers: Ints) -> float | None:
        """The quantile of workers' mean squared distances from the rest of a task's ratings."""
        rows = np.flatnonzero(peers > 0)
        _, worker = compact(others.account[rows])
        squares = np.bincount(worker, (values[rows] - rest[rows] / peers[rows]) ** 2)
        counts = np.bincount(worker)
        distances = (squares / counts)[counts >= _ENOUGH]
        return float(np.quantile(distances, self.quantile)) if len(distances) >= _ENOUGH else None
