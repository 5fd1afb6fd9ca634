"""The keys under `environment` for a museum."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal

from pydantic import BeforeValidator, Field

from ...agents import Population
from ...agents.visitor.agent import VisitorPopulation
from ...agents.worker.activity import RhythmWeights
from ...core import limits
from ...core.dates import Days
from ...core.units import Share, Text
from ...formats.corpus import CorpusFiles
from ..base.environment import Environment
from .calendar import Hours
from .judges import JudgeField
from .split import CorpusSplit


class MuseumSettings(Environment):
    model_config = Environment.model_config | {"validate_default": True}

    headline = "precision"
    lower_is_better = ("gave_up", "mean_wait", "longest_queue")
    per_period = (*lower_is_better, "arrivals", "visits", "kiosk_hours")
    shares_of = "arrivals"
    population_settings = VisitorPopulation
    changeable: ClassVar[tuple[str, ...]] = (
        "hours", "closed", "rhythm", "visitors_per_day", "kiosks", "guide", "topics",
    )  # fmt: skip

    corpus: Annotated[
        CorpusFiles,
        BeforeValidator(CorpusFiles.spelt_out, json_schema_input_type=CorpusFiles | str),
    ] = Field({})  # type: ignore[assignment]
    """The questions and answers, or one FAQ or SQuAD file. Without it, the built-in corpus."""
    split: CorpusSplit = Field({})  # type: ignore[assignment]
    """The shares of the questions in the initial, simulation and validation sets."""
    equally_likely: Literal["questions", "sets"] = "questions"
    """Whether visitors draw each initial or simulation question alike, or each of the two sets."""
    topics: dict[Text, Share] | None = None
    """For some of the guide's answers, by name, the share of questions that are set aside for
    them. The other questions are drawn as usual."""
    judge: JudgeField = Field("exact")  # type: ignore[assignment]
    """What counts as a right answer, to visitors, curators and metrics."""
    hours: Hours = Field("10:00-18:00")  # type: ignore[arg-type]
    """Opening hours: for every day, or by weekday with a `default` for the others."""
    closed: Days = []
    """When it does not open: weekdays, numbers of days from 1, dates, or ranges `FIRST..LAST`."""
    visitors_per_day: float = Field(200, ge=0, le=limits.PER_DAY)
    """The mean number who come to the kiosks on an open day, apart from account holders."""
    rhythm: RhythmWeights = [1]
    """How busy each equal part of the time from opening to closing is."""
    kiosks: int = Field(2, ge=0, le=limits.AGENTS)
    """How many visitors can use the guide at once."""
    guide: Text | None = None
    """The `retrain` component whose guide visitors meet. Without it, the first."""


def takes_the_rest(population: Population) -> bool:
    """Whether a population has no share and no other way to come by its visitors."""
    return population.share is None and population.size is None and not population.arrivals_per_day


def arrival_shares(populations: Mapping[str, Population]) -> dict[str, float]:
    rest = max(1 - sum(population.share or 0 for population in populations.values()), 0)
    return {
        name: rest if takes_the_rest(population) else population.share or 0
        for name, population in populations.items()
    }
