"""The `labeling` kind."""

from collections.abc import Mapping, Sequence
from typing import Self

from ...agents import Population
from ...core import needs
from ...core.answer_types import Number, Numeric
from ...core.errors import SettingError, keys_under
from ...core.model import Model
from ...inference.components import Component
from ...inference.components.train import Train
from ..base.world import World
from .generated_batch import GeneratedBatch
from .replay import ReplayedBatch
from .settings import RECORDED, LabelingSettings
from .stream import OpenStream
from .vocabulary import VOCABULARY


class Labeling(LabelingSettings, kind="labeling"):
    """A market for labels, on generated tasks or a replay of real answers."""

    vocabulary = VOCABULARY

    @property
    def headline(self) -> str:  # type: ignore[override]
        return "rmse" if isinstance(self.answer_type, Numeric) else "accuracy"

    @property
    def lower_is_better(self) -> tuple[str, ...]:  # type: ignore[override]
        errors = ("rmse", "mae", "rmse_targeted", "test_rmse", "test_rmse_true_labels")
        return errors if isinstance(self.answer_type, Numeric) else ()

    @property
    def attackers_add_work(self) -> bool:
        return self.replay is None and not self.is_stream

    def completed(self, duration: float) -> Self:
        if self.replay is not None:
            return self.replace(replay=self.replay.replace(over=self.replay.over or duration))
        if self.tasks is not None and not self.is_stream:
            return self.replace(tasks=self.tasks.replace(over=self.tasks.over or duration))
        return self

    def can_change(self, path: Sequence[str]) -> bool:
        needs_stream = path[0] in ("tasks", "redundancy", "gold", "hit_lifetime")
        return super().can_change(path) and (self.is_stream or not needs_stream)

    def check(
        self, populations: Mapping[str, Population], components: Mapping[str, Component]
    ) -> None:
        if self.replay is not None and RECORDED in populations:
            raise SettingError(
                ("populations", RECORDED), "a replay keeps this name for its own workers"
            )
        if self.replay is None and not populations:
            raise SettingError(("populations",), "generated tasks need a population to answer them")
        for name, population in populations.items():
            for key in ("workload", "relative_workload"):
                if self.is_stream and getattr(population, key, None) is not None:
                    raise SettingError(
                        ("populations", name, key),
                        "in an open stream, how much an account answers follows from its activity",
                    )
        dealt = [one for one in populations.values() if one.intent != "malicious"]
        if self.tasks and self.tasks.even and dealt and all(one.picks_items for one in dealt):
            problem = "nobody is dealt tasks, as every population chooses its own"
            raise SettingError(("environment", "tasks", "even"), problem)
        for name, component in components.items():
            if not isinstance(component, Train):
                continue
            if self.replay is not None and self.replay.features is None:
                problem = "train needs a table of features, under environment.replay.features"
                raise SettingError(("components", name), problem)
            if isinstance(self.answer_type, Number) and needs.CLASSES in component.requires:
                problem = f"{component.labels.kind_name} is for classes. Try mean or rater_model"
                raise SettingError(("components", name, "labels"), problem)

    def build(self, model: Model) -> World:
        with keys_under("environment"):
            if self.replay is not None:
                return ReplayedBatch(model, self, self.replay)
            assert self.tasks is not None
            return (OpenStream if self.is_stream else GeneratedBatch)(model, self, self.tasks)
