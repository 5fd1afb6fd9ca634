"""What a scenario can say about an arena."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from ...agents.voter import VoterPopulation
from ...core.datasets import datasets
from ...core.dates import Moment
from ...core.distributions import Real
from ...core.errors import InputError, SettingError, suggest
from ...core.formula import VariableName
from ...core.recorder import COLUMNS
from ...core.settings import InputFile, Settings
from ...core.units import Period, Share, Text
from ..base.environment import Environment
from ..base.held_out import Features

MOST_CONTESTANTS = 1_000
RECORDED = "recorded"
_VOTES = "crowd-comparisons.csv"


def _vote_set(name: str) -> str:
    names = [name for name, dataset in datasets().items() if _VOTES in dataset.files]
    if name not in names:
        raise InputError(f"there is no data set of votes named {name!r}. {suggest(name, names)}")
    return name


class VoteReplay(Settings):
    """Real votes, from a named public data set or from a file."""

    dataset: Annotated[str, AfterValidator(_vote_set)] | None = None
    """`llmfao`."""
    answers: InputFile | None = None
    """A table of left, right, winner and worker, or of model_a, model_b, winner and judge."""
    worker: Text | None = None
    """The voters' column, where it has another name."""
    encoding: Text | None = None
    """The file's encoding, if it is not UTF-8."""
    over: Period | None = None
    """The time that the votes are spread across. By default, the duration."""
    order: Literal["random", "file"] = "random"
    """With `file`, votes come in the file's order, and a contestant joins with its first."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.dataset is None) == (self.answers is None):
            raise InputError("give either a dataset or a file of votes, as answers")
        return self

    def file(self) -> Path:
        return self.answers or datasets()[str(self.dataset)].fetch(_VOTES)

    def input_files(self) -> Iterator[Path]:
        yield self.file()


class Newcomer(Settings):
    """A contestant that joins later."""

    at: Moment
    """When it is first dealt."""
    name: Text | None = Field(None, min_length=1)
    """By default `newcomer-1`, `newcomer-2` and so on."""
    strength: float | None = Field(None, ge=-20, le=20)
    """Its true score, where 0 is average. By default it is drawn as the others' are."""


class ArenaSettings(Environment):
    population_settings = VoterPopulation
    changeable: ClassVar[tuple[str, ...]] = ("ties", "leaderboard")

    contestants: int | None = Field(None, ge=2, le=MOST_CONTESTANTS)
    """How many to generate."""
    replay: VoteReplay | None = None
    """In place of `contestants`: real votes, given again by the population `recorded`."""
    newcomers: list[Newcomer] = Field([], max_length=MOST_CONTESTANTS)
    """Further contestants, each with the time at which it joins."""
    spread: float | None = Field(None, gt=0, le=10)
    """The standard deviation of generated scores. By default 0.5, or the replay's own."""
    ties: Share | None = None
    """How often a voter finds two equal contestants tied. By default 0.3, or as in the replay."""
    traits: dict[VariableName, Real] | None = None
    """Named numbers of your own that each contestant draws."""
    features: Features | None = None
    """What a reward model learns from. Generated contestants have features even without this."""
    leaderboard: Text | None = None
    """The component whose ranks are public. By default, the first that gives any."""

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if (self.contestants is None) == (self.replay is None):
            raise InputError("give either contestants, to generate them, or replay, for real votes")
        if self.features is not None and self.replay is not None:
            raise SettingError(("features",), "only generated contestants have features")
        for name in self.traits or ():
            if name in (*COLUMNS["items"], "left", "right", "strength"):
                raise SettingError(("traits", name), "this name is taken. Choose another")
        drawn = self.contestants or any(one.strength is None for one in self.newcomers)
        if self.spread is not None and not drawn:
            raise SettingError(("spread",), "in a replay, the scores come from the votes")
        return self
