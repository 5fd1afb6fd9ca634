"""Dawid-Skene, and the steps that its relatives share. An iteration is two sparse products."""

from collections.abc import Callable

import numpy as np
from pydantic import Field

from ....core.arrays import Floats
from ....core.errors import InputError
from .iterative import IterativeMethod
from .method import Inferred
from .votes import Votes, column_sums, softmax

CONFUSION_CELLS = 100_000_000


class DawidSkene(IterativeMethod, kind="dawid_skene"):
    """Estimates a confusion matrix for each worker and the labels together, by EM.

    A task has class k with probability p[k], and worker w then gives label l with probability C[w,
    k, l], independently of the others. EM starts from the vote. It estimates p and C from the
    tasks' probabilities, and those again from p and C. With two or three answers a task it can put
    every task in one class, which `pooled_dawid_skene` guards against.

    Dawid and Skene 1979, "Maximum likelihood estimation of observer error-rates using the EM
    algorithm".

    >>> import pandas as pd
    >>> rows = zip("111222333", "abcabcabc", "xxyyyxxxy")
    >>> answers = pd.DataFrame(rows, columns=["task", "worker", "label"])
    >>> DawidSkene().fit(answers).confusion_matrices_.loc["a"].idxmax(axis=1).to_dict()
    {'x': 'x', 'y': 'y'}
    """

    changeable = (*IterativeMethod.changeable, "smoothing")

    tol: float = Field(2e-3, ge=0)
    """Stop once the tasks' probabilities move by less than this on average. A smaller value costs
    accuracy on real sets."""
    smoothing: float = Field(0.1, gt=0)
    """Imagined answers in each cell of a confusion matrix, so that no answer is impossible."""

    def check_size(self, n_workers: int, n_classes: int) -> None:
        check_confusion_size(n_workers, n_classes)

    def infer(self, votes: Votes) -> Inferred:
        def confusion(posterior: Floats) -> Floats:
            return dirichlet_mean(confusion_counts(votes, posterior) + self.smoothing)

        def improve(posterior: Floats) -> Floats:
            prior = column_sums(posterior) + self.smoothing
            return softmax(evidence(votes, np.log(confusion(posterior))), np.log(prior))

        step = _two_class_step(votes, self.smoothing) if votes.n_classes == 2 else improve
        posterior = np.ascontiguousarray(self.settle(votes, step))
        return Inferred(posterior, expected_accuracy(votes, posterior), confusion(posterior))


def _two_class_step(votes: Votes, smoothing: float) -> Callable[[Floats], Floats]:
    """The same iteration on one column of log odds, which is three times as fast."""
    given = np.asarray(votes.transposed @ np.ones(votes.n_tasks))

    def improve(posterior: Floats) -> Floats:
        second = np.ascontiguousarray(posterior[:, 1])
        under_second = np.asarray(votes.transposed @ second)
        counts = np.array([np.maximum(given - under_second, 0), under_second]) + smoothing
        logs = np.log(counts / (counts[:, ::2] + counts[:, 1::2]).repeat(2, axis=1))
        size = second.sum()
        odds = votes.matrix @ (logs[0] - logs[1])
        odds += np.log((max(votes.n_tasks - size, 0) + smoothing) / (size + smoothing))
        np.exp(np.minimum(odds, 700, out=odds), out=odds)
        better = np.empty((2, votes.n_tasks))
        np.reciprocal(odds + 1, out=better[1])
        np.multiply(odds, better[1], out=better[0])
        return better.T

    return improve


def check_confusion_size(n_workers: int, n_classes: int, matrices: int = 1) -> None:
    """Refuse, before they fill the memory, this many confusion matrices for each worker."""
    if matrices * n_workers * n_classes**2 > CONFUSION_CELLS:
        raise InputError(
            f"confusion matrices for {n_workers:,} workers and {n_classes:,} classes "
            f"are past the limit of {CONFUSION_CELLS:,} cells. one_coin needs none."
        )


def check_confusion_fits(votes: Votes, matrices: int = 1) -> None:
    check_confusion_size(votes.n_workers, votes.n_classes, matrices)


def confusion_counts(votes: Votes, posterior: Floats) -> Floats:
    """[worker, true label, given label]: the expected number of answers."""
    check_confusion_fits(votes)
    counts = np.asarray(votes.transposed @ posterior)
    return counts.reshape(votes.n_workers, votes.n_classes, -1).transpose(0, 2, 1)


def dirichlet_mean(counts: Floats) -> Floats:
    """Counts as shares of the last axis."""
    return np.asarray(counts / counts.sum(axis=-1, keepdims=True))


def evidence(votes: Votes, log_confusion: Floats) -> Floats:
    """[task, true label]: the log likelihood of the task's answers."""
    by_answer = log_confusion.transpose(0, 2, 1).reshape(votes.matrix.shape[1], -1)
    return np.asarray(votes.matrix @ by_answer)


def expected_accuracy(votes: Votes, posterior: Floats) -> Floats:
    """For each worker, the mean probability that an answer of theirs is right."""
    return votes.worker_mean(posterior.ravel()[votes.cell])
