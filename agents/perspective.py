"""An honest group that sees some items differently."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator

from ..core import needs
from ..core.answer_types import Numeric
from ..core.arrays import Ints, Values, known
from ..core.errors import SettingError
from ..core.settings import Settings
from ..core.units import Share, Text
from .strategies import Brief


class Perspective(Settings):
    """The items on which a population has a right answer of its own. Its members agree on them."""

    share: Share
    """The share of the items."""
    to: Text | None = None
    """What it takes them to be. Without it, another class, or the far end of the range."""
    by: float | None = None
    """In place of `to`, for ratings and numbers: how much higher it takes them to be."""

    def check(self, brief: Brief) -> None:
        wanted = [needs.RIGHT_ANSWERS, *[needs.NUMBERS] * (self.by is not None)]
        needs.check("this", wanted, brief.offers)
        if self.to is not None:
            brief.code(self.to, "to")
            if self.by is not None:
                raise SettingError(("by",), "give to or by, not both")

    def of(self, items: Ints, truth: Values, brief: Brief) -> Values:
        """The population's own right answers."""
        kind, lots = brief.answer_type, brief.ring.at(items, "own view")
        if self.by is not None and isinstance(kind, Numeric):
            own = kind.shifted(truth, self.by, lots)
        else:
            own = kind.oppose(truth, lots) if self.to is None else brief.code(self.to, "to")
        differs = known(truth) & (brief.ring.at(items, "perspective") < self.share)
        return np.where(differs, own, truth)


def _share_alone(value: Any) -> Any:
    return value if isinstance(value, Mapping | Perspective | None) else {"share": value}


PerspectiveField = Annotated[
    Perspective | None, BeforeValidator(_share_alone, json_schema_input_type=Share | Perspective)
]
