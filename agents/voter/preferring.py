"""Voting for a trait, as a ring does that plants a backdoor in a reward model."""

import numpy as np

from ...core.arrays import Ints
from ...core.errors import keys_under
from ...core.formula import Formula
from ...core.pair import LEFT, PAIRS, RIGHT
from ..strategies import Brief, Strategy, Turn


class Prefer(Strategy, kind="prefer"):
    """Votes for the contestant that has more of some trait, and honestly where they are equal."""

    requires = (PAIRS,)
    rowwise = True

    by: Formula
    """A trait of the contestants, or a formula over their traits."""

    @classmethod
    def ranges(cls, brief: Brief) -> None:
        """A search cannot know which trait an attacker cares about."""

    def start(self, brief: Brief) -> None:
        with keys_under("by"):
            self.by.check(brief.item_traits.names)

    def answer(self, turn: Turn) -> Ints:
        left, right = (self._liking(turn, side) for side in ("left", "right"))
        return np.select([left > right, left < right], [LEFT, RIGHT], turn.perceived)

    def _liking(self, turn: Turn, side: str) -> np.ndarray:
        ids, traits = turn.item_table.column(side, turn.items), turn.brief.item_traits
        return self.by.values(lambda name: traits.column(name, ids), len(ids))
