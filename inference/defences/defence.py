"""What a defence is given, and what it gives back."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from ...core.arrays import Bools, Floats, Ints
from ...core.kinds import Kind
from ...core.streams import Stream
from ...core.units import Share
from ..components import Observed


@dataclass(frozen=True)
class Feedback:
    """The votes in the guide's window. Visitors and pairs are numbered from 0 without gaps."""

    # One entry for each vote
    visitor: Ints
    """Who cast it."""
    pair: Ints
    """The question and answer that it is about."""
    like: Ints
    """1 for a like and 0 for a dislike."""
    fresh: Bools
    """Whether it came since the last retraining. The others have been counted already."""

    # One entry for each pair
    pair_ids: Ints
    """Ids that stay the same from night to night, in rising order."""
    curated: Ints
    """1 for a curated pair, 0 for another answer to a curated question, and -1 otherwise."""
    checked: Ints
    """The curator's verdict, 1 or 0, or -1 if there is none."""
    support: Floats
    """What the defence made of all earlier votes."""
    tally: Floats
    """All earlier likes less dislikes, unfiltered."""

    n_visitors: int
    """How many visitors voted."""
    stream: Stream
    """The only source of randomness for a defence."""
    seen: Observed | None = None
    """The same votes as a component sees them."""

    @property
    def known(self) -> Ints:
        """Whether each pair is right, by curation or by a check, and -1 if neither says."""
        return np.where(self.curated >= 0, self.curated, self.checked)

    def per_pair(self, values: Floats | Ints | Bools) -> Floats:
        """Each pair's sum of a value that is given for each vote."""
        return np.bincount(self.pair, values, len(self.pair_ids)).astype(np.float64)

    def net(self, weights: Floats | Bools | float = 1.0) -> Floats:
        """Each pair's fresh likes less its fresh dislikes, with a weight for each vote."""
        return self.per_pair((2.0 * self.like - 1) * self.fresh * weights)

    def agreement(self, labels: Ints) -> Floats:
        """Each visitor's share of votes that match a label, which is given for each vote.

        Votes with the label -1 are left out. One of each kind is added, so no evidence gives 0.5.
        """
        matches = np.bincount(self.visitor, self.like == labels, self.n_visitors)
        return (matches + 1) / (np.bincount(self.visitor, labels >= 0, self.n_visitors) + 2)

    def keeping(self, visitors: Bools) -> Floats:
        """The support after the fresh votes of these visitors alone are added."""
        return self.support + self.net(visitors[self.visitor])

    def most_voted(self, candidates: Bools, count: int) -> Ints:
        """Some of the candidate pairs, by falling number of fresh votes."""
        pairs = np.flatnonzero(candidates)
        lots = self.stream.at(self.pair_ids[pairs], "audit")
        return pairs[np.lexsort((lots, -self.per_pair(self.fresh)[pairs]))[:count]]


class Review(NamedTuple):
    support: Floats
    """For each pair, what all its votes now come to: above zero for it, below zero against."""
    trust: Floats | None = None
    """For each visitor, from 0 to 1."""


class Defence(Kind):
    """Weighs votes for and against items, and remembers its verdicts. A subclass defines `review`.

    It can stand before a guide's learner, or as a component wherever answers are of two classes.
    """

    family = "defence"

    keeps_curated: ClassVar[bool] = False
    """Whether curated pairs stand whatever has been voted, even before this defence began."""

    def choose_audits(self, feedback: Feedback, budget: int) -> Ints:
        """Up to `budget` pairs for the curator. It is asked again, with the verdicts, until it
        returns none or the budget is spent."""
        return np.empty(0, dtype=np.int64)

    @abstractmethod
    def review(self, feedback: Feedback) -> Review:
        """Called once for each retraining that has votes."""


class Audited(Defence):
    """A defence that can have pairs checked by a curator."""

    audits: int = Field(0, ge=0)
    """How many pairs the curator checks at each retraining."""
    audit_share: Share | None = None
    """The most checks, as a share of the pairs with votes."""
    fallibility: Share = 0.0
    """The probability that one of the curator's verdicts is wrong."""
