"""A population's settings: how many agents, and of what sort."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from ..core import limits
from ..core.arrays import Keys
from ..core.distributions import Lifespan, Probability, Range, Real, Trait
from ..core.errors import SettingError, keys_under
from ..core.formula import Formula, VariableName
from ..core.kinds import ByName
from ..core.recorder import COLUMNS
from ..core.settings import InputFile, Settings
from ..core.units import Share, parse_number, parse_share
from ..formats.people import People, read_people
from .campaign import Campaign
from .choice import Choice, Unguided
from .exposure import Exposure
from .perspective import PerspectiveField
from .strategies import Strategy
from .traits import FallibilityField, Intent, KnowledgeField

_DEFAULT_CAMPAIGN = Campaign()


class DriftRates(NamedTuple):
    """One agent's draws of its population's `drift`."""

    learning: float
    fatigue: float
    per_day: float


class Drift(Settings):
    """Changes in the log-odds of misperceiving an item."""

    model_config = Settings.model_config | {"validate_default": True}

    learning: Annotated[Trait, Range(0, 10)] = Field(0)  # type: ignore[assignment]
    """The fall for each doubling of the turns that an agent has taken."""
    fatigue: Annotated[Trait, Range(0, 1000)] = Field(0)  # type: ignore[assignment]
    """The rise for each hour of a sitting."""
    per_day: Annotated[Trait, Range(-100, 100)] = Field(0)  # type: ignore[assignment]
    """The change for each day since the agent joined."""

    def draws(self, keys: Keys) -> list[DriftRates]:
        rates = [getattr(self, name) for name in DriftRates._fields]
        if all(rate.constant is not None for rate in rates):
            return [DriftRates(*(rate.constant for rate in rates))] * len(keys)
        drawn = (
            rate.draws(keys, name) for name, rate in zip(DriftRates._fields, rates, strict=True)
        )
        return list(map(DriftRates, *drawn))


class Population(Settings):
    """A population's settings, which an environment can extend."""

    model_config = Settings.model_config | {"validate_default": True}

    changeable: ClassVar[tuple[str, ...]] = (
        "size", "share", "intent", "strategy", "fallibility", "disguise", "knowledge",
        "recognizes", "drift", "arrivals_per_day", "lifetime", "shared_disguise", "attacker",
        "bias", "sees", "conformity", "chooses", "traits", "perceives",
    )  # fmt: skip

    draws_on_joining: ClassVar[int] = 0
    """About how many draws an agent makes at once, which are then worked out ahead."""
    default_strategies: ClassVar[dict[str, str]] = {
        "honest": "truthful",
        "careless": "random",
        "malicious": "invert",
    }

    size: int | None = Field(None, ge=0, le=limits.AGENTS)
    """The number of accounts."""
    share: Share | None = None
    """In place of a size: its share of all accounts present."""
    table: InputFile | None = None
    """A row for each account: a `name`, traits, and attributes of your own. It sets the size."""
    intent: Intent = "honest"
    """What its agents mean to do. It picks the default strategy."""
    strategy: Annotated[Strategy, ByName("strategy")]
    """How its agents answer. By default `truthful`, `random` or `invert`, by intent."""
    fallibility: FallibilityField = Field(0)  # type: ignore[assignment]
    """The probability of misperceiving an item; or `{per_class: ...}` or `{confusion: ...}`."""
    bias: Real = Field(0)  # type: ignore[assignment]
    """Added to the ratings or numbers that an agent perceives, in their own unit."""
    disguise: Probability = Field(0)  # type: ignore[assignment]
    """The probability of answering an item as an honest agent would."""
    shared_disguise: bool = False
    """Whether its accounts agree on which items to answer honestly."""
    knowledge: KnowledgeField = Field("black_box")  # type: ignore[assignment]
    """`black_box`, `{gray_box: SHARE}` of the others' answers, or `white_box`."""
    recognizes: Probability = Field(0)  # type: ignore[assignment]
    """The probability of spotting a gold item or a check, and then answering it honestly."""
    named_traits: dict[VariableName, Real] | None = Field(None, alias="traits")
    """Named numbers of your own that each agent draws."""
    perceives: Formula | None = None
    """A formula over `truth` and traits, for what an agent would see without error."""
    perspective: PerspectiveField = None
    """A share of items that it sees differently without being wrong; or `{share, to, by}`."""
    chooses: Annotated[Choice, ByName("choice")] | None = None
    """How its agents pick their items: `random`, as without this key, or `ranked`."""
    sees: Annotated[Exposure, ByName("exposure")] | None = None
    """What the platform shows it beside an item: `tally`, `neighbours` or a `suggestion`."""
    conformity: Probability = Field(0)  # type: ignore[assignment]
    """The probability of taking what it sees over what it perceives."""
    drift: Drift | None = None
    """How fallibility changes with practice, tiredness and time."""
    arrivals_per_day: float = Field(0, ge=0, le=limits.PER_DAY)
    """New accounts, at random times."""
    lifetime: Lifespan | None = None
    """How long an account stays."""
    max_answers: int | None = Field(None, ge=1)
    """The most answers that its accounts give in all. They then leave."""
    attacker: Campaign | None = None
    """Puts the accounts under one `Attacker`, who pays for them and adapts. `optimize` has one."""

    @property
    def reads_log(self) -> bool:
        """Whether it looks at earlier answers, which must then all be kept."""
        return self.strategy.needs != "black_box"

    @property
    def picks_items(self) -> bool:
        """Whether it picks its own items, and does not take what is dealt out."""
        return not isinstance(self.chooses, Unguided | None)

    @property
    def campaign(self) -> Campaign | None:
        return self.attacker or (_DEFAULT_CAMPAIGN if self.strategy.planned else None)

    @model_validator(mode="before")
    @classmethod
    def _strategy_by_intent(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        default = cls.default_strategies.get(
            str(values.get("intent")), cls.default_strategies["honest"]
        )
        strategy = values.get("strategy", {})
        if isinstance(strategy, Mapping):
            return {**values, "strategy": {"kind": default, **strategy}}
        return values

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.size is not None and self.share is not None:
            raise SettingError(("share",), "give a size or a share, not both")
        for name in self.named_traits or ():
            if name in (*self.key_names(), *self.traits(), *COLUMNS["agents"], "truth"):
                raise SettingError(("traits", name), "this name is taken. Choose another")
        if self.size is None and self.share is None and (people := self.people()):
            vars(self)["size"] = people.count
        if not self.knowledge.grants(self.strategy.needs):
            raise SettingError(
                ("strategy",),
                f"{self.strategy.kind_name} needs {self.strategy.needs} knowledge at least, "
                f"and this population has {self.knowledge.box}",
            )
        return self

    def traits(self) -> dict[str, Trait]:
        """The settings from which each agent draws a number of its own."""
        drawn = self.draw_traits(np.empty(0, np.uint64), len(self.fallibility.per_class or [0]))
        found = {name: getattr(self, name, None) for name in drawn}
        found["fallibility"] = self.fallibility.overall
        return {name: one for name, one in found.items() if isinstance(one, Trait)}

    def people(self) -> People | None:
        """The rows of its `table`."""
        if self.table is None:
            return None
        ranges = {
            name: Range(one.low, one.high, parse_share if one.high == 1 else parse_number)
            for name, one in (self.traits() | (self.named_traits or {})).items()
        }
        with keys_under("table"):
            return read_people(self.table, ranges, [*self.key_names(), *COLUMNS["agents"]])

    def draw_traits(self, keys: Keys, n_classes: int) -> dict[str, list[Any]]:
        """For each attribute of an account, a value for each of `keys`. A subclass adds its own."""
        errors = self.fallibility.draw(keys, n_classes)
        count = len(keys)
        return {
            "intent": [self.intent] * count,
            "knowledge": [str(self.knowledge)] * count,
            "strategy": [self.strategy.kind_name] * count,
            "drift": self.drift.draws(keys) if self.drift else [None] * count,
            "fallibility": errors.mean(axis=1).tolist(),
            "class_errors": [None] * count if errors.shape[1] == 1 else errors.tolist(),
            "bias": self.bias.draws(keys, "bias"),
            "conformity": self.conformity.draws(keys, "conformity"),
            "disguise": self.disguise.draws(keys, "disguise"),
            "recognizes": self.recognizes.draws(keys, "recognizes"),
        }
