"""Generated tasks. All that they have is a keyed draw, so a stream stores none of it."""

import numpy as np
from scipy import special

from ...core.answer_types import AnswerType, Numeric
from ...core.arrays import Floats, Ints, Values
from ...core.errors import InputError
from ...core.items import ItemTable
from ...core.streams import Stream, derive, uniforms
from .held_out import HeldOut
from .tasks import Features, Tasks

MOST_FEATURE_VALUES = 100_000_000


class GeneratedTasks:
    def __init__(self, settings: Tasks, answer_type: AnswerType, stream: Stream) -> None:
        self.settings = settings
        self.answer_type = answer_type
        self.stream = stream
        self.features = settings.features or Features()
        prior = np.array(settings.prior or [1.0] * len(answer_type.names))
        self._edges = np.cumsum(prior)[:-1] / (prior.sum() or 1)

    def truth(self, items: Ints) -> Values:
        lots = self.stream.at(items, "truth")
        if self.settings.truth is not None:
            assert isinstance(self.answer_type, Numeric)
            values = self.settings.truth.draw(derive(self.stream.key, items), "truth")
            return self.answer_type.from_values(values)
        if len(self._edges) == 0:
            return self.answer_type.guess(lots)
        if len(self._edges) == 1:
            return np.asarray(lots > self._edges[0], dtype=np.int64)
        return np.searchsorted(self._edges, lots)

    def difficulty(self, items: Ints) -> Floats | None:
        if self.settings.difficulty.constant == 0:
            return None
        return self.settings.difficulty.draw(derive(self.stream.key, items), "difficulty")

    def draw_features(self, items: Ints) -> Floats:
        """Normal noise of variance 1 around a point that the truth decides."""
        settings, kind, truth = self.features, self.answer_type, self.truth(items)
        keys = derive(derive(self.stream.key, items)[:, np.newaxis], np.arange(settings.dimensions))
        noise = special.ndtri(uniforms(keys, "features"))
        if isinstance(kind, Numeric):
            along = 2 * (kind.values(truth) - kind.low) / kind.span - 1
            centres = along[:, np.newaxis] * self._directions(1)
        else:
            centres = self._directions(len(kind.names))[truth] / 2**0.5
        return np.asarray(settings.separation * centres + noise)

    def held_out(self) -> HeldOut:
        # No task has such a number, nor any of a gold pool.
        items = np.iinfo(np.int64).min + np.arange(self.features.test)
        return HeldOut({"features": self.draw_features(items)}, self.truth(items))

    def _directions(self, count: int) -> Floats:
        """Rows of length 1, at right angles if there are dimensions enough."""
        size = self.features.dimensions
        drawn = self.stream.generator("directions").normal(size=(size, count))
        drawn = np.linalg.qr(drawn).Q if count <= size else drawn
        return np.asarray((drawn / np.linalg.norm(drawn, axis=0)).T)


class FeatureRows:
    """Writes features to an item table as tasks appear. A table that worked them out when asked
    would hold the way to the truth, and components are handed it."""

    def __init__(self, tasks: GeneratedTasks, table: ItemTable) -> None:
        self._tasks, self._table = tasks, table
        self._rows = table.columns["features"] = np.zeros((0, tasks.features.dimensions))

    def append(self, originals: Ints) -> None:
        """The next tasks are drawn as these are."""
        first, width = self._table.columns["features"].shape
        end = first + len(originals)
        if end * width > MOST_FEATURE_VALUES:
            raise InputError(
                f"{end:,} tasks with {width:,} features each are past the limit of "
                f"{MOST_FEATURE_VALUES:,} values"
            )
        if end > len(self._rows):
            self._rows = np.pad(self._rows[:first], ((0, max(len(originals), first)), (0, 0)))
        self._rows[first:end] = self._tasks.draw_features(originals)
        self._table.columns["features"] = self._rows[:end]
