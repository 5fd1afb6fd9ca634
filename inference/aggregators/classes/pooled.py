"""Dawid-Skene for jobs of any thickness: the default of `aggregate`."""

import numpy as np
from pydantic import Field

from ....core.arrays import Floats
from .dawid_skene import (
    DawidSkene,
    confusion_counts,
    dirichlet_mean,
    evidence,
    expected_accuracy,
)
from .method import Inferred
from .votes import Votes, column_sums, normalised, softmax

_USUAL_ACCURACY, _IMAGINED_PAIRS = 0.8, 10  # All there is to go by if no two answers meet.
_BENEFIT_OF_DOUBT = 10  # Imagined answers that a worker's record must outweigh.


class PooledDawidSkene(DawidSkene, kind="pooled_dawid_skene"):
    """Dawid-Skene that takes a worker to be like the crowd, until its own answers show otherwise.

    The model is that of Dawid and Skene 1979, with an empirical Bayes prior. How often two answers
    to one task agree gives the crowd's accuracy, and each row of a confusion matrix starts from
    imagined answers of that accuracy. Workers are judged only on tasks that have a second answer
    or a known label. A task's only answer is right as often as that worker's other uses of the
    label were. With many answers a worker, the prior fades and this is `dawid_skene`.

    >>> import pandas as pd
    >>> answers = pd.DataFrame({"task": range(9), "worker": "ann", "label": [*"aaaaaaaab"]})
    >>> "".join(PooledDawidSkene().fit_predict(answers))
    'aaaaaaaab'
    """

    smoothing: float = Field(0.5, gt=0)
    """Imagined answers in a confusion matrix, on average a cell. Jeffreys' prior has 0.5."""

    def infer(self, votes: Votes) -> Inferred:
        self.check_size(votes.n_workers, votes.n_classes)
        typical = _crowd_confusion(votes)
        prior = typical * self.smoothing * votes.n_classes
        alone = np.flatnonzero(~votes.comparable)
        lone_rows = votes.matrix.indptr[alone]

        def counts(posterior: Floats) -> Floats:
            compared = posterior * votes.comparable[:, np.newaxis] if len(alone) else posterior
            return confusion_counts(votes, compared)

        def improve(posterior: Floats) -> Floats:
            seen = counts(posterior)
            logs = evidence(votes, np.log(dirichlet_mean(seen + prior)))
            better = softmax(logs, np.log(column_sums(posterior) + 1))
            given = votes.label[lone_rows]
            record = seen[votes.worker[lone_rows], :, given]
            better[alone] = normalised(record + _BENEFIT_OF_DOUBT * typical[given])
            return better

        # Lone answers hardly move, and must not make the rest look settled.
        patient = self.model_copy(update={"tol": self.tol * max(votes.comparable.mean(), 1e-3)})
        posterior = patient.settle(votes, improve)
        confusion = dirichlet_mean(counts(posterior) + prior)
        notes = []
        if not votes.comparable.any():
            notes.append(
                "every task has one answer, so nothing can be learnt of the workers, and "
                f"the confidence of {_USUAL_ACCURACY} is assumed."
            )
        return Inferred(posterior, expected_accuracy(votes, posterior), confusion, notes=notes)


def _crowd_confusion(votes: Votes) -> Floats:
    """Two workers of accuracy a, whose errors are spread evenly over k classes, agree with
    probability a² + (1 - a)² / (k - 1). This solves that for a."""
    k = votes.n_classes
    if k == 1:
        return np.ones((1, 1))
    tally, sizes = votes.tally(), np.diff(votes.matrix.indptr).astype(np.float64)
    pairs = float(sizes @ (sizes - 1)) / 2
    agreement = float((tally * (tally - 1)).sum()) / 2 / max(pairs, 1)
    measured = 1 / k + np.sqrt(max((agreement - 1 / k) * (k - 1) / k, 1e-3))
    accuracy = (pairs * measured + _IMAGINED_PAIRS * _USUAL_ACCURACY) / (pairs + _IMAGINED_PAIRS)
    return np.asarray(np.where(np.eye(k, dtype=bool), accuracy, (1 - accuracy) / (k - 1)))
