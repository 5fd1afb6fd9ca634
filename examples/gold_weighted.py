"""An inference method: a vote weighted by each worker's record on gold tasks."""

import numpy as np

from crowdproof.inference.truth import Inferred, TruthMethod, Votes


class GoldWeighted(TruthMethod):
    """Weighs each worker by the log-odds of being right on the known tasks."""

    prior: float = 0.7
    """The accuracy expected of a worker who has met no known task."""

    def infer(self, votes: Votes) -> Inferred:
        known = votes.known[votes.task]
        tested = np.bincount(votes.worker, known >= 0, votes.n_workers)
        right = np.bincount(votes.worker, known == votes.label, votes.n_workers)
        accuracy = (right + self.prior) / (tested + 1)
        scores = votes.tally(np.log(accuracy / (1 - accuracy))[votes.worker])
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return Inferred(odds / odds.sum(axis=1, keepdims=True), reliability=accuracy)
