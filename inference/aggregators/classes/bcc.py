"""Bayesian classifier combination."""

import numpy as np
from pydantic import Field

from ....core.arrays import Floats
from .dawid_skene import (
    check_confusion_size,
    confusion_counts,
    dirichlet_mean,
    evidence,
    expected_accuracy,
)
from .iterative import IterativeMethod
from .method import Inferred
from .votes import Votes, column_sums, softmax


class BayesianMethod(IterativeMethod):
    """A method with a Dirichlet prior on each row of a confusion matrix."""

    prior_right: float = Field(4, gt=0)
    """Imagined answers on the diagonal of a confusion matrix."""
    prior_wrong: float = Field(1, gt=0)
    """Imagined answers in each other cell."""

    def check_size(self, n_workers: int, n_classes: int) -> None:
        check_confusion_size(n_workers, n_classes)

    def confusion_prior(self, n_classes: int) -> Floats:
        return np.where(np.eye(n_classes, dtype=bool), self.prior_right, self.prior_wrong)

    def result(self, votes: Votes, posterior: Floats) -> Inferred:
        counts = confusion_counts(votes, posterior) + self.confusion_prior(votes.n_classes)
        return Inferred(posterior, expected_accuracy(votes, posterior), dirichlet_mean(counts))


class BCC(BayesianMethod, kind="bcc"):
    """Dawid-Skene with a prior belief that workers are mostly right, by variational Bayes.

    Each row of a worker's confusion matrix has a Dirichlet prior that is heavier on the diagonal,
    and the class shares have a flat one. Mean-field updates are those of EM, with digammas in place
    of logarithms.

    Kim and Ghahramani 2012, "Bayesian classifier combination": the model with independent workers.

    >>> import pandas as pd
    >>> rows = zip("111222333", "abcabcabc", "xxyyyxxxy")
    >>> answers = pd.DataFrame(rows, columns=["task", "worker", "label"])
    >>> BCC(prior_right=8).fit_predict(answers).tolist()
    ['x', 'y', 'x']
    """

    def infer(self, votes: Votes) -> Inferred:
        prior = self.confusion_prior(votes.n_classes)

        def improve(posterior: Floats) -> Floats:
            log_confusion = dirichlet_log(confusion_counts(votes, posterior) + prior)
            log_prior = dirichlet_log(column_sums(posterior) + 1)
            return softmax(evidence(votes, log_confusion), log_prior)

        return self.result(votes, self.settle(votes, improve))


def dirichlet_log(counts: Floats) -> Floats:
    """The expected logarithm of Dirichlet shares along the last axis."""
    from scipy.special import digamma

    return np.asarray(digamma(counts) - digamma(counts.sum(axis=-1, keepdims=True)))
