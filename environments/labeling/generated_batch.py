"""A closed batch of generated tasks."""

from collections.abc import Mapping

import numpy as np

from ...agents import Population
from ...core.arrays import Floats, Ints
from ...core.distributions import PowerLaw, Trait
from ...core.errors import SettingError
from ...core.model import Model
from .batch import Batch, BatchWorker, drawn_workload
from .generated import GeneratedTasks
from .generated_world import GeneratedWorld
from .settings import LabelingSettings
from .tasks import Tasks


class GeneratedBatch(Batch, GeneratedWorld):
    def __init__(self, model: Model, settings: LabelingSettings, tasks: Tasks) -> None:
        assert tasks.count is not None
        kind = tasks.answer_type(settings.answer_type)
        self.tasks = GeneratedTasks(tasks, kind, model.stream.child("tasks"))
        truth = self.tasks.truth(np.arange(tasks.count))
        super().__init__(model, settings, kind, truth, tasks.over or model.duration)
        self._item_traits = self.tasks.traits
        if self.tasks.rows:
            self.item_names = self.tasks.rows.names
            model.notes += self.tasks.rows.notes
        self._workloads: Trait | None = None
        self._deck = np.arange(0)  # With `even`, the tasks that are one answer behind.

    def populate(self, populations: Mapping[str, Population]) -> None:
        super().populate(populations)
        if all(getattr(one, "workload", None) is not None for one in populations.values()):
            self.note_unused_redundancy(
                "every population has a workload. Change that, or give a relative_workload"
            )
        if not any(population.size for population in populations.values()):
            for name, population in populations.items():
                if getattr(population, "workload", None) is None:
                    problem = "needs a workload: nobody is there at time 0 to share the redundancy"
                    raise SettingError(("populations", name), problem)

    def usual_workload(self, sizes: Mapping[str, int]) -> float:
        # The redundancy is that of the crowd without its attackers, who answer on top of it.
        groups = self.crowd.groups
        crowd = sum(
            size for name, size in sizes.items() if groups[name].settings.intent != "malicious"
        )
        return self.settings.redundancy * len(self._truth) / (crowd or sum(sizes.values()) or 1)

    def start(self, sizes: Mapping[str, int]) -> None:
        if exponent := self.tasks.settings.power_law:
            self._workloads = _power_law(exponent, self.usual_workload(sizes), len(self._truth))
        self.add_features(np.arange(len(self._truth)))
        super().start(sizes)

    def difficulty(self, items: Ints) -> Floats | None:
        return self.tasks.difficulty(items)

    def pick(self, worker: BatchWorker, count: int) -> Ints:
        intent = self.crowd.groups[worker.population].settings.intent
        if not self.tasks.settings.even or intent == "malicious":
            return super().pick(worker, count)
        hand, self._deck = self._deck[:count], self._deck[count:]
        if len(hand) < count:
            deck = worker.stream.generator("tasks").permutation(len(self._truth))
            places = np.flatnonzero(~np.isin(deck, hand))[: count - len(hand)]
            hand, self._deck = np.append(hand, deck[places]), np.delete(deck, places)
        return hand

    def default_workload(self, worker: BatchWorker) -> float:
        if self._workloads is None:
            return self.mean_workload
        return drawn_workload(self._workloads, worker)


def _power_law(exponent: float, mean: float, most: int) -> Trait:
    """The power law up to `most` that has this mean, found by bisecting its lower end."""
    low, high = 1e-9, float(most)
    for _ in range(50):
        middle = (low + high) / 2
        trait = Trait(PowerLaw(exponent=exponent, low=middle, high=most))
        low, high = (middle, high) if trait.mean() < mean else (low, middle)
    return trait
