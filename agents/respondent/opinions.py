"""What respondents think: a normal factor for each topic, cut into the points of a scale."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy import special

from ...core.arrays import Bools, Floats, Ints, Keys
from ...core.streams import derive, uniforms

# These give the spread and the means of the 2,800 real respondents of the `bfi` data.
_SPREAD = 0.32  # of the scale's length, for each standard deviation of opinion
_LEAN, _TOPICS_DIFFER, _ITEMS_DIFFER = 0.5, 0.45, 0.18  # in standard deviations
_STEPS = 500


class Opinions:
    """An account's opinions depend on its key alone, so it holds them for life."""

    def __init__(
        self,
        points: Ints,
        topic: Ints,
        reverse: Bools,
        means: Sequence[float | None],
        correlation: float,
    ) -> None:
        """`means` are in scale points from 1, where they are known."""
        self.points, self.topic, self.correlation = points, topic, correlation
        self.sign = np.where(reverse, -1.0, 1.0)
        own = _ITEMS_DIFFER * _evenly_normal(np.arange(len(points)))
        self.centre = self.sign * (_LEAN + _TOPICS_DIFFER * _evenly_normal(topic) + own)
        for item, mean in enumerate(means):
            if mean is not None:
                self.centre[item] = _centre_for(mean, points[item])

    def of(self, keys: Keys, shift: Floats, items: Ints) -> Ints:
        """The option, from 0, that each account takes on each item when it pays attention."""
        shared = special.ndtri(uniforms(derive(keys, self.topic[items]), "topic"))
        own = special.ndtri(uniforms(derive(keys, items), "item"))
        view = shift + math.sqrt(self.correlation) * shared + math.sqrt(1 - self.correlation) * own
        top = self.points[items] - 1
        place = top * (0.5 + _SPREAD * (self.centre[items] + self.sign[items] * view))
        return np.asarray(np.clip(np.rint(place), 0, top), dtype=np.int64)

    def mean(self, keys: Keys, shift: Floats, moved: Floats | float = 0.0) -> Floats:
        """Each item's mean over these accounts, in scale points from 1. `moved` is by item."""
        further = np.broadcast_to(moved, len(self.points))
        items = range(len(self.points))
        return np.array(
            [self.of(keys, shift + further[n], np.array([n])).mean() + 1 for n in items]
        )

    def outcome(self, shift: float, items: Bools) -> tuple[float, float]:
        """The mean and variance, over everybody, of a person's mean keyed answer to these items.

        Given a topic's factor its items are independent, so this takes one integral a topic.
        """
        factor = special.ndtri((np.arange(_STEPS) + 0.5) / _STEPS)
        view = shift + math.sqrt(self.correlation) * factor[:, np.newaxis]
        own = max(math.sqrt(1 - self.correlation), 1e-6)
        totals: defaultdict[int, Floats] = defaultdict(lambda: np.zeros(_STEPS))
        within = 0.0
        for item in np.flatnonzero(items).tolist():
            edges = _edges(self.points[item]) - self.sign[item] * self.centre[item]
            above = special.ndtr((view - edges) / own)
            mean = above.sum(axis=1)
            within += (above @ (2 * np.arange(len(edges)) + 1) - mean**2).mean()
            totals[self.topic[item]] += mean
        count = int(items.sum())
        between = sum(total.var() for total in totals.values())
        mean_sum = sum(total.mean() for total in totals.values())
        return float(1 + mean_sum / count), float((within + between) / count**2)


def _edges(points: int) -> Floats:
    """The opinions at which one option gives way to the next."""
    return np.asarray(((np.arange(points - 1) + 0.5) / (points - 1) - 0.5) / _SPREAD)


def _evenly_normal(counters: Ints) -> Floats:
    """Values that look normal however few are taken, and are the same under every seed."""
    golden = (math.sqrt(5) - 1) / 2
    return np.asarray(special.ndtri(0.02 + 0.96 * ((0.5 + counters * golden) % 1)))


def _centre_for(mean: float, points: int) -> float:
    centres = np.linspace(-6, 6, 1201)
    means = 1 + special.ndtr(centres[:, np.newaxis] - _edges(points)).sum(axis=1)
    return float(np.interp(mean, means, centres))
