"""The `museum` kind."""

from collections.abc import Mapping

from ...agents import Population
from ...core.errors import SettingError, keys_under, suggest
from ...core.model import Model
from ...inference.components import Component
from ...inference.retrieval.retrain import Retrain
from ..base.world import World
from .settings import MuseumSettings, arrival_shares, takes_the_rest
from .vocabulary import VOCABULARY
from .world import MuseumWorld


class Museum(MuseumSettings, kind="museum"):
    """Visitors queue at kiosks, question a guide, and like or dislike its answers."""

    vocabulary = VOCABULARY

    def check(
        self, populations: Mapping[str, Population], components: Mapping[str, Component]
    ) -> None:
        guides = [name for name, one in components.items() if isinstance(one, Retrain)]
        if self.guide is not None and self.guide not in guides:
            problem = f"no retrain component is named {self.guide!r}. {suggest(self.guide, guides)}"
            raise SettingError(("environment", "guide"), problem)
        if not populations:
            raise SettingError(("populations",), "a museum needs a population of visitors")
        rest = [name for name, population in populations.items() if takes_the_rest(population)]
        if len(rest) > 1:
            raise SettingError(
                ("populations", rest[1]),
                f"give it a share, since {rest[0]} already takes the rest. "
                "If its visitors only come through the timeline, write share: 0",
            )
        total = sum(arrival_shares(populations).values())
        shared = [name for name, population in populations.items() if population.share]
        if shared and abs(total - 1) > 1e-6:
            hint = "" if total > 1 else ", and no population without a share takes the rest"
            raise SettingError(
                ("populations", shared[-1], "share"), f"the shares add up to {total * 100:g}%{hint}"
            )

    def build(self, model: Model) -> World:
        with keys_under("environment"):
            return MuseumWorld(model, self)
