"""A population in a running model."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..core import needs
from ..core.clock import Timer
from ..core.errors import keys_under
from ..core.streams import Stream, derive, uniforms
from ..inference.components import Answers
from .account import Account
from .population import Population
from .strategies import Brief, Strategy

if TYPE_CHECKING:
    from .attacker.agent import Attacker


@dataclass
class Group:
    """One population as it stands."""

    name: str
    settings: Population
    strategy: Strategy
    """This run's own copy, which may hold state."""
    brief: Brief
    stream: Stream
    members: dict[int, Account] = field(default_factory=dict)
    """By id, in order of joining or moving here."""
    made: int = 0
    """How many indices have been used. None is used twice."""
    arrivals: Timer | None = None
    attacker: "Attacker | None" = None
    past_strategies: list[Strategy] = field(default_factory=list)
    """The settings of those that it had before."""

    def visible(self, others: Answers) -> Answers:
        """Those of other populations' answers that this one's knowledge shows it."""
        share = self.settings.knowledge.share
        if share == 1:
            return others
        keys = derive(derive(self.brief.ring.key, others.account), others.item)
        return others[uniforms(keys, "gray box") < share]


def started(settings: Population, brief: Brief) -> Strategy:
    """A population's own copy of its strategy, checked against the environment."""
    settings.fallibility.check(len(brief.classes))
    if settings.bias.constant != 0:
        with keys_under("bias"):
            needs.check("a bias", [needs.NUMBERS], brief.offers)
    strategy = settings.strategy.model_copy(deep=True)
    with keys_under("strategy"):
        needs.check(strategy.kind_name, strategy.requires, brief.offers)
        strategy.start(brief)
    return strategy
