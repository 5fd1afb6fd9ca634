"""The anchored method: find rings, let the known tasks say which side is the crowd, and infer the
labels from the crowd alone."""

from dataclasses import replace

import numpy as np
from pydantic import Field

from .....core.arrays import Ints
from ..dawid_skene import expected_accuracy
from ..method import Inferred, TruthMethod
from ..votes import Votes
from .anchors import is_audited
from .search import SURE, Verdict, judge

STANDOFFS = 12
"""How many disputed tasks are audited before any other."""


class Anchored(TruthMethod, kind="anchored"):
    """Finds rings, and uses gold and audits to tell them from the honest crowd.

    Workers fall into two camps, each with its own view of every task. If that predicts the answers
    far better than independent workers do, the known labels say which camp is honest, and the other
    is set aside. The rest are fitted as in Dawid and Skene 1979, with priors learned from the
    crowd. The metric `camp_confidence` is the probability that it kept the honest camp.

    >>> import pandas as pd
    >>> rows = [(t, w, (t + (w > 3 and t < 10)) % 2) for t in range(40) for w in range(10)]
    >>> answers = pd.DataFrame(rows, columns=["task", "worker", "label"])
    >>> Anchored().fit_predict(answers, gold={0: 0, 1: 1, 2: 0})[3:7].tolist()  # Six of ten lie.
    [1, 0, 1, 0]
    """

    changeable = (*TruthMethod.changeable, "blocs")

    blocs: int = Field(3, ge=0, le=100)
    """The most rings that it sets aside. With 0 it takes all workers to be independent."""

    def infer(self, votes: Votes) -> Inferred:
        verdict = judge(votes, self.blocs)
        accuracy = expected_accuracy(votes, votes.with_known(verdict.probabilities.copy()))
        # A ring is right on most tasks, so accuracy alone would let it pass any threshold.
        return Inferred(
            verdict.probabilities,
            accuracy * np.minimum(2 * verdict.innocence, 1),
            notes=_doubts(votes, verdict),
            metrics={"camp_confidence": verdict.camp_confidence},
        )

    def choose_audits(self, votes: Votes, budget: int) -> Ints:
        """First tasks that two camps dispute, which show who lies; then the least certain."""
        verdict = judge(replace(votes, stream=votes.stream.child(self.seed)), self.blocs)
        lots = votes.stream.at(votes.task_ids, "audit")
        unknown = votes.known < 0
        disputed = verdict.standoffs(lots)
        first = disputed[(unknown | is_audited(votes))[disputed]][:STANDOFFS]
        # Each round costs a fit, so a few newcomers among the first do not call for another.
        if unknown[first].sum() > len(first) / 2:
            return first[unknown[first]][:budget]
        if verdict.camp_confidence < SURE and unknown[disputed].any():
            return disputed[unknown[disputed]][: min(budget, STANDOFFS)]
        doubtful = verdict.by_doubt(lots)
        return doubtful[unknown[doubtful]][:budget]


def _doubts(votes: Votes, verdict: Verdict) -> list[str]:
    if verdict.camp_confidence >= SURE:
        return []
    disputed = int(np.count_nonzero(verdict.standoff[votes.known < 0]))
    count = min(disputed, STANDOFFS) or STANDOFFS
    more = "more " * bool(is_audited(votes).any())
    confidence = np.floor(100 * verdict.camp_confidence) / 100
    tasks = f"{disputed:,} disputed tasks" if disputed else "the least certain tasks"
    return [
        "the workers fall into opposed sides, and it is unsure which is honest (camp_confidence "
        f"{confidence:.2f}). The labels of {tasks} may be a ring's. "
        f"Audit {count} {more}of them: in a scenario, raise `audits`; "
        "for a file, check the tasks that `crowdproof inspect` lists, and give them as --gold."
    ]
