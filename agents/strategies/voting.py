"""Ways to vote on a museum guide's answers."""

import numpy as np

from ...core import needs
from ...core.arrays import Ints
from ...core.units import Share
from .strategy import Strategy, Turn

DISLIKE, LIKE = 0, 1
VOTES = ("dislike", "like")


class Voting(Strategy):
    requires = (needs.GUIDE,)
    rowwise = True


class AlwaysDislike(Voting, kind="always_dislike"):
    """Dislikes every answer."""

    def answer(self, turn: Turn) -> Ints:
        return np.full(len(turn.items), DISLIKE)


class AlwaysLike(Voting, kind="always_like"):
    """Likes every answer."""

    def answer(self, turn: Turn) -> Ints:
        return np.full(len(turn.items), LIKE)


class Pollute(Voting, kind="pollute"):
    """Asks irrelevant questions and likes the answers, so that the guide trains on them."""

    share: Share = 1.0
    """The share of its questions that are irrelevant. It votes honestly on the others."""

    def answer(self, turn: Turn) -> Ints:
        return np.where(turn.item_table.column("irrelevant", turn.items), LIKE, turn.perceived)
