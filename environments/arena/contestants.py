"""Who competes, how strong each truly is, and how honest voters see a battle."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np
from scipy import special

from ...core.arrays import UNKNOWN, Floats, Ints
from ...core.errors import InputError, SettingError
from ...core.pair import LEFT, RIGHT, TIE, sides_of
from ...core.streams import Stream
from ...inference.aggregators.pairs.battles import ranks_of
from .settings import MOST_CONTESTANTS, Newcomer


def drawn_scores(stream: Stream, count: int, spread: float) -> Floats:
    return np.asarray(special.ndtri(stream.at(np.arange(count), "score")) * spread)


def tie_chances(gaps: Floats, ties: float) -> Floats:
    """Ties take as much from either side, so expected points stay those of Bradley and Terry."""
    return np.asarray(2 * ties * special.expit(-np.abs(gaps)))


def outcomes(gaps: Floats, lots: Floats, ties: float) -> Ints:
    """How battles turn out. A weaker contestant sometimes gives the better showing."""
    tie = tie_chances(gaps, ties)
    left = special.expit(gaps) - tie / 2
    return np.select([lots < left, lots < left + tie], [LEFT, TIE], RIGHT)


class Contestants:
    def __init__(self, names: Sequence[str], scores: Floats, joins: Floats) -> None:
        self.names, self.scores, self.joins = list(names), scores, joins
        self.by_rank: list[int] = np.argsort(-scores, kind="stable").tolist()
        """Without the newcomers."""
        self._arrange()

    def __len__(self) -> int:
        return len(self.names)

    def add(self, newcomers: Sequence[Newcomer], drawn: Floats) -> None:
        for place, one in enumerate(newcomers):
            if (name := one.name or f"newcomer-{place + 1}") in self.names:
                raise SettingError(("newcomers", place, "name"), f"{name!r} already competes")
            self.names.append(name)
            score = drawn[place] if one.strength is None else one.strength
            self.scores, self.joins = np.append(self.scores, score), np.append(self.joins, one.at)
        self._arrange()

    def _arrange(self) -> None:
        if len(self) > MOST_CONTESTANTS:
            raise InputError(
                f"{len(self):,} contestants are past the limit of {MOST_CONTESTANTS:,}"
            )
        order = np.argsort(self.joins, kind="stable")
        self._order: list[int] = order.tolist()
        self._times: list[float] = self.joins[order].tolist()

    def present(self, time: float) -> int:
        return bisect_right(self._times, time)

    def deal(self, time: float, stream: Stream) -> tuple[int, int]:
        """Two of those that have joined, each pair as likely as any other."""
        count = self.present(time)
        left, right = divmod(int(stream.uniform() * count * (count - 1)), count - 1)
        return self._order[left], self._order[right + (right >= left)]

    def true_ranks(self, among: Ints) -> Ints:
        return ranks_of(self.scores[among])

    def stronger(self, items: Ints) -> Ints:
        """The side that is truly better, or -1 if neither is."""
        gaps = self.gaps(items)
        return np.select([gaps > 1e-7, gaps < -1e-7], [LEFT, RIGHT], UNKNOWN)

    def gaps(self, items: Ints) -> Floats:
        left, right = sides_of(items)
        return self.scores[left] - self.scores[right]
