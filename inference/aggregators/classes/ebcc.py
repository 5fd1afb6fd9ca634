"""Enhanced Bayesian classifier combination."""

import numpy as np
from pydantic import Field

from ....core.arrays import Floats
from .bcc import BayesianMethod, dirichlet_log
from .dawid_skene import check_confusion_size, confusion_counts, evidence
from .method import Inferred
from .votes import Votes, column_sums, softmax


class EBCC(BayesianMethod, kind="ebcc"):
    """BCC in which each class has hidden subtypes, on which workers can go wrong together.

    A task has a class and a subtype of it, and a worker has a row of confusions for each subtype.
    Workers are independent only given the subtype, so a mistake that many share counts for less. It
    is fitted by variational Bayes, from one random start.

    Li, Rubinstein and Cohn 2019, "Exploiting worker correlation for label aggregation in
    crowdsourcing".

    >>> import pandas as pd
    >>> rows = zip("111222333", "abcabcabc", "xxyyyxxxy")
    >>> answers = pd.DataFrame(rows, columns=["task", "worker", "label"])
    >>> EBCC(subtypes=2).fit_predict(answers).tolist()
    ['x', 'y', 'x']
    """

    subtypes: int = Field(10, ge=1, le=1_000)
    """The most subtypes of each class."""
    concentration: float = Field(0.1, gt=0)
    """Imagined tasks across a class's subtypes. The fewer, the fewer subtypes are used."""

    def check_size(self, n_workers: int, n_classes: int) -> None:
        check_confusion_size(n_workers, n_classes, self.subtypes)

    def infer(self, votes: Votes) -> Inferred:
        self.check_size(votes.n_workers, votes.n_classes)
        shape = (votes.n_tasks, votes.n_classes, self.subtypes)
        prior = self.confusion_prior(votes.n_classes).repeat(self.subtypes, axis=0)
        class_prior = column_sums(votes.shares()) + 1e-3  # A class may have no answer.
        lots = votes.stream.generator("subtypes").dirichlet(np.ones(self.subtypes), shape[:2])
        joint = (lots * votes.start()[..., np.newaxis]).reshape(votes.n_tasks, -1)
        known = np.flatnonzero(votes.known >= 0)
        ruled_out = np.arange(joint.shape[1]) // self.subtypes != votes.known[known, np.newaxis]

        def improve(_: Floats) -> Floats:
            nonlocal joint  # [task, class * subtypes + subtype]
            sizes = column_sums(joint).reshape(shape[1:])
            log_subtype = dirichlet_log(sizes + self.concentration / self.subtypes)
            log_class = dirichlet_log(sizes.sum(axis=1) + class_prior)
            logs = evidence(votes, dirichlet_log(confusion_counts(votes, joint) + prior))
            logs[known] = np.where(ruled_out, -np.inf, logs[known])
            joint = softmax(logs, (log_subtype + log_class[:, np.newaxis]).ravel())
            return (joint.reshape(-1, self.subtypes) @ np.ones(self.subtypes)).reshape(shape[:2])

        return self.result(votes, self.settle(votes, improve))
