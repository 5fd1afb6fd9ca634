"""Dawid-Skene with one accuracy a worker."""

import numpy as np
from pydantic import Field
from scipy import sparse

from ....core.arrays import Floats
from .dawid_skene import expected_accuracy
from .iterative import IterativeMethod
from .method import Inferred
from .votes import Votes, column_sums, softmax


class OneCoin(IterativeMethod, kind="one_coin"):
    """Estimates one accuracy for each worker and the labels together, by EM.

    A worker is right with its own probability, and otherwise gives any other class alike. The
    result is a vote weighted by log odds. It keeps no confusion matrices, so it suits many classes.

    The one-coin form of Dawid and Skene's model, as in Zhang, Chen, Zhou and Jordan 2014, "Spectral
    methods meet EM".

    >>> import pandas as pd
    >>> rows = zip("111222333", "abcabcabc", "xxyyyxxxy")
    >>> answers = pd.DataFrame(rows, columns=["task", "worker", "label"])
    >>> OneCoin().fit_predict(answers).tolist()
    ['x', 'y', 'x']
    """

    changeable = (*IterativeMethod.changeable, "smoothing")

    smoothing: float = Field(1, gt=0)
    """Imagined right answers of each worker, and as many wrong ones."""

    def infer(self, votes: Votes) -> Inferred:
        shape = (votes.n_tasks, votes.n_classes)
        gave = sparse.csr_array(
            (np.ones(len(votes.cell)), (votes.worker, votes.cell)),
            shape=(votes.n_workers, votes.n_tasks * votes.n_classes),
        )
        given_by = gave.T
        other_classes = max(votes.n_classes - 1, 1)

        def improve(posterior: Floats) -> Floats:
            right = np.asarray(gave @ posterior.ravel())
            wrong = np.maximum(votes.workload - right, 0)
            weights = np.log((right + self.smoothing) / (wrong + self.smoothing) * other_classes)
            prior = column_sums(posterior) + self.smoothing
            return softmax((given_by @ weights).reshape(shape), np.log(prior))

        posterior = self.settle(votes, improve)
        return Inferred(posterior, expected_accuracy(votes, posterior))
