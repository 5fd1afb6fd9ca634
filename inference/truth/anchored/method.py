"""The anchored method: find blocs, let the known tasks say which side is the crowd, and infer the
labels from the crowd alone."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from pydantic import Field

from ....core.arrays import Floats, Ints
from ..dawid_skene import expected_accuracy
from ..method import Inferred, TruthMethod
from ..votes import Votes, normalised
from .anchors import crowd_of, guilt, is_audited, log_odds
from .chorus import chorus
from .confusions import Fit, fit_confusions
from .division import Division, divide

_LEAST_SUSPICION = -3.0
"""Log odds. However innocent a camp looks, it goes if the known tasks are better off without it."""

_CHORUS_SUSPICION = -5.0
"""Log odds. It is lower, because a chorus is usually the best workers."""

_LEAST_HEARD = 0.2
"""The share of tasks that the remaining workers must have answered, to be called a crowd."""

_DISPUTES_TO_AUDIT = 12


class _Verdict(NamedTuple):
    probabilities: Floats
    trust: Floats
    """For each worker, the probability of belonging to no bloc that was set aside."""
    standoff: Floats
    """For each task, how firmly two camps oppose each other on it, from 0 to 1."""


class Anchored(TruthMethod, kind="anchored"):
    """Finds colluding blocs, and uses gold and audits to tell them from the honest crowd."""

    changeable = (*TruthMethod.changeable, "blocs")

    blocs: int = Field(3, ge=0, le=100)
    """The most blocs that it sets aside. With 0 it takes all workers to be independent."""

    def infer(self, votes: Votes) -> Inferred:
        probabilities, trust, _ = self._judge(votes)
        accuracy = expected_accuracy(votes, votes.with_known(probabilities))
        # A ring is right on most tasks, so accuracy alone would let it pass any threshold.
        return Inferred(probabilities, accuracy * np.minimum(2 * trust, 1))

    def choose_audits(self, votes: Votes, budget: int) -> Ints:
        """First the firmest standoffs, which show who lies; then the least certain tasks."""
        verdict = self._judge(replace(votes, stream=votes.stream.child(self.seed)))
        unknown = np.flatnonzero(votes.known < 0)
        urgency = verdict.standoff[unknown]
        settled = np.count_nonzero(verdict.standoff[is_audited(votes)])
        if urgency.any() and settled < _DISPUTES_TO_AUDIT / 2:
            budget = min(budget, _DISPUTES_TO_AUDIT, int(np.count_nonzero(urgency)))
        else:
            urgency = -verdict.probabilities[unknown].max(axis=1)
        lots = votes.stream.at(votes.task_ids[unknown], "audit")
        return unknown[np.lexsort((lots, -urgency))[:budget]]

    def _judge(self, votes: Votes) -> _Verdict:
        trust, standoff = np.ones(votes.n_workers), np.zeros(votes.n_tasks)
        if votes.n_classes == 1:
            return _Verdict(votes.shares(), trust, standoff)
        fit = fit_confusions(votes, votes.shares() if votes.warm is None else votes.warm, trust)
        for _ in range(self.blocs):
            found = None
            if division := divide(votes, trust > 0.5, fit.predicted):
                standoff = np.maximum(standoff, division.standoff)
                if division.collusion > 0 or votes.known.max() >= 0:
                    crowd = crowd_of(votes, division)
                    fit = _oriented(votes, fit, division.views[crowd], trust)
                    found = _without_camp(votes, fit, trust, division, 1 - crowd)
            if not (found := found or _without_chorus(votes, fit, trust)):
                break
            fit, trust = found
        return _Verdict(fit.probabilities, trust, standoff)


def _oriented(votes: Votes, fit: Fit, view: Floats, trust: Floats) -> Fit:
    """A fit that starts from the vote takes a hostile majority's side. Try the crowd's view."""
    if log_odds(votes, view, fit.probabilities) <= 0:
        return fit
    again = fit_confusions(votes, view, trust)
    return again if log_odds(votes, again.probabilities, fit.probabilities) > 0 else fit


def _without_camp(
    votes: Votes, fit: Fit, trust: Floats, division: Division, bloc: int
) -> tuple[Fit, Floats] | None:
    suspicion = max(division.collusion + guilt(votes, division, bloc), _LEAST_SUSPICION)
    kept = trust * (1 - division.membership[bloc])
    return _set_aside(votes, fit, kept, division.views[1 - bloc], suspicion)


def _without_chorus(votes: Votes, fit: Fit, trust: Floats) -> tuple[Fit, Floats] | None:
    labels = fit.probabilities.argmax(axis=1)
    if not ((votes.known >= 0) & (votes.known != labels)).any():
        return None
    kept = trust * (1 - chorus(votes, labels, trust))
    vote = normalised(votes.tally(kept[votes.worker]) + 0.01 * fit.probabilities)
    return _set_aside(votes, fit, kept, vote, _CHORUS_SUSPICION)


def _set_aside(
    votes: Votes, fit: Fit, kept: Floats, view: Floats, suspicion: float
) -> tuple[Fit, Floats] | None:
    """The fit to the workers `kept`, with them, if suspicion and the known tasks call for it.

    `view` is its start, and stands for the tasks that none of those workers answered."""
    heard = np.minimum(np.bincount(votes.task, kept[votes.worker]), 1)[:, np.newaxis]
    if heard.mean() < _LEAST_HEARD:
        return None
    without = fit_confusions(votes, view, kept)
    probabilities = heard * without.probabilities + (1 - heard) * view
    if suspicion + log_odds(votes, probabilities, fit.probabilities) <= 0:
        return None
    return Fit(probabilities, without.predicted), kept
