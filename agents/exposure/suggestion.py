"""A component's answer, shown as a pre-label."""

from collections.abc import Mapping

import numpy as np
from pydantic import Field

from ...core import needs
from ...core.answer_types import AnswerType, Numeric
from ...core.arrays import Ints, known, positions, take
from ...core.errors import SettingError, suggest
from ...core.items import ItemTable
from ...core.units import Text
from ...core.view import View
from ...inference.components import Component, Findings
from ...inference.components.component import Periodic
from .exposure import Exposure

_STEPS = 10_000
"""A model's number is shown to this fineness, as its last bits depend on the batch's size."""


class Suggestion(Exposure, kind="suggestion"):
    """What a component's model predicts for the item, or else the label of its last fit."""

    shows_answers = False

    component: Text = Field(alias="from")
    """The component's name."""

    _findings: Findings = Findings()

    def start(
        self, answer_type: AnswerType, item_table: ItemTable, components: Mapping[str, Component]
    ) -> None:
        super().start(answer_type, item_table, components)
        if (source := components.get(self.component)) is None:
            hint = suggest(self.component, components)
            raise SettingError(("from",), f"no component is named {self.component!r}. {hint}")
        if isinstance(source, Periodic) or needs.GUIDE in source.requires:
            raise SettingError(("from",), f"{source.kind_name} gives no answers to suggest")

    def concluded(self, component: str, findings: Findings) -> None:
        if component == self.component:
            self._findings = findings

    def shown(self, accounts: Ints, items: Ints) -> View:
        found, kind = self._findings, self._answer_type
        if found.predictor is None:
            labels = take(found.labels, positions(found.items, items))
        else:
            labels, _ = found.predictor.predict(self._item_table.column(found.reads, items))
        labels = kind.as_labels(np.asarray(labels), f"the component {self.component}")
        if isinstance(kind, Numeric):
            step = kind.span / _STEPS
            labels = kind.from_values(np.round(kind.values(labels) / step) * step)
        return View(labels, known(labels).astype(np.int64))
