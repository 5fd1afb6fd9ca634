"""How well labels were inferred."""

import numpy as np

from ...core.arrays import Ints


def f1(truth: Ints, labels: Ints, n_classes: int, positive: int) -> float:
    """Of the positive class if there are two; otherwise the mean over the classes that occur."""
    hits = np.bincount(truth[truth == labels], minlength=n_classes)
    mentions = np.bincount(truth, minlength=n_classes) + np.bincount(labels, minlength=n_classes)
    scores = 2 * hits / np.maximum(mentions, 1)
    return float(scores[positive] if n_classes == 2 else scores[mentions > 0].mean())
