"""What an environment declares to the rest of the framework."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple, Self

from ...agents import Population
from ...core.kinds import ByName, Kind
from ...core.model import Model
from ...core.settings import Settings
from ...core.units import DAY, Period, Share
from ...core.vocabulary import Vocabulary
from ...inference.components import Component

if TYPE_CHECKING:
    from .world import World


class Interval(NamedTuple):
    """A stretch of a run in which the timeline changes nothing."""

    start: float
    end: float
    sizes: Mapping[str, int]
    populations: Mapping[str, Population]
    environment: "Environment"


class Record(Settings):
    """How much of a run is written. Components and metrics see everything regardless."""

    answers: Share = 1.0
    """The share of agents whose answers go to `events`. Each has all of its answers or none."""
    every: Period = DAY
    """The time between the environment's own metrics."""
    by_population: bool = False
    """Also give each component's accuracy or error, trust, rejections and bans by population."""


class Environment(Kind):
    """The settings under a scenario's `environment`. A subclass adds keys and defines `build`."""

    family = "environment"

    headline: ClassVar[str] = "accuracy"
    """The metric that summaries and figures lead with."""
    lower_is_better: ClassVar[tuple[str, ...]] = ()
    """Those of its metrics that measure harm or cost."""
    per_period: ClassVar[tuple[str, ...]] = ()
    """Those of its own metrics that start afresh at each `record.every`."""
    vocabulary: ClassVar[Vocabulary] = Vocabulary()
    """Its words for agents, items and metrics, which figures and reports use."""
    population_settings: ClassVar[type[Population]] = Population
    """The class that reads each of its populations."""
    component_kinds: ClassVar[ByName] = ByName("component")
    shares_of: ClassVar[Literal["accounts", "arrivals"]] = "accounts"
    """With `arrivals`, the world makes agents as they come and reads each `share` itself."""

    @property
    def attackers_add_work(self) -> bool:
        """Whether malicious accounts answer on top of a fixed amount that the others share."""
        return False

    def completed(self, duration: float) -> Self:
        """These settings with the defaults that depend on the run's duration filled in."""
        return self

    def completed_component(self, component: Component) -> Component:
        """A component's settings, with the defaults that depend on the environment filled in."""
        return component

    def check(
        self, populations: Mapping[str, Population], components: Mapping[str, Component]
    ) -> None:
        """Raise a `SettingError`, with the key's whole path, for an impossible combination.

        It is also called for each state that the timeline passes through.
        """

    @abstractmethod
    def build(self, model: Model) -> "World":
        """Read any files and make the world, without agents."""
