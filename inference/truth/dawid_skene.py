"""Dawid and Skene 1979, "Maximum likelihood estimation of observer error-rates using the EM
algorithm". An iteration is two sparse products."""

import numpy as np
from pydantic import Field

from ...core.arrays import Floats
from .method import Inferred, TruthMethod
from .votes import Votes, normalised, softmax


class DawidSkene(TruthMethod, kind="dawid_skene"):
    """Estimates a confusion matrix for each worker and the labels together, by EM."""

    changeable = ("max_iter", "tol", "smoothing")

    max_iter: int = Field(100, ge=1, le=1_000_000)
    """The most iterations."""
    tol: float = Field(1e-4, ge=0)
    """Stop once the tasks' probabilities move by less than this on average."""
    smoothing: float = Field(0.1, gt=0)
    """Imagined answers in each cell of a confusion matrix, so that no answer is impossible."""

    def infer(self, votes: Votes) -> Inferred:
        posterior = votes.start()
        for _ in range(self.max_iter):
            counts = confusion_counts(votes, posterior) + self.smoothing
            confusion = counts / counts.sum(axis=2, keepdims=True)
            prior = normalised(np.ones((1, votes.n_tasks)) @ posterior + self.smoothing)
            earlier = posterior
            posterior = votes.with_known(
                softmax(evidence(votes, np.log(confusion)) + np.log(prior))
            )
            if self.tol and np.abs(posterior - earlier).sum() < self.tol * votes.n_tasks:
                break
        return Inferred(posterior, expected_accuracy(votes, posterior), confusion)


def confusion_counts(votes: Votes, posterior: Floats) -> Floats:
    """[worker, true label, given label]: the expected number of answers."""
    counts = np.asarray(votes.matrix.T @ posterior)
    return counts.reshape(votes.n_workers, votes.n_classes, votes.n_classes).transpose(0, 2, 1)


def evidence(votes: Votes, log_confusion: Floats) -> Floats:
    """[task, true label]: the log likelihood of the task's answers."""
    return np.asarray(votes.matrix @ log_confusion.transpose(0, 2, 1).reshape(-1, votes.n_classes))


def expected_accuracy(votes: Votes, posterior: Floats) -> Floats:
    """For each worker, the mean probability that an answer of theirs is right."""
    return votes.worker_mean(posterior[votes.task, votes.label])
