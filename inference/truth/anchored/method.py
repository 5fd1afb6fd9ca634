"""Dawid-Skene, started from each worker's record on the known tasks."""

from dataclasses import replace

import numpy as np

from ..dawid_skene import DawidSkene
from ..method import Inferred, TruthMethod
from ..votes import Votes, softmax


class Anchored(TruthMethod, kind="anchored"):
    """Uses gold tasks and audits to hold against a hostile majority."""

    def infer(self, votes: Votes) -> Inferred:
        truth = votes.known[votes.task]
        if truth.max() >= 0:
            right = np.bincount(votes.worker, votes.label == truth, votes.n_workers) + 1
            seen = np.bincount(votes.worker, truth >= 0, votes.n_workers) + votes.n_classes
            weights = np.log(right * (votes.n_classes - 1) / (seen - right + 1e-9))
            votes = replace(votes, warm=softmax(votes.tally(weights[votes.worker])))
        return DawidSkene(smoothing=0.5).infer(votes)
