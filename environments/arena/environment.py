"""The `arena` kind."""

from collections.abc import Mapping
from typing import Self

import numpy as np

from ...agents import Population
from ...agents.voter.rigging import RiggingStrategy
from ...core.errors import SettingError, keys_under, suggest
from ...core.model import Model
from ...core.pair import PAIRS
from ...core.units import format_duration
from ...inference.components import Component
from ...inference.components.train import Train
from ..base.world import World
from .contestants import Contestants, drawn_scores
from .replay import ReplayedArena
from .settings import RECORDED, ArenaSettings
from .vocabulary import VOCABULARY
from .world import ArenaWorld

_SPREAD, _TIES = 0.5, 0.3


class Arena(ArenaSettings, kind="arena"):
    """Voters are dealt two contestants and pick one, or a tie. The leaderboard is public."""

    headline = "rank_correlation"
    lower_is_better = ("target_shift",)
    vocabulary = VOCABULARY

    def completed(self, duration: float) -> Self:
        if self.replay is None:
            return self.replace(ties=_TIES if self.ties is None else self.ties)
        return self.replace(replay=self.replay.replace(over=self.replay.over or duration))

    def completed_component(self, component: Component) -> Component:
        if isinstance(component, Train) and "labels" not in component.model_fields_set:
            return Train.model_validate(component.plain() | {"labels": "bradley_terry"})
        return component

    def check(
        self, populations: Mapping[str, Population], components: Mapping[str, Component]
    ) -> None:
        if self.replay is not None and RECORDED in populations:
            problem = "a replay keeps this name for its own voters"
            raise SettingError(("populations", RECORDED), problem)
        if self.replay is None and not populations:
            raise SettingError(("populations",), "generated contestants need a population to vote")
        boards = [name for name, one in components.items() if PAIRS in one.requires]
        if self.leaderboard is not None and self.leaderboard not in boards:
            problem = f"no component of this name gives ranks. {suggest(self.leaderboard, boards)}"
            raise SettingError(("environment", "leaderboard"), problem)
        for name, population in populations.items():
            strategy = population.strategy
            if (
                isinstance(strategy, RiggingStrategy)
                and strategy.votes == "everywhere"
                and not boards
            ):
                problem = "this needs a public board. Add a component such as bradley_terry"
                raise SettingError(("populations", name, "strategy", "votes"), problem)

    def build(self, model: Model) -> World:
        for one in self.newcomers:
            if one.at >= model.duration:
                model.notes.append(f"The run ends before a newcomer at {format_duration(one.at)}.")
        with keys_under("environment"):
            if self.replay is not None:
                return ReplayedArena(model, self, self.replay)
            count = self.contestants or 0
            scores = drawn_scores(model.stream.child("contestants"), count, self.spread or _SPREAD)
            names = [f"model-{number + 1}" for number in range(count)]
            contestants = Contestants(names, scores, np.zeros(count))
            return ArenaWorld(model, self, contestants, _SPREAD, _TIES)
