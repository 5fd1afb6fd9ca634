"""A population's `attacker:` block: the means and habits of whoever runs its accounts."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from ..core.errors import SettingError
from ..core.settings import Settings
from ..core.units import DAY, MINUTE, Duration, Share


class Tuning(Settings):
    """How an attacker feels for the least disguise that goes unpunished."""

    up: Share = 0.1
    """The rise in disguise at a review that finds too many accounts punished."""
    down: Share = 0.01
    """The fall at a review that does not."""
    tolerance: Share = 0.05
    """The share of its working accounts that it puts up with having rejected or banned."""


def _switch(value: Any) -> Any:
    return ({} if value else None) if isinstance(value, bool) else value


class Campaign(Settings):
    """What an attacker can spend, and how it reacts."""

    budget: float | None = Field(None, ge=0)
    """The most that it can spend in the whole run."""
    account_cost: float = Field(0, ge=0, le=1e12)
    """The price of each new account, the first ones included."""
    upkeep: float = Field(0, ge=0, le=1e12)
    """The price of running one account for a day, paid at each review."""
    answer_cost: float = Field(0, ge=0, le=1e12)
    """The price of each answer. It stops when it cannot afford another turn."""
    reinvests: bool = False
    """Whether what its accounts earn, less what is rejected, adds to its budget."""
    stop_at_goal: bool = False
    """Whether it closes its accounts for good once what is public shows that its goal is met."""
    goal: Share = 0.5
    """In a museum, the share of its targets, or of all questions, that the guide must get wrong."""
    every: Duration = Field(DAY, ge=MINUTE)
    """The time between its reviews, at which it registers, learns, tunes and plans."""
    register_again: bool = True
    """Whether it replaces each banned account."""
    lie_low: Duration = 0.0
    """How long each account answers honestly before it strikes."""
    learn_after: int | None = Field(None, ge=2)
    """It recognises a gold item or a check after meeting it this often."""
    tune_disguise: Annotated[
        Tuning | None, BeforeValidator(_switch, json_schema_input_type=bool | Tuning)
    ] = None
    """`true`, or `{up, down, tolerance}`: adjust the ring's disguise to rejections and bans."""

    @model_validator(mode="after")
    def _has_a_budget(self) -> Self:
        if self.reinvests and self.budget is None:
            raise SettingError(("reinvests",), "there is no budget to add to")
        return self
