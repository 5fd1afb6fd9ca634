"""Stand-ins for the answers that an attacker cannot see, or that have yet to be given."""

import numpy as np

from ...core.arrays import Floats, Ints
from ...inference.truth.votes import softmax
from .victim import Ballots

_ASSUMED_AGREEMENT = 0.7
_ASSUMED_PAIRS = 10
"""Until it has seen workers overlap, an attacker takes them for a fair crowd."""


def imagine(
    seen: Ballots, tally: Floats, redundancy: Floats | float, generator: np.random.Generator
) -> tuple[Ballots, Ints]:
    """Enough answers to reach the redundancy, from workers as good as the seen ones are on
    average, with the labels that they were drawn around. Their accounts have negative ids."""
    n_tasks, n_classes = tally.shape
    accuracy = _accuracy(tally)
    shares = (tally.sum(axis=0) + 1) / (tally.sum() + n_classes)
    slip = (1 - accuracy) / (n_classes - 1)
    prior = np.maximum((shares - slip) / (accuracy - slip), 0.01)
    posterior = softmax(tally * np.log(accuracy / slip), np.log(prior))
    lots = generator.random((n_tasks, 1))
    labels = np.minimum((np.cumsum(posterior, axis=1) < lots).sum(axis=1), n_classes - 1)

    lacking = np.maximum(redundancy - tally.sum(axis=1), 0)
    total = max(np.mean(redundancy) * n_tasks - len(seen.task), 0)
    counts = lacking * total / max(lacking.sum(), 1) + generator.random(n_tasks)
    task = np.repeat(np.arange(n_tasks), counts.astype(np.int64))
    workers = max(len(np.unique(seen.account)), int(5 * np.max(redundancy)) + 1)
    # Consecutive rows get different workers, so that none answers a task twice.
    account = -1 - np.arange(len(task)) % workers
    errs = generator.random(len(task)) > accuracy
    label = (labels[task] + errs * generator.integers(1, n_classes, len(task))) % n_classes
    return Ballots(task, account, label), labels


def _accuracy(tally: Floats) -> float:
    """Of workers who would agree with each other as often as these do."""
    n, answers = tally.shape[1], tally.sum(axis=1)
    agreeing = (tally * (tally - 1)).sum() + _ASSUMED_AGREEMENT * _ASSUMED_PAIRS
    agreement = agreeing / ((answers * (answers - 1)).sum() + _ASSUMED_PAIRS)
    # Solves agreement = p^2 + (1 - p)^2 / (n - 1).
    accuracy = (1 + np.sqrt(max((n - 1) * (n * agreement - 1), 0))) / n
    return float(np.clip(accuracy, 1 / n + 0.01, 0.99))
