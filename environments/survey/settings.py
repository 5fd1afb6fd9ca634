"""What a scenario can say about a survey."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from ...agents.respondent.agent import RespondentPopulation
from ...core import limits
from ...core.errors import InputError, SettingError
from ...core.mistakes import validating
from ...core.settings import InputFile, Settings, existing_file
from ...core.units import Share, Text
from ...formats.questionnaire import Questionnaire
from ...inference.checks import AnyHardening
from ..marketplace import MarketRules

BUILT_IN = "built_in"
_MOST_ARMS = 100


class Checks(Settings):
    """The attention checks that are mixed in with the items."""

    changeable: ClassVar[tuple[str, ...]] = ("harden", "confuses", "draw")

    count: int | None = Field(None, ge=0, le=1000)
    """How many there are in a questionnaire. By default its own, or else two."""
    bank: Literal["built_in"] | InputFile | None = None
    """A file of checks, or `built_in`. By default the questionnaire's own, if it has any."""
    draw: Literal["assignment", "hit", "run"] = "assignment"
    """Whether they are drawn from the bank for each assignment, for each HIT or once."""
    harden: Annotated[
        tuple[AnyHardening, ...],
        BeforeValidator(lambda v: v if isinstance(v, list | tuple) else [v]),
    ] = ()
    """Rewordings that are meant to make machines fail: `adversarial_sentence`, `typos`."""
    confuses: Share = 0.02
    """The probability that one hardening makes an attentive person fail a check."""

    @field_validator("bank", mode="before")
    @classmethod
    def _a_name_or_a_file(cls, bank: Any) -> Any:
        return BUILT_IN if bank == BUILT_IN else existing_file(bank)


class Arm(Settings):
    """One condition of an experiment."""

    effect: float = Field(0, ge=-5, le=5)
    """How far it truly moves the outcome, in standard deviations of the outcome (Cohen's d)."""
    weight: float = Field(1, gt=0, le=1e6)
    """Its share of the submissions, against the other arms' weights."""


class SurveySettings(MarketRules):
    headline = "bias"
    lower_is_better = ("bias", "bad_kept", "good_rejected", "cost_per_good")
    per_period = (*lower_is_better, "kept", "submissions")
    population_settings = RespondentPopulation
    changeable: ClassVar[tuple[str, ...]] = (*MarketRules.changeable, "hits_per_day", "assignments")

    questionnaire: Questionnaire | Path = Questionnaire()
    """Its settings, or a `.qsf` or `.yaml` file."""
    correlation: Share = 0.4
    """Between a person's opinions on two items of one topic, before they are put on a scale."""
    checks: Checks = Checks()
    """The attention checks."""
    hits_per_day: float = Field(1, ge=0, le=limits.PER_DAY)
    """How often the questionnaire is posted. A worker can take each posting once."""
    assignments: int = Field(100, ge=1, le=limits.PER_DAY)
    """How many responses each posting asks for."""
    arms: dict[Text, Arm] | None = Field(None, max_length=_MOST_ARMS)
    """Makes it an experiment: each submission is dealt to one of these. The control is first."""
    outcome: list[Text] | None = Field(None, min_length=1)
    """The items or topics that the arms move, and whose mean is compared. By default, all."""

    @model_validator(mode="after")
    def _is_an_experiment(self) -> Self:
        if self.arms is not None and len(self.arms) < 2:
            problem = "expected two or more, as in {control: {}, treatment: {effect: 0.3}}"
            raise SettingError(("arms",), problem)
        if self.outcome and not self.arms:
            raise SettingError(("outcome",), "only a survey with arms has an outcome")
        return self

    @field_validator("questionnaire", mode="before")
    @classmethod
    def _settings_or_a_file(cls, value: Any) -> Any:
        if isinstance(value, Mapping | Questionnaire):
            with validating():
                return Questionnaire.model_validate(value)
        if not isinstance(value, str | Path):
            raise InputError("expected settings, as in {items: 20, scale: 5}, or a file")
        path = existing_file(value)
        if path.suffix.lower() not in (".qsf", ".json", ".yaml", ".yml"):
            raise InputError(f"{path.name} is neither a .qsf nor a .yaml file")
        return path
