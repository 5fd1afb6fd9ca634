"""The test set of a trained model. The world holds it, and no component sees it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np
from pydantic import Field

from ...core.answer_types import AnswerType, Numeric
from ...core.arrays import Bools, Values
from ...core.errors import SettingError, suggest
from ...core.formula import Condition, VariableName
from ...core.settings import Settings
from ...inference.learners import Predictor


class Features(Settings):
    """What a model can learn from: normal noise around a point that an item's truth decides."""

    dimensions: int = Field(10, ge=1, le=1_000)
    """How many features an item has."""
    separation: float = Field(3, ge=0, le=1_000)
    """How many standard deviations separate two classes, half the range, or scores one `spread`
    apart."""
    traits: list[str] | None = None
    """The items' traits that the model sees too."""
    test: int = Field(2_000, ge=1, le=100_000)
    """The number of test examples."""
    test_sets: dict[VariableName, Condition] | None = None
    """Named conditions that pick parts of the test set to score."""

    def check(self, traits: Collection[str]) -> None:
        for place, name in enumerate(self.traits or ()):
            if name not in traits:
                problem = f"there is no trait {name!r}. {suggest(name, traits)}"
                raise SettingError(("traits", place), problem)
        if "true_labels" in (self.test_sets or ()):
            raise SettingError(("test_sets", "true_labels"), "this name is taken. Choose another")


@dataclass(frozen=True)
class HeldOut:
    columns: Mapping[str, Values]
    """Those of the item table."""
    truth: Values
    parts: Mapping[str, Bools] = field(default_factory=dict)
    """The rows of each named test set."""

    def check(self) -> None:
        for name, rows in self.parts.items():
            if not rows.any():
                problem = f"none of the {len(rows):,} test examples meets this condition"
                raise SettingError(("test_sets", name), problem)

    def score(self, predictor: Predictor, reads: str, kind: AnswerType) -> dict[str, float]:
        """The metric on all examples, and then on each named set."""
        labels = np.asarray(predictor.predict(self.columns[reads].copy())[0])
        if labels.shape != self.truth.shape:
            raise ValueError(f"{type(predictor).__name__} must predict one label for each input")
        name, each, power = "test_accuracy", labels == self.truth, 1.0
        if isinstance(kind, Numeric):
            values = np.clip(kind.values(labels), kind.low, kind.high)
            name, each, power = "test_rmse", (values - kind.values(self.truth)) ** 2, 0.5
        parts = {f"{name}_{part}": each[rows] for part, rows in self.parts.items() if rows.any()}
        return {key: float(np.mean(own) ** power) for key, own in ({name: each} | parts).items()}
