"""The test set of a trained model. The world holds it, and no component sees it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...core.answer_types import AnswerType, Numeric
from ...core.arrays import Values
from ...inference.learners import Predictor


class HeldOut(NamedTuple):
    columns: Mapping[str, Values]
    """Those of the item table."""
    truth: Values

    def score(self, predictor: Predictor, reads: str, kind: AnswerType) -> tuple[str, float]:
        """The name of the metric, and its value."""
        labels = np.asarray(predictor.predict(self.columns[reads].copy())[0])
        if labels.shape != self.truth.shape:
            raise ValueError(f"{type(predictor).__name__} must predict one label for each input")
        if not isinstance(kind, Numeric):
            return "test_accuracy", float(np.mean(labels == self.truth))
        values = np.clip(kind.values(labels), kind.low, kind.high)
        return "test_rmse", float(np.mean((values - kind.values(self.truth)) ** 2) ** 0.5)
