"""A worker who fills in questionnaires."""

from typing import Annotated, Any, ClassVar, NamedTuple, Protocol, Self

from pydantic import Field, model_validator

from ...core.arrays import Keys
from ...core.distributions import Range, Real, Trait
from ...core.errors import SettingError
from ...core.kinds import ByName
from ..account import trait
from ..population import Drift
from ..worker.activity import Activity
from ..worker.agent import Employer, Worker, WorkerPopulation
from .strategy import RespondentStrategy

_WORDS_IN_A_TASK = 10


def effort(text: str) -> float:
    """How many tasks an item is worth. At ten words it is one: half reading, half answering."""
    return (1 + len(text.split()) / _WORDS_IN_A_TASK) / 2


class ReadingActivity(Activity):
    seconds_per_task: Annotated[Trait, Range(low=0.001)] = Field(  # type: ignore[assignment]
        {"lognormal": {"median": 6, "sigma": 0.35}}
    )
    """A respondent's own median time for an item of ten words, when attentive."""
    variation: Annotated[Trait, Range(0, 10)] = Field(0.2)  # type: ignore[assignment]
    """The lognormal sigma of its times. It is 0 if `seconds_per_task` is a plain number."""


class Tiring(Drift):
    fatigue: Annotated[Trait, Range(0, 1000)] = Field(1)  # type: ignore[assignment]
    """The rise for each hour of a sitting."""


class RespondentPopulation(WorkerPopulation):
    changeable: ClassVar[tuple[str, ...]] = (*WorkerPopulation.changeable, "opinion")

    strategy: Annotated[RespondentStrategy, ByName("respondent strategy")]
    """How its agents answer. By default `truthful`, `random` or `invert`, by intent."""
    opinion: Real = Field(0)  # type: ignore[assignment]
    """How far its opinions lie from the usual on every topic, in standard deviations."""
    activity: ReadingActivity = Field({})  # type: ignore[assignment]
    """When its respondents work, and how fast they read."""
    drift: Tiring = Field({})  # type: ignore[assignment]
    """How the log-odds of a lapse change with practice, tiredness and time."""

    @model_validator(mode="after")
    def _lapses_alike_on_every_option(self) -> Self:
        if self.fallibility.overall is None:
            problem = "in a survey this is the probability of a lapse: a number or a distribution"
            raise SettingError(("fallibility",), problem)
        return self

    def draw_traits(self, keys: Keys, n_classes: int) -> dict[str, list[Any]]:
        return super().draw_traits(keys, n_classes) | {
            "opinion": self.opinion.draws(keys, "opinion"),
            "pace": [self.strategy.pace or 1.0] * len(keys),
        }


class Form(NamedTuple):
    """One respondent's copy of the questionnaire."""

    hit: int
    checks: list[int]
    """The item id of each check."""
    key: int
    """Of the stream that drew them, and that places them among the items."""
    effort: float
    pace: float
    """What its strategy makes of this account's pace."""


class Requester(Employer, Protocol):
    def form_for(self, respondent: "Respondent", hit: int) -> Form: ...


class Respondent(Worker):
    market: Requester
    opinion: float = trait("opinion", Range().number)
    pace: float = trait("pace", Range(0.001, 100).number)

    form: Form
    """The one in hand."""

    def usual_seconds(self, tasks: float) -> float:
        return super().usual_seconds(tasks) * (self.disguise + (1 - self.disguise) * self.pace)

    def work_seconds(self, tasks: float) -> float:
        assert self.hit is not None
        self.form = self.market.form_for(self, self.hit.id)
        # On the items that it answers as an honest person would, it takes as long as one.
        disguise = self.disguise
        pace = disguise + (1 - disguise) * self.pace * self.form.pace
        return super().work_seconds(1) * self.form.effort * pace
