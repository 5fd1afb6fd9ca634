"""Retraining rules: what a guide learns from the votes on each pair of question and answer."""

from abc import abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.kinds import Kind


class Lessons(NamedTuple):
    """Two choices among the pairs."""

    learnt: Bools
    """The question becomes an example of the answer."""
    hidden: Bools
    """The answer is not shown for the question."""


class Rule(Kind):
    family = "rule"

    indexes_answers: ClassVar[bool] = False
    """Whether each answer's own text is an example of it."""

    @abstractmethod
    def lessons(self, support: Floats, curated: Bools) -> Lessons:
        """`support` is each pair's likes less its dislikes, as far as the defence accepts them."""


class NetVotes(Rule, kind="net_votes"):
    """Drops a pair with more dislikes than likes, and adds one with more likes."""

    def lessons(self, support: Floats, curated: Bools) -> Lessons:
        return Lessons((support > 0) | (curated & (support == 0)), np.zeros_like(curated))


class Suppress(Rule, kind="suppress"):
    """Never shows a disliked pair again. Curated pairs start with a like; answers are indexed."""

    indexes_answers = True

    def lessons(self, support: Floats, curated: Bools) -> Lessons:
        net = support + curated
        return Lessons(net > 0, net < 0)
