"""The `labeling` kind."""

from collections.abc import Mapping, Sequence
from typing import Self

from ...agents import Population
from ...core.errors import SettingError, keys_under
from ...core.model import Model
from ...inference.components import Component
from ..base.world import World
from .batch import GeneratedBatch
from .replay import ReplayedBatch
from .settings import RECORDED, LabelingSettings
from .stream import OpenStream
from .vocabulary import VOCABULARY


class Labeling(LabelingSettings, kind="labeling"):
    """A market for labels, on generated tasks or a replay of real answers."""

    vocabulary = VOCABULARY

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

    def build(self, model: Model) -> World:
        with keys_under("environment"):
            if self.replay is not None:
                return ReplayedBatch(model, self, self.replay)
            assert self.tasks is not None
            return (OpenStream if self.is_stream else GeneratedBatch)(model, self, self.tasks)
