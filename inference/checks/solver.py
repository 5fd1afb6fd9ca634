"""The one interface of all machines that answer attention checks."""

from abc import abstractmethod
from collections.abc import Hashable, Sequence
from functools import lru_cache
from math import comb
from typing import Annotated

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.kinds import ByName, Kind
from ...core.streams import Stream
from ...formats.check import Check
from .spelling import correct_spelling

_TIE_DIGITS = 6
"""Scores that agree this far are tied, so that rounding errors decide nothing."""


class Solver(Kind):
    """A solver implements `score`. It sees a check's text and options, never its answer."""

    family = "solver"

    spell_check: bool = False
    """Correct the text's spelling first."""

    @abstractmethod
    def score(self, text: str, options: Sequence[str]) -> Floats:
        """A number for each option, the highest for the best. It depends on nothing else."""

    def scores(self, check: Check) -> Floats:
        """`score`, worked out once for each wording."""
        # The memory is kept outside the solver, which stays small enough to pickle often.
        stamps = [path.stat().st_mtime_ns for path in self.input_files()]
        memory = _memory((type(self), self.model_dump_json(), *stamps))
        wording = check.text, check.options
        if wording not in memory:
            text = correct_spelling(*wording) if self.spell_check else check.text
            found = np.asarray(self.score(text, check.options), dtype=np.float64)
            if found.shape != (len(check.options),) or not np.isfinite(found).all():
                raise ValueError(f"{self.kind_name} must give each option one finite score")
            memory[wording] = found.round(_TIE_DIGITS)
            memory[wording].flags.writeable = False
        return memory[wording]

    def chances(self, check: Check) -> Floats:
        """The probability that each option comes first, when ties are broken at random."""
        scores = self.scores(check)
        best = scores == scores.max()
        return np.asarray(best / best.sum())

    def choose(self, check: Check, stream: Stream) -> tuple[int, ...]:
        """The options that it ticks. The stream breaks ties."""
        scores = self.scores(check)
        order: Ints = np.lexsort((stream.at(np.arange(len(scores)), "tie"), -scores))
        return tuple(sorted(order[: _ticks(check, scores)].tolist()))

    def pass_chance(self, check: Check) -> float:
        """The probability that `choose` passes, over all ways of breaking ties."""
        if not check.needs_several:
            return min(float(self.chances(check)[list(check.correct)].sum()), 1.0)
        scores = self.scores(check)
        ticks = _ticks(check, scores)
        lowest = np.sort(scores)[-ticks]
        sure, tied = (set(np.flatnonzero(mask)) for mask in (scores > lowest, scores == lowest))
        if ticks != len(check.correct) or not sure <= set(check.correct) <= sure | tied:
            return 0.0
        return 1 / comb(len(tied), ticks - len(sure))


AnySolver = Annotated[Solver, ByName("solver")]
"""A setting that reads `word_overlap` or `{kind: ac_easypass, spell_check: true}`."""


def _ticks(check: Check, scores: Floats) -> int:
    """A solver is told that several options are wanted, but not how many: it goes down its
    ranking to the largest drop in score."""
    if not check.needs_several:
        return 1
    drops = -np.diff(np.sort(scores)[::-1])[1:]
    return 2 + int(drops.argmax()) if len(drops) else 2


@lru_cache(maxsize=32)
def _memory(solver: Hashable) -> dict[tuple[str, tuple[str, ...]], Floats]:
    return {}
