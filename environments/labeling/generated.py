"""Generated tasks. Their truth and difficulty are keyed draws, so a stream stores none."""

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.streams import Stream, derive
from .settings import Tasks


class GeneratedTasks:
    def __init__(self, settings: Tasks, stream: Stream) -> None:
        self.settings = settings
        self.stream = stream
        prior = np.array(settings.prior or [1.0] * len(settings.class_names))
        self._edges = np.cumsum(prior)[:-1] / prior.sum()

    def truth(self, items: Ints) -> Ints:
        lots = self.stream.at(items, "truth")
        if len(self._edges) == 1:
            return np.asarray(lots > self._edges[0], dtype=np.int64)
        return np.searchsorted(self._edges, lots)

    def difficulty(self, items: Ints) -> Floats | None:
        if self.settings.difficulty.constant == 0:
            return None
        return self.settings.difficulty.draw(derive(self.stream.key, items), "difficulty")
