"""Dawid-Skene for jobs of any thickness: the default of `aggregate`."""

import numpy as np
from pydantic import Field

from ....core.arrays import Floats
from .calibration import accuracy_of, calibrated
from .dawid_skene import (
    DawidSkene,
    confusion_counts,
    dirichlet_mean,
    evidence,
    expected_accuracy,
)
from .method import Inferred
from .votes import Votes, column_sums, softmax

_USUAL_ACCURACY, _IMAGINED_PAIRS = 0.8, 10  # All there is to go by if no two answers meet.
_BENEFIT_OF_DOUBT = 10  # Imagined answers that a worker's record must outweigh.
_MOST_IMAGINED = 200


class PooledDawidSkene(DawidSkene, kind="pooled_dawid_skene"):
    """Dawid-Skene that takes a worker to be like the crowd, until its own answers show otherwise.

    The model is that of Dawid and Skene 1979, with an empirical Bayes prior. How often two answers
    to one task agree gives the crowd's accuracy, and each row of a confusion matrix starts from
    imagined answers of that accuracy. The less the workers differ, the more answers are imagined,
    so with equally good workers this is the vote. A task's only answer is right as often as that
    worker's other uses of the label were. The probabilities allow for errors that workers share,
    and known labels make them more exact.

    >>> import pandas as pd
    >>> answers = pd.DataFrame({"task": range(9), "worker": "ann", "label": [*"aaaaaaaab"]})
    >>> "".join(PooledDawidSkene().fit_predict(answers))
    'aaaaaaaab'
    """

    smoothing: float = Field(0.5, gt=0)
    """The fewest imagined answers in a cell of a confusion matrix, on average."""

    def infer(self, votes: Votes) -> Inferred:
        self.check_size(votes.n_workers, votes.n_classes)
        typical = _crowd_confusion(votes)
        prior = typical * max(self.smoothing * votes.n_classes, _likeness(votes, typical))
        alone = np.flatnonzero(~votes.comparable)
        lone_rows = votes.matrix.indptr[alone]

        def counts(posterior: Floats) -> Floats:
            compared = posterior * votes.comparable[:, np.newaxis] if len(alone) else posterior
            return confusion_counts(votes, compared)

        def log_odds(posterior: Floats) -> Floats:
            seen = counts(posterior)
            logs = evidence(votes, np.log(dirichlet_mean(seen + prior)))
            logs += np.log(column_sums(posterior) + 1)
            given = votes.label[lone_rows]
            record = seen[votes.worker[lone_rows], :, given]
            logs[alone] = np.log(record + _BENEFIT_OF_DOUBT * typical[given])
            return logs

        posterior = self.settle(votes, lambda posterior: softmax(log_odds(posterior)))
        confusion = dirichlet_mean(counts(posterior) + prior)
        notes = []
        if not votes.comparable.any():
            notes.append(
                "every task has one answer, so nothing can be learnt of the workers, and "
                f"the confidence of {_USUAL_ACCURACY} is assumed."
            )
        logs, is_known = log_odds(posterior), votes.known >= 0
        for _ in range(3 if is_known.any() else 0):
            # A known label has helped to rate its own workers, which would flatter the evidence.
            forgotten = np.where(is_known[:, np.newaxis], softmax(logs), posterior)
            logs[is_known] = log_odds(forgotten)[is_known]
        probabilities = votes.with_known(calibrated(votes, logs))
        return Inferred(probabilities, expected_accuracy(votes, posterior), confusion, notes=notes)


def _crowd_confusion(votes: Votes) -> Floats:
    """That of a worker with the crowd's accuracy, whose errors are spread evenly."""
    k = votes.n_classes
    if k == 1:
        return np.ones((1, 1))
    tally, sizes = votes.tally(), np.diff(votes.matrix.indptr).astype(np.float64)
    pairs = float(sizes @ (sizes - 1)) / 2
    agreement = float((tally * (tally - 1)).sum()) / 2 / max(pairs, 1)
    measured = accuracy_of(agreement, k)
    accuracy = (pairs * measured + _IMAGINED_PAIRS * _USUAL_ACCURACY) / (pairs + _IMAGINED_PAIRS)
    return np.asarray(np.where(np.eye(k, dtype=bool), accuracy, (1 - accuracy) / (k - 1)))


def _likeness(votes: Votes, typical: Floats) -> float:
    """The imagined answers that match how much the workers differ from `typical`.

    If all were typical, a worker's being right on one task would say nothing of its next. The
    correlation between the two is 1 / (1 + imagined answers), and is estimated by moments.
    """
    if votes.n_classes == 1:
        return 0.0
    accuracy, logs = typical[0, 0], votes.tally() * np.log(typical[0, 0] / typical[0, 1])
    posterior = votes.start()
    for _ in range(5):  # Only the classes' shares are unknown.
        posterior = votes.with_known(softmax(logs, np.log(column_sums(posterior) + 1)))
    posterior *= votes.comparable[:, np.newaxis]

    def residuals(power: int) -> Floats:
        """[worker, true label]: the sum over the answers, each raised to this power."""
        counts = confusion_counts(votes, posterior**power)
        right = np.diagonal(counts, axis1=1, axis2=2)
        wrong = counts.sum(axis=2) - right
        return np.asarray(right * (1 - accuracy) ** power + wrong * (-accuracy) ** power)

    first, second, fourth = map(residuals, (1, 2, 4))
    covariance = (first**2 - second).sum() / max((second**2 - fourth).sum(), 1e-9)
    return float(1 / max(accuracy * (1 - accuracy) * covariance, 1 / (_MOST_IMAGINED + 1)) - 1)
