"""The `survey` kind."""

from collections.abc import Mapping

from ...agents import Population
from ...core.errors import SettingError, keys_under
from ...core.model import Model
from ...inference.components import Component
from ..base.world import World
from .settings import SurveySettings
from .vocabulary import VOCABULARY
from .world import SurveyWorld


class Survey(SurveySettings, kind="survey"):
    """An opinion survey with attention checks, posted on a marketplace."""

    vocabulary = VOCABULARY

    def check(
        self, populations: Mapping[str, Population], components: Mapping[str, Component]
    ) -> None:
        if not populations:
            raise SettingError(("populations",), "a survey needs a population to answer it")
        for name, component in components.items():
            for key in ("audits", "audit_share"):
                if getattr(component, key):
                    raise SettingError(("components", name, key), "an opinion cannot be audited")

    def build(self, model: Model) -> World:
        with keys_under("environment"):
            return SurveyWorld(model, self)
