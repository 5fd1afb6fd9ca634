"""Contestants' features, which a reward model learns from, and the pairs that it is tested on."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ...core.arrays import Floats, Ints
from ...core.errors import keys_under
from ...core.item_traits import ItemTraits, held_out_items
from ...core.pair import LEFT, RIGHT
from ...core.streams import Stream, derive, uniforms
from ..base.held_out import Features, HeldOut


@dataclass(frozen=True)
class ContestantFeatures:
    settings: Features
    traits: ItemTraits
    spread: float
    stream: Stream

    def of(self, contestants: Ints, scores: Floats) -> Floats:
        """Normal noise of variance 1 around a point on a line that the true score decides."""
        settings, size = self.settings, self.settings.dimensions
        keys = derive(derive(self.stream.key, contestants)[:, np.newaxis], np.arange(size))
        direction = self.stream.generator("direction").normal(size=size)
        along = settings.separation * scores / self.spread / np.linalg.norm(direction)
        drawn = np.outer(along, direction) + special.ndtri(uniforms(keys, "features"))
        seen = [self.traits.column(name, contestants) for name in settings.traits or ()]
        return np.column_stack([drawn, *seen])

    def held_out(self) -> HeldOut:
        """Pairs of new contestants. Conditions speak of the `better` and the `worse` one."""
        count = self.settings.test
        ids = held_out_items(2 * count)
        scores = special.ndtri(self.stream.at(ids, "score")) * self.spread
        truth = np.where(scores[::2] > scores[1::2], LEFT, RIGHT)
        sides = {"better": 2 * np.arange(count) + truth, "worse": 2 * np.arange(count) + 1 - truth}
        numbers = {
            f"{side}.{name}": column[rows]
            for name, column in ({"truth": scores} | self.traits.of(ids)).items()
            for side, rows in sides.items()
        }
        parts = {}
        for name, condition in (self.settings.test_sets or {}).items():
            with keys_under("test_sets", name):
                condition.check(numbers)
            parts[name] = condition.values(numbers.__getitem__, count) > 0
        return HeldOut({"features": self.of(ids, scores).reshape(count, 2, -1)}, truth, parts)
