"""A world's agents: who joins, and under what settings."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...agents import Account, Brief, Population
from ...agents.crowd import Crowd
from ...agents.group import LivePopulation, started
from ...core import needs
from ...core.answer_types import Classes
from ...core.arrays import Ints
from ...core.errors import InputError, SettingError, keys_under
from ...core.model import Agent, Model
from ...inference.components import Component
from .controls import Controls
from .environment import Environment, Interval
from .scoring import Scoring


class World(Controls, Scoring):
    """A running environment. It alone holds the truth.

    A subclass sets `classes` or `answer_type`, and defines `truth` and `new_account`.
    """

    settings: Environment
    """The environment's settings, with the timeline's changes so far."""

    def __init__(self, model: Model, settings: Environment) -> None:
        """A subclass calls this first."""
        super().__init__(model)
        self.settings = settings
        self.components: dict[str, Component] = {}
        """Their settings as they stand, for an attacker whose knowledge grants them."""
        self._remembered = 0

    @abstractmethod
    def new_account(self) -> Account:
        """A blank account. It is given its population and traits afterwards."""

    def own_populations(self) -> dict[str, Population]:
        """Populations that come with the environment, each with its size."""
        return {}

    def populate(self, populations: Mapping[str, Population]) -> None:
        """Before the run: set up the populations, without agents."""
        self.classes = self.classes or self.answer_type.names
        if isinstance(self.answer_type, Classes) and not self.classes:
            raise InputError(f"{type(self).__name__} must set `classes` or an `answer_type`")
        for table, columns in self.answer_type.column_types.items():
            self.model.recorder[table].declare(columns)
        self.crowd = Crowd(self.model, populations, self.new_account, self.brief)
        self.model.on_removal.append(self._strike_off)
        self.crowd.world = self
        self.crowd.on_joining.append(self._exposures.joined)
        for name, population in populations.items():
            with keys_under("populations", name):
                self.foresee(name, population)
            if population.chooses is not None and needs.CHOICE in self.offers:
                self._count_attention()

    def foresee(self, name: str, population: Population) -> None:
        """Before the run: a population will have these settings at some time."""
        self.crowd.check(name, population)
        self._sight(self.crowd.groups[name], population)
        if population.attacker and population.attacker.stop_at_goal:
            ring = replace(self.crowd.groups[name], strategy=started(population, self.brief(name)))
            if self.goal_met(ring, population.attacker.goal) is None:
                problem = f"nothing public here tells {ring.strategy.kind_name} how it is doing"
                raise SettingError(("attacker", "stop_at_goal"), problem)
        if population.chooses is not None:
            with keys_under("chooses"):
                model = self.model
                self._rankings.foresee(
                    population.chooses, self.components, model.now, model.duration
                )
            source = self.components.get(str(population.chooses.by))
            note = f"{name} chooses at random until {population.chooses.by} is fitted, at the end."
            if source and source.every >= model.duration and note not in model.notes:
                model.notes.append(note)
        if population.sees is not None:
            self._exposures.foresee(name, population.sees, self.brief(name), self.components)

    def foresee_sizes(self, sizes: Mapping[str, int]) -> None:
        """Before the run: these will be the head counts at time 0."""
        for name, component in self.components.items():
            try:
                component.check_size(sum(sizes.values()), len(self.classes))
            except InputError as error:
                if component.window is None:
                    raise SettingError(("components", name), str(error)) from None
                self.model.notes.append(
                    f"{name} will fail if all accounts work in one window: {error}"
                )
        names: list[str | None] = []
        for name, size in sizes.items():
            people = self.crowd.groups[name].people
            names += [*((people and people.names) or ()), *[None] * size][:size]
        self._exposures.expect(names, self.model.stream.child("network"))

    def goal_met(self, group: LivePopulation, goal: float) -> bool | None:
        """Whether a ring can see that it has what it wants. `None` where it cannot tell."""
        return group.strategy.goal_met(self.public)

    def foresee_settings(self, settings: Environment) -> None:
        """Before the run: the environment will have these settings at some time."""

    def upcoming(self, account: Account) -> Ints:
        """The items that an account has yet to answer, where it can know them ahead."""
        return np.empty(0, dtype=np.int64)

    def _strike_off(self, agent: Agent) -> None:
        """Mesa users remove agents themselves, and `Crowd` must not go on counting those."""
        if isinstance(agent, Account):
            self.crowd.groups[agent.population].members.pop(agent.unique_id, None)

    def brief(self, population: str) -> Brief:
        """What a population knows before its first turn."""
        return Brief(
            self.classes, self.item_names, self.model.stream.child("ring", population),
            answer_type=self.answer_type, item_table=self.item_table, offers=self.offers,
            public=self.public, item_traits=self._item_traits,
        )  # fmt: skip

    def start(self, sizes: Mapping[str, int]) -> None:
        """Time 0: the first accounts join."""
        for name, size in sizes.items():
            self.crowd.join(name, size)
            self.crowd.schedule_arrivals(name)

    def arrive(self, population: str, count: int, leaves_at: float = math.inf) -> list[Account]:
        """Extra arrivals, together."""
        return self.crowd.join(population, count, leaves_at=leaves_at)

    def tidy(self) -> None:
        """Forget those who have left and whose answers nobody can still look at."""
        for exposure in self._exposures.all if self.window_unit == "item" else ():
            exposure.forget(self.still_open)
        if len(self.model.joined) > 2 * max(len(self.model.agents_by_id), self._remembered):
            self.crowd.forget_departed(except_for=self.log.all().account)
            self._remembered = len(self.model.joined)

    def configure(self, settings: Environment) -> None:
        """The timeline has changed a key that the settings list as `changeable`."""
        self.settings = settings

    def expected_answers(self, spells: Sequence[Interval]) -> float | None:
        """Roughly how many answers the run will have, for `check`. Nobody has joined yet."""
        return None
