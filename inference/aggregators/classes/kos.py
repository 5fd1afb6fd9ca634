"""Message passing.

Each message leaves out the edge that receives it. Because answers are +1 or -1, the sums of the
messages at each task and worker obey a recurrence of their own, so a round is two sparse products
and the messages themselves are never stored.
"""

import numpy as np
from pydantic import Field
from scipy import sparse, special

from ....core.arrays import Bools, Floats
from .method import Inferred, TruthMethod
from .votes import Votes, normalised

_ROUNDING = 1e-9
_FAR_FROM_THE_VOTE = 0.1
_ENOUGH_WORK = 100
"""If the usual answer's worker gave this many, the messages are no noise."""


class KOS(TruthMethod, kind="kos"):
    """Passes messages between tasks and workers. Past two classes, it is one against the rest.

    Answers are +1 or -1. A task tells each of its workers the weighted sum of the others' answers,
    and a worker tells each of its tasks how well it agreed with the messages of its other tasks.
    The label is the sign of the last sum, with the classes the way round that most workers have
    them. The vote decides where a task has one answer or the sum is 0, and on a job that is too
    small for the messages to settle.

    Karger, Oh and Shah 2011, "Iterative learning for reliable crowdsourcing systems".

    >>> import pandas as pd
    >>> rows = zip(sorted("12345" * 4), "abcd" * 5, "xxxxyyyyxxxxxxxyyyyy")
    >>> answers = pd.DataFrame(rows, columns=["task", "worker", "label"])
    >>> KOS().fit_predict(answers).tolist()
    ['x', 'y', 'x', 'x', 'y']
    """

    changeable = ("max_iter",)

    max_iter: int = Field(10, ge=1, le=1_000_000)
    """How many rounds of messages."""

    def infer(self, votes: Votes) -> Inferred:
        messages, start = self.first_messages(votes), 2 * votes.start() - 1
        leans, notes = np.empty(start.shape), []
        for label in [1] if votes.n_classes == 2 else range(votes.n_classes):
            lean = self._lean(votes, label, messages)
            # Messages fit the answers as well with every sign reversed.
            leans[:, label] = lean if np.sign(lean) @ start[:, label] >= 0 else -lean
            if _is_noise(votes, label, leans[:, label], start[:, label]):
                leans[:, label] = start[:, label]
                notes = ["there are too few answers for its messages to settle, so it took a vote."]
        if votes.n_classes == 2:
            leans[:, 0] = -leans[:, 1]
        alone = np.diff(votes.matrix.indptr) == 1
        undecided = alone | (np.abs(leans) @ np.ones(votes.n_classes) < _ROUNDING)
        weights = np.maximum(1 + leans, _ROUNDING)
        probabilities = np.where(undecided[:, np.newaxis], votes.shares(), normalised(weights))
        return Inferred(probabilities, notes=notes)

    def first_messages(self, votes: Votes) -> Floats:
        """For each answer, Normal(1, 1). Gold or a warm start gives each worker its own mean."""
        noise = votes.stream.generator("messages").standard_normal(len(votes.task))
        if votes.warm is None and votes.known.max() < 0:
            return noise + 1
        agreement = votes.worker_mean(votes.start().ravel()[votes.cell])
        return np.asarray(noise + (agreement * votes.n_classes - 1)[votes.worker])

    def _lean(self, votes: Votes, label: int, messages: Floats) -> Floats:
        """For each task, from -1 for any other class to 1 for `label`."""
        signs = 2.0 * (votes.label == label) - 1
        starts = votes.matrix.indptr
        answers = sparse.csr_array(
            (signs, votes.worker, starts), shape=(votes.n_tasks, votes.n_workers)
        )
        transposed = answers.T
        co_workers, other_tasks = np.diff(starts) - 1.0, votes.workload - 1.0
        at_task = np.bincount(votes.task, signs * messages, votes.n_tasks).astype(np.float64)
        sent = np.bincount(votes.worker, messages, votes.n_workers).astype(np.float64)
        unit = 1.0
        for _ in range(self.max_iter):
            at_worker = transposed @ at_task - sent
            scale = 1 / max(np.abs(at_worker).max(), 1)
            at_worker *= scale
            echo = co_workers * at_task * scale
            at_task, sent = answers @ at_worker - echo, other_tasks * at_worker
            unit *= scale
        # Where the graph has no cycle the messages die out, and only rounding errors are left.
        alive = np.abs(at_task) > _ROUNDING * unit
        most = np.bincount(votes.task, np.abs(at_worker)[votes.worker]) + np.abs(echo)
        return np.asarray(np.divide(at_task, most, out=np.zeros(votes.n_tasks), where=alive))


def _is_noise(votes: Votes, label: int, lean: Floats, vote: Floats) -> bool:
    """Whether it overturns a small job's vote often, and yet explains the answers less well."""
    overturned = lean * vote < 0
    is_large = votes.workload[votes.worker].mean() >= _ENOUGH_WORK
    if is_large or overturned.mean() <= _FAR_FROM_THE_VOTE:
        return False

    def fit(is_label: Bools) -> float:
        """The log likelihood if accuracies follow Beta(4, 1), as in `bcc`."""
        right = np.bincount(votes.worker, (votes.label == label) == is_label[votes.task])
        return float(special.betaln(right + 4, votes.workload - right + 1).sum())

    own = np.where(lean == 0, vote, lean) > 0
    return fit(own) < fit(own ^ overturned)
