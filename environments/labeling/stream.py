"""An open market: tasks arrive evenly, and all populations compete for the assignments."""

import numpy as np

from ...agents import Population
from ...agents.worker.agent import Worker
from ...core.arrays import UNKNOWN, Bools, Floats, Ints, Values
from ...core.errors import SettingError
from ...core.model import Model
from ..base.environment import Environment
from ..marketplace import Hit, Offer
from .generated import GeneratedTasks
from .generated_world import GeneratedWorld
from .settings import LabelingSettings
from .shelf import Shelf
from .tasks import Tasks


class OpenStream(GeneratedWorld):
    def __init__(self, model: Model, settings: LabelingSettings, tasks: Tasks) -> None:
        super().__init__(model, settings, tasks.answer_type(settings.answer_type))
        self.tasks = GeneratedTasks(tasks, self.answer_type, model.stream.child("tasks"))
        self._item_traits = self.tasks.traits
        self._gold_from = {0: settings.gold}  # The share of gold from each item on.
        self._shelves: dict[str, Shelf] = {}

    def foresee(self, name: str, population: Population) -> None:
        super().foresee(name, population)
        if population.chooses is not None:
            self._has_choosers = True
            self._choose_take()

    def _pick_hit(self, worker: Worker, now: float) -> Hit | None:
        group = self.crowd.groups[worker.population]
        if group.choice is None:
            return self.board.take(worker, now)
        if group.name not in self._shelves:
            self._shelves[group.name] = Shelf(self.board, self._rankings, group, now)
        return self._shelves[group.name].take(worker, now)

    def _choices(self) -> Ints:
        return np.arange(self.board.posted * self.settings.tasks_per_hit)

    def offer(self) -> Offer:
        settings = self.settings
        assert settings.tasks is not None
        size, assignments = settings.tasks_per_hit, int(settings.redundancy)
        hits_per_day = (settings.tasks.per_day or 0) / size
        return Offer(
            hits_per_day, size, assignments, settings.hit_lifetime, settings.price(assignments)
        )

    def configure(self, settings: Environment) -> None:
        super().configure(settings)
        first = self.board.posted * self.settings.tasks_per_hit
        self._gold_from[first] = self.settings.gold
        assert self.settings.tasks is not None
        self.tasks.change(first, self.settings.tasks)

    def foresee_settings(self, settings: Environment) -> None:
        super().foresee_settings(settings)
        assert isinstance(settings, LabelingSettings)
        assert settings.tasks is not None
        if {*(settings.tasks.traits or ())} != {*self.tasks.traits.names}:
            problem = "their names cannot change. Set one, as in traits.NAME"
            raise SettingError(("tasks", "traits"), problem)

    def announce(self, hits: list[Hit]) -> None:
        size = self.settings.tasks_per_hit
        items = np.arange(hits[0].id * size, (hits[-1].id + 1) * size)
        posted = np.repeat([hit.posted for hit in hits], size)
        self.record_items(items, posted=posted, copy_of=self.content(items))
        self.add_features(self._original(items))

    def content(self, items: Ints) -> Ints | None:
        if self.settings.gold_pool is None:
            return None
        drawn = self.tasks.stream.at(items, "gold pool") * self.settings.gold_pool
        return np.where(self._is_gold(items), drawn.astype(np.int64), UNKNOWN)

    def truth(self, items: Ints) -> Values:
        return self.tasks.truth(self._original(items))

    def difficulty(self, items: Ints) -> Floats | None:
        return self.tasks.difficulty(self._original(items))

    def gold(self, items: Ints) -> Values:
        if not any(self._gold_from.values()):
            return np.full(len(items), self.unknown)
        return np.where(self._is_gold(items), self.truth(items), self.unknown)

    def still_open(self, units: Ints) -> Bools:
        return np.isin(units // self.settings.tasks_per_hit, self.unfinished_hits())

    def _is_gold(self, items: Ints) -> Bools:
        period = np.searchsorted(list(self._gold_from), items, side="right") - 1
        shares = np.array([*self._gold_from.values()])[period]
        return np.asarray(self.tasks.stream.at(items, "gold") < shares)

    def _original(self, items: Ints) -> Ints:
        """The pool's tasks are drawn as if they had negative numbers."""
        content = self.content(items)
        return items if content is None else np.where(content < 0, items, -2 - content)
