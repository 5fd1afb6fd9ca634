"""A strategy: turn one label into another, now and then."""

import numpy as np

from crowdproof.agents import Strategy, Turn


class Nudge(Strategy):
    """Answers `to` on a share of the items, and is truthful on the rest."""

    to: str
    rate: float = 0.5
    rowwise = True  # Each answer depends on its own row alone, so turns can be batched.

    def answer(self, turn: Turn) -> np.ndarray:
        wanted = turn.brief.code(self.to, "to")
        return np.where(turn.uniform("nudge") < self.rate, wanted, turn.perceived)
