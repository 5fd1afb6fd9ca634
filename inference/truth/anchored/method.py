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
from .anchors import crowd_of, evidence_of_lying, is_audited, is_recognised, log_odds
from .conformists import conformists
from .confusions import Fit, fit_confusions
from .division import Division, divide

_LEAST_SUSPICION = -3.0
"""Log odds. However innocent a camp looks, it goes if the known tasks are better off without it."""

_CONFORMIST_SUSPICION = -5.0
"""Log odds. It is lower, because conformists are usually the best workers."""

_CONVICTION = 7.0
"""Log odds. Even odds are enough to leave answers out, but not to get anyone banned."""

_LEAST_HEARD = 0.2
"""The share of tasks that the remaining workers must have answered, to be called a crowd."""

_STANDOFFS = 12
"""How many of the firmest standoffs are audited."""


class _Verdict(NamedTuple):
    probabilities: Floats
    innocence: Floats
    """For each worker, the probability of belonging to no bloc that was convicted."""
    standoff: Floats
    """For each task, how firmly two camps oppose each other on it, from 0 to 1."""


class _Removal(NamedTuple):
    fit: Fit
    trust: Floats
    """The weight of each worker's answers in that fit."""
    log_odds: float
    """That the workers who were left out are hostile."""


class Anchored(TruthMethod, kind="anchored"):
    """Finds colluding blocs, and uses gold and audits to tell them from the honest crowd."""

    changeable = (*TruthMethod.changeable, "blocs")

    blocs: int = Field(3, ge=0, le=100)
    """The most blocs that it sets aside. With 0 it takes all workers to be independent."""

    def infer(self, votes: Votes) -> Inferred:
        probabilities, innocence, _ = self._judge(votes)
        accuracy = expected_accuracy(votes, votes.with_known(probabilities))
        # A ring is right on most tasks, so accuracy alone would let it pass any threshold.
        return Inferred(probabilities, accuracy * np.minimum(2 * innocence, 1))

    def choose_audits(self, votes: Votes, budget: int) -> Ints:
        """First the firmest standoffs, which show who lies; then the least certain tasks."""
        verdict = self._judge(replace(votes, stream=votes.stream.child(self.seed)))
        lots = votes.stream.at(votes.task_ids, "audit")
        unknown = votes.known < 0
        standoff = verdict.standoff * (unknown | is_audited(votes))
        firmest = np.lexsort((lots, -standoff))[: min(_STANDOFFS, np.count_nonzero(standoff))]
        # Each round costs a fit, so a few newcomers among the firmest do not call for another.
        if unknown[firmest].sum() > len(firmest) / 2:
            return firmest[unknown[firmest]][:budget]
        doubtful = np.lexsort((lots, verdict.probabilities.max(axis=1)))
        return doubtful[unknown[doubtful]][:budget]

    def _judge(self, votes: Votes) -> _Verdict:
        trust, standoff = np.ones(votes.n_workers), np.zeros(votes.n_tasks)
        innocence = trust
        if votes.n_classes == 1:
            return _Verdict(votes.shares(), innocence, standoff)
        fit = fit_confusions(votes, votes.shares() if votes.warm is None else votes.warm, trust)
        for _ in range(self.blocs):
            found = None
            if division := divide(votes, trust > 0.5, fit.predicted):
                standoff = np.maximum(standoff, division.standoff)
                if division.collusion > 0 or votes.known.max() >= 0:
                    crowd = crowd_of(votes, division)
                    fit = _oriented(votes, fit, trust, division, crowd)
                    found = _without_camp(votes, fit, trust, division, 1 - crowd)
            if not (found := found or _without_conformists(votes, fit, trust)):
                break
            fit, trust = found.fit, found.trust
            if found.log_odds > _CONVICTION:
                innocence = trust
        return _Verdict(fit.probabilities, innocence, standoff)


def _oriented(votes: Votes, fit: Fit, trust: Floats, division: Division, crowd: int) -> Fit:
    """A fit that starts from the vote can take the bloc's side. If so, try the crowd's view."""
    view, rival = division.views[crowd], division.views[1 - crowd]
    if (fit.probabilities * (view - rival)).sum() >= 0:
        return fit
    again = fit_confusions(votes, view, trust)
    if is_recognised(votes, view, rival):
        return again  # A fit that reads the ring's lies backwards misreads its answers to gold.
    is_worse = log_odds(votes, again.probabilities, fit.probabilities) < _LEAST_SUSPICION
    return fit if is_worse else again


def _without_camp(
    votes: Votes, fit: Fit, trust: Floats, division: Division, bloc: int
) -> _Removal | None:
    suspicion = max(division.collusion + evidence_of_lying(votes, division, bloc), _LEAST_SUSPICION)
    kept = trust * (1 - division.membership[bloc])
    return _set_aside(votes, fit, kept, division.views[1 - bloc], suspicion)


def _without_conformists(votes: Votes, fit: Fit, trust: Floats) -> _Removal | None:
    labels = fit.probabilities.argmax(axis=1)
    if not ((votes.known >= 0) & (votes.known != labels)).any():
        return None
    kept = trust * (1 - conformists(votes, labels, trust))
    vote = normalised(votes.tally(kept[votes.worker]) + 0.01 * fit.probabilities)
    return _set_aside(votes, fit, kept, vote, _CONFORMIST_SUSPICION)


def _set_aside(
    votes: Votes, fit: Fit, kept: Floats, view: Floats, suspicion: float
) -> _Removal | None:
    """The fit to the workers `kept`, if suspicion and the known tasks call for it.

    `view` is its start, and stands for the tasks that none of those workers answered."""
    heard = np.minimum(np.bincount(votes.task, kept[votes.worker]), 1)[:, np.newaxis]
    if heard.mean() < _LEAST_HEARD:
        return None
    without = fit_confusions(votes, view, kept)
    probabilities = heard * without.probabilities + (1 - heard) * view
    odds = suspicion + log_odds(votes, probabilities, fit.probabilities)
    return _Removal(Fit(probabilities, without.predicted), kept, odds) if odds > 0 else None
