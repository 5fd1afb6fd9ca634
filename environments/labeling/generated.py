"""Generated tasks. All that they have is a keyed draw, so a stream stores none of it."""

import numpy as np
import pandas as pd
from scipy import special

from ...agents.formulas import AboutItems
from ...core.answer_types import AnswerType, Numeric
from ...core.arrays import UNKNOWN, Floats, Ints, Values, take
from ...core.errors import InputError, keys_under
from ...core.item_traits import Eras, ItemTraits, held_out_items
from ...core.items import ItemTable
from ...core.streams import Stream, derive, uniforms
from ...formats.people import People
from ...formats.tables import column_key
from ..base.held_out import Features, HeldOut
from .tasks import Tasks

MOST_FEATURE_VALUES = 100_000_000


def numbers_of(rows: People | None) -> dict[str, Floats]:
    """The traits in a table of tasks: its further columns of numbers."""
    columns = {**rows.attributes, **rows.traits} if rows else {}
    return {
        name: column
        for name, column in columns.items()
        if column.dtype.kind == "f" and column_key(name) not in ("truth", "difficulty")
    }


class GeneratedTasks:
    def __init__(self, settings: Tasks, answer_type: AnswerType, stream: Stream) -> None:
        self.settings = settings
        """As they were at time 0."""
        self.answer_type = answer_type
        self.stream = stream
        self.features = settings.features or Features()
        self.eras = Eras(settings)
        self.rows = settings.rows()
        self.traits = ItemTraits(
            settings.traits or {}, stream.child("traits"), numbers_of(self.rows)
        )
        with keys_under("tasks", "table"):
            self._given_truth = self._truth_in_table()
        with keys_under("tasks", "features"):
            self.features.check(self.traits.names)
            if self.features.test_sets:
                self.held_out().check()

    def change(self, first: int, settings: Tasks) -> None:
        """The tasks from this one on are drawn as these settings say."""
        self.eras.change(first, settings.replace(per_day=self.settings.per_day))
        self.traits.eras.change(first, settings.traits or {})

    def truth(self, items: Ints) -> Values:
        return _unless_given(self.eras.map(items, self._draw_truth), self._given_truth, items)

    def difficulty(self, items: Ints) -> Floats | None:
        given = self.rows.traits.get("difficulty") if self.rows else None
        if given is None and all(era.difficulty.is_zero for era in self.eras.all):
            return None
        key = self.stream.key
        drawn = self.eras.map(
            items, lambda era, own: era.difficulty.draw(derive(key, own), "difficulty")
        )
        return _unless_given(drawn, given, items)

    def _draw_truth(self, settings: Tasks, items: Ints) -> Values:
        if settings.truth is not None:
            assert isinstance(self.answer_type, Numeric)
            values = settings.truth.draw(derive(self.stream.key, items), "truth")
            return self.answer_type.from_values(values)
        lots = self.stream.at(items, "truth")
        prior = np.array(settings.prior or [1.0] * len(self.answer_type.names))
        edges = np.cumsum(prior)[:-1] / (prior.sum() or 1)
        if len(edges) == 0:
            return self.answer_type.guess(lots)
        if len(edges) == 1:
            return np.asarray(lots > edges[0], dtype=np.int64)
        return np.searchsorted(edges, lots)

    def _truth_in_table(self) -> Values | None:
        columns = self.rows.attributes.items() if self.rows else ()
        for column in (column for name, column in columns if column_key(name) == "truth"):
            cells = pd.Series(column).mask(lambda cells: cells == "")
            codes = {
                cell: self.answer_type.code(
                    cell if isinstance(cell, str) else str(cell).removesuffix(".0")
                )
                for cell in cells.dropna().unique()
            }
            return cells.map(codes).to_numpy(np.float64)
        return None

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
        seen = [self.traits.column(name, items) for name in settings.traits or ()]
        return np.column_stack([settings.separation * centres + noise, *seen])

    def held_out(self) -> HeldOut:
        items = held_out_items(self.features.test)
        truth, parts = self.truth(items), {}
        for name, condition in (self.features.test_sets or {}).items():
            with keys_under("test_sets", name):
                about = AboutItems(condition, self.answer_type, self.traits)
            parts[name] = about.values(items, truth) > 0
        return HeldOut({"features": self.draw_features(items)}, truth, parts)

    def _directions(self, count: int) -> Floats:
        """Rows of length 1, at right angles if there are dimensions enough."""
        size = self.features.dimensions
        drawn = self.stream.generator("directions").normal(size=(size, count))
        drawn = np.linalg.qr(drawn).Q if count <= size else drawn
        return np.asarray((drawn / np.linalg.norm(drawn, axis=0)).T)


def _unless_given(drawn: Values, given: Floats | None, items: Ints) -> Values:
    """`given` has a row for each task of the run, with NaN where nothing is given."""
    if given is None:
        return drawn
    own = take(given, np.maximum(items, UNKNOWN))
    return np.where(np.isnan(own), drawn, own).astype(drawn.dtype)


class FeatureRows:
    """Writes features to an item table as tasks appear. A table that worked them out when asked
    would hold the way to the truth, and components are handed it."""

    def __init__(self, tasks: GeneratedTasks, table: ItemTable) -> None:
        self._tasks, self._table = tasks, table
        width = tasks.features.dimensions + len(tasks.features.traits or ())
        self._rows = table.columns["features"] = np.zeros((0, width))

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
