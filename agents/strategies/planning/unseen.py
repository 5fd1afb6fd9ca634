"""Stand-ins for the answers that an attacker cannot see, or that have yet to be given."""

import numpy as np

from ....core.arrays import Floats, Ints, compact
from ....inference.aggregators.classes.votes import softmax
from .victim import Ballots

_ASSUMED_AGREEMENT = 0.7
_ASSUMED_PAIRS = 10
"""Until it has seen workers overlap, an attacker takes them for a fair crowd."""
_ENOUGH_TO_COPY = 100


def imagine(
    seen: Ballots, tally: Floats, redundancy: Floats | float, generator: np.random.Generator
) -> tuple[Ballots, Ints]:
    """Enough answers to reach the redundancy, from doubles of the workers that were seen, and the
    labels that those answers were drawn around. The doubles have negative ids."""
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
    if len(seen.task) < _ENOUGH_TO_COPY:
        skill = np.full(int(5 * np.max(redundancy)) + 1, accuracy)
        model = generator.integers(len(skill), size=len(task))
    else:
        _, worker = compact(seen.account)
        skill = _skills(seen, worker, tally, accuracy)
        model = generator.choice(worker, len(task))
    # A worker who is drawn twice for one task answers through a second double.
    account = -1 - model - len(skill) * _repeat_numbers(task * len(skill) + model)
    errs = generator.random(len(task)) > skill[model]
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


def _skills(seen: Ballots, worker: Ints, tally: Floats, accuracy: float) -> Floats:
    """Each worker's accuracy, from its agreement with the others, drawn towards the mean."""
    slip = (1 - accuracy) / (tally.shape[1] - 1)
    peers = tally.sum(axis=1)[seen.task] - 1
    agreed = np.bincount(worker, (tally[seen.task, seen.label] - 1) / np.maximum(peers, 1))
    compared = np.bincount(worker, peers > 0)
    right = (agreed - slip * compared) / (accuracy - slip)
    skills = (right + _ASSUMED_PAIRS * accuracy) / (compared + _ASSUMED_PAIRS)
    return np.asarray(np.clip(skills, 0.01, 0.99))


def _repeat_numbers(keys: Ints) -> Ints:
    """How many equal keys come before each."""
    order = np.argsort(keys, kind="stable")
    numbers = np.empty_like(keys)
    numbers[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return numbers
