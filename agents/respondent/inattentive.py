"""Careless respondents who are as hard to catch as real ones."""

import numpy as np
from pydantic import Field
from scipy import special

from ...core import needs
from ...core.arrays import Bools, Floats, Ints
from ...core.units import Share
from ..strategies import Between, Brief, Turn
from ..strategies.ranges import Ranges
from ..strategies.responding import Pace
from .strategy import FormStrategy

_COLUMNS_DIFFER = 0.2
"""Between accounts, of the scale's length."""


class Inattentive(FormStrategy, kind="inattentive"):
    """Careless as real people are: most skim a little, and a few give up.

    On an item that it does not read, it ticks near a column of its own, which lies around the
    middle. The defaults are fitted to the respondents whom Schroeders et al. (2022) told to be
    careless, so that each screen tells it from the attentive about as well as it does them.
    For example: `strategy: {kind: inattentive, gives_up: 0.4}`.
    """

    requires = (needs.QUESTIONNAIRE,)
    rowwise = True
    usual_pace = 0.87

    reads: Share = 0.96
    """The share of items and checks that an account reads, unless it has given up."""
    gives_up: Share = 0.22
    """The share of accounts that read nothing."""
    rush: Pace = 0.2
    """The time that those take, as a share of the other accounts'."""
    wanders: float = Field(0.21, ge=0, le=10)
    """The standard deviation of its unread answers, as a share of the scale's length."""

    @classmethod
    def ranges(cls, brief: Brief) -> Ranges:
        return {
            "reads": Between(0.0, 1.0),
            "gives_up": Between(0.0, 1.0),
            "rush": Between(0.1, 1.0),
        }

    def paces(self, brief: Brief, accounts: Ints) -> Floats:
        return np.where(self._has_given_up(brief, accounts), self.rush, 1.0)

    def answer(self, turn: Turn) -> Ints:
        reading = turn.uniform("reads") < self.reads
        reading &= ~self._has_given_up(turn.brief, turn.accounts)
        column = 0.5 + _COLUMNS_DIFFER * special.ndtri(turn.brief.ring.at(turn.accounts, "column"))
        place = column + self.wanders * special.ndtri(turn.uniform("wanders"))
        unread = np.rint(np.clip(place, 0, 1) * (turn.n_classes - 1)).astype(np.int64)
        return np.where(reading, turn.perceived, unread)

    def _has_given_up(self, brief: Brief, accounts: Ints) -> Bools:
        return brief.ring.at(accounts, "gives up") < self.gives_up
