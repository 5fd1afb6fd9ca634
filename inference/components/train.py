"""The component that retrains a model: a label method, then a learner."""

from dataclasses import replace
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from ...core.answer_types import Numeric
from ...core.arrays import Floats, Ints, Values, known
from ...core.errors import SettingError
from ...core.kinds import ByName
from ...core.needs import FEATURES
from ..aggregators import Aggregator
from ..learners import Examples, Learner, Predictor
from .component import Component, Findings, Observed
from .inference import Inference


class Train(Component, kind="train"):
    """Infers labels, and trains a new model on them at each fit.

    In an arena it is a reward model: it learns from each vote which of two contestants is better.
    """

    changeable: ClassVar[tuple[str, ...]] = (
        *Component.changeable, "labels", "learner", "probabilities",
    )  # fmt: skip

    labels: Annotated[Aggregator, ByName("method")] = Field("majority_vote", validate_default=True)
    """The method that turns answers into labels. Audits and actions go by it too. In an arena
    it gives the leaderboard and the trust, and is `bradley_terry` by default."""
    learner: Annotated[Learner, ByName("learner")] = Field("linear", validate_default=True)
    """The model."""
    probabilities: bool = False
    """Train on the method's probability for each class, in place of its labels."""

    @model_validator(mode="after")
    def _has_probabilities(self) -> Self:
        if self.probabilities and "classes" not in self.labels.types:
            raise SettingError(("probabilities",), f"{self.labels.kind_name} gives none")
        if self.labels.types == ("pair",) and not self.learner.learns_from_votes:
            raise SettingError(("learner",), f"{self.learner.kind_name} cannot learn from votes")
        return self

    @property
    def requires(self) -> tuple[str, ...]:  # type: ignore[override]
        return (*self.labels.requires, FEATURES)

    def labeller(self) -> Component:
        shared = {name: getattr(self, name) for name in Component.model_fields if name != "kind"}
        return Inference(method=self.labels).replace(**shared)

    def choose_audits(self, seen: Observed, budget: int) -> Ints:
        return self.labeller().choose_audits(seen, budget)

    def fit(self, seen: Observed) -> Findings:
        found = self.labeller().fit(seen)
        soft = found.probabilities if self.probabilities else None
        lessons = found.items, found.labels
        if seen.job_type == "pair":
            lessons = seen.answers.item, seen.answers.answer
        predictor = self.model(seen, *lessons, soft)
        return replace(found, predictor=predictor, reads=self.learner.reads)

    def model(
        self, seen: Observed, items: Ints, labels: Values, probabilities: Floats | None = None
    ) -> Predictor | None:
        """The learner, trained on those of these items that have a label."""
        rows, n_classes = np.flatnonzero(known(labels)), seen.n_classes
        if len(rows) == 0:
            return None
        if isinstance(seen.answer_type, Numeric):
            if probabilities is not None:
                labels = probabilities @ np.arange(n_classes)
            labels, probabilities, n_classes = labels.astype(np.float64), None, 0
        inputs = seen.item_table.column(self.learner.reads, items[rows])
        soft = None if probabilities is None else probabilities[rows]
        are_votes = seen.job_type == "pair"
        return self.learner.learn(
            Examples(inputs, labels[rows], n_classes, seen.stream, soft, are_votes)
        )
