"""How a population picks the items that it answers."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from ..core.arrays import Floats, Ints, compact
from ..core.errors import SettingError
from ..core.kinds import Kind
from ..core.units import MINUTE, Duration, Text
from .strategies import Brief

POPULARITY = "answers"


@dataclass(frozen=True)
class Listing:
    """What an agent can pick from, with the ranking as it was last published."""

    items: Ints
    """The ids of the tasks on offer. In a museum they number the topics."""
    score: Floats | Ints
    """What each item is ranked by, where higher is better. It is minus infinity for an item that
    the component has not labelled, and 0 throughout if the choice has no `by`."""
    brief: Brief
    """What the population knows, such as the items' traits."""


class Choice(Kind):
    """How a population picks its items. A subclass defines `weights`."""

    family = "choice"

    by: Text | None = None
    """The component whose labels rank the items, or `answers` to rank them by popularity."""
    every: Duration | None = Field(None, ge=MINUTE)
    """With `by: answers`, how often the counts are published. By default, every hour."""

    @model_validator(mode="after")
    def _counts_answers(self) -> Self:
        if self.every is not None and self.by != POPULARITY:
            problem = "this is for `by: answers`. A component publishes at each of its fits"
            raise SettingError(("every",), problem)
        return self

    @abstractmethod
    def weights(self, listing: Listing) -> Floats:
        """A number of 0 or more for each item. An agent picks in proportion to these, among the
        items that it has not yet answered. It is asked again when the listing changes."""


class Unguided(Choice, kind="random"):
    """Takes what the platform deals out, as a population without `chooses` does."""

    @model_validator(mode="after")
    def _sees_no_ranking(self) -> Self:
        if self.by is not None:
            raise SettingError(("by",), "random follows no ranking. Use kind: ranked")
        return self

    def weights(self, listing: Listing) -> Floats:
        return np.ones(len(listing.items))


class Ranked(Choice, kind="ranked"):
    """Picks the item of rank r in proportion to 1 / r^power. Tied items share their ranks."""

    by: Text = POPULARITY
    """The component whose labels rank the items, or `answers` to rank them by popularity."""
    power: float = Field(1, ge=-20, le=20)
    """How strongly the top is preferred. At 0 ranks do not matter, and below 0 the bottom wins."""

    def weights(self, listing: Listing) -> Floats:
        score = -listing.score
        if score.dtype.kind == "i":  # Counts change hourly, and need no sort.
            _, tie = compact(score.astype(np.int64, copy=False))
        else:
            _, tie = np.unique(score, return_inverse=True)
        sizes = np.bincount(tie)
        by_rank = _by_rank(1 << len(tie).bit_length(), self.power)[: len(tie)]
        sums = np.add.reduceat(by_rank, np.cumsum(sizes) - sizes)
        return np.asarray((sums / sizes)[tie])


@lru_cache(maxsize=4)
def _by_rank(count: int, power: float) -> Floats:
    return np.arange(1.0, count + 1) ** -power
