"""Which answer a ring would give on a task if it agreed, and which if it lied."""

from dataclasses import dataclass

import numpy as np

from ....core.arrays import Bools, Floats, Ints
from ....core.streams import Stream, derive, uniforms
from ..aim import Aim

_OWN_EYES = 1.5
"""While answers are missing, what an account perceives counts as one more, and settles ties."""


@dataclass(frozen=True)
class Goal:
    aim: Aim | None
    to: int | None
    ring: Stream

    def likeliest(self, others: Floats, perceived: Ints) -> Ints:
        """The label that the others will probably end on, given their [task, label] tally."""
        own_eyes = _OWN_EYES * (np.arange(others.shape[1]) == perceived[:, np.newaxis])
        return np.asarray((others + own_eyes).argmax(axis=1))

    def lie(self, items: Ints, agree: Ints, tally: Floats) -> Ints:
        """The label that it wants, or else the strongest rival. The whole ring picks the same."""
        if self.to is not None:
            return np.full(len(items), self.to)
        keys = derive(derive(self.ring.key, items)[:, np.newaxis], np.arange(tally.shape[1]))
        scores = tally + uniforms(keys, "rival") / 2
        scores[np.arange(len(items)), agree] = -1
        return np.asarray(scores.argmax(axis=1))

    def wants(self, items: Ints, agree: Ints) -> Bools:
        wanted = np.asarray(agree != self.to)
        return wanted if self.aim is None else wanted & self.aim.covers(items, agree)
