"""What the stream and the batch of generated tasks have in common."""

from collections.abc import Collection

from ...agents import Population
from ...core.arrays import Ints
from ...core.needs import FEATURES
from ...inference.components import Component
from ..base.held_out import HeldOut
from .generated import FeatureRows, GeneratedTasks
from .world import LabelingWorld


class GeneratedWorld(LabelingWorld):
    """Features take memory, so they are drawn only if the scenario sets or needs them."""

    tasks: GeneratedTasks
    _features: FeatureRows | None = None

    @property
    def offers(self) -> set[str]:
        return super().offers | {FEATURES}

    def foresee(self, name: str, population: Population) -> None:
        self._prepare_features(population.strategy.requires)
        super().foresee(name, population)

    def foresee_component(self, component: Component) -> None:
        self._prepare_features(component.requires)
        super().foresee_component(component)

    def _prepare_features(self, requires: Collection[str]) -> None:
        if not self._features and (self.tasks.settings.features or FEATURES in requires):
            self._features = FeatureRows(self.tasks, self.item_table)

    def add_features(self, originals: Ints) -> None:
        if self._features:
            self._features.append(originals)

    def held_out(self) -> HeldOut | None:
        return self.tasks.held_out() if self._features else None
