"""The anchored method: find blocs, let the known tasks say which side is the crowd, and infer the
labels from the crowd alone."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from pydantic import Field

from ....core.arrays import Floats, Ints
from ..dawid_skene import expected_accuracy
from ..method import Inferred, TruthMethod
from ..votes import Votes
from .anchors import is_audited, log_odds
from .confusions import Fit, fit_confusions
from .search import divide

_LEAST_SUSPICION = -3.0
"""Log odds. However innocent a camp looks, the known tasks can still convict it."""

_DISPUTES_TO_AUDIT = 12


class Verdict(NamedTuple):
    probabilities: Floats
    trust: Floats
    """For each worker, the probability of belonging to no bloc that was set aside."""
    disputed: Floats
    """For each task, how surely two camps differ on it."""


class Anchored(TruthMethod, kind="anchored"):
    """Finds colluding blocs, and uses gold and audits to tell them from the honest crowd."""

    blocs: int = Field(3, ge=0, le=100)
    """The most blocs that it sets aside."""

    def infer(self, votes: Votes) -> Inferred:
        probabilities, trust, _ = self._judge(votes)
        accuracy = expected_accuracy(votes, votes.with_known(probabilities))
        return Inferred(probabilities, accuracy * np.minimum(2 * trust, 1))

    def choose_audits(self, votes: Votes, budget: int) -> Ints:
        """First the tasks on which two camps most surely differ, then the least certain."""
        verdict = self._judge(replace(votes, stream=votes.stream.child(self.seed)))
        unknown = np.flatnonzero(votes.known < 0)
        lots = votes.stream.at(votes.task_ids[unknown], "audit")
        is_disputed = verdict.disputed > 0.5
        wanted = _DISPUTES_TO_AUDIT - (is_disputed & is_audited(votes)).sum()
        if (count := min(wanted, budget, is_disputed[unknown].sum())) > 0:
            return unknown[np.lexsort((lots, -verdict.disputed[unknown].round(2)))[:count]]
        return unknown[np.lexsort((lots, verdict.probabilities[unknown].max(axis=1)))[:budget]]

    def _judge(self, votes: Votes) -> Verdict:
        trust, disputed = np.ones(votes.n_workers), np.zeros(votes.n_tasks)
        if votes.n_classes == 1:
            return Verdict(votes.shares(), trust, disputed)
        fit = fit_confusions(votes, votes.shares() if votes.warm is None else votes.warm, trust)
        anchored = votes.known.max() >= 0
        for _ in range(self.blocs):
            if (trust > 0.5).sum() < 2:
                break
            division = divide(votes, trust > 0.5, fit.predicted)
            view_0, view_1 = division.views
            disputed = np.maximum(disputed, 1 - (view_0 * view_1).sum(axis=1))
            head_count = np.log((division.sizes[1] + 0.1) / (division.sizes[0] + 0.1))
            crowd = int(log_odds(votes, view_1, view_0) + head_count > 0)
            view = division.views[crowd]
            if not anchored and division.collusion <= 0:
                break
            if log_odds(votes, view, fit.probabilities) > 0:
                again = fit_confusions(votes, view, trust)
                if log_odds(votes, again.probabilities, fit.probabilities) > 0:
                    fit = again
            kept = trust * (1 - division.membership[1 - crowd])
            rival = _without_bloc(votes, view, kept)
            suspicion = max(division.collusion, _LEAST_SUSPICION)
            if suspicion + log_odds(votes, rival.probabilities, fit.probabilities) <= 0:
                break
            fit, trust = rival, kept
        return Verdict(fit.probabilities, trust, disputed)


def _without_bloc(votes: Votes, view: Floats, trust: Floats) -> Fit:
    """The fit to the trusted workers. Where none of them answered, the bloc is all there is."""
    fit = fit_confusions(votes, view, trust)
    heard = np.minimum(np.bincount(votes.task, trust[votes.worker]), 1)[:, np.newaxis]
    return fit._replace(probabilities=heard * fit.probabilities + (1 - heard) * view)
