"""Sets rings aside one at a time, for as long as the answers and the known tasks call for it."""

from typing import NamedTuple

import numpy as np
from scipy import special

from .....core.arrays import Floats, Ints
from ..pooled import PooledDawidSkene
from ..votes import Votes, normalised
from .anchors import errs_as_often, is_recognised, log_odds, most_log_odds
from .conformists import conformists
from .confusions import Fit, fit_confusions
from .division import Division, divide
from .memory import Memory, memory_of
from .sides import odds_for_camp_1

SURE = 0.95
"""The least probability of having picked the honest camp that counts as being sure."""

_LEAST_SUSPICION = -3.0
"""Log odds. However innocent workers look, they go if the known tasks are better without them."""

_IF_UNSURE = 1 / 30
"""Where camps are not opposed and either could be the crowd, so much of their innocence still
counts. Or else a few unlucky gold tasks would set most of an honest crowd aside."""

CONVICTION = 7.0
"""Log odds. Even odds are enough to leave answers out, but not to accuse anyone."""

_MOST_CELLS = 10_000_000


class Split(NamedTuple):
    """Two camps that oppose each other."""

    division: Division
    crowd: int
    """The camp that is more likely to be honest."""
    confidence: float
    """The probability that it is."""


class Verdict(NamedTuple):
    probabilities: Floats
    innocence: Floats
    """For each worker, the probability of belonging to no ring that was convicted."""
    splits: list[Split]
    faint: list[Split]
    """Those that are too slight to count. Audits go to their disputes if there are no others."""

    @property
    def standoff(self) -> Floats:
        """For each task, how firmly two camps oppose each other on it, from 0 to 1."""
        each = [split.division.standoff for split in self.splits or self.faint]
        return np.asarray(np.max([np.zeros(len(self.probabilities)), *each], axis=0))

    @property
    def camp_confidence(self) -> float:
        return float(np.prod([split.confidence for split in self.splits]))

    def standoffs(self, lots: Floats) -> Ints:
        """The disputed tasks, those first whose true labels would best show who lies."""
        standoff = self.standoff
        disputed = np.flatnonzero(standoff)
        return disputed[np.lexsort((lots[disputed], -standoff[disputed]))]

    def by_doubt(self, lots: Floats) -> Ints:
        """All tasks, the least certain first."""
        # Rounded, so that the lots break ties, and not the last bits of a sum.
        return np.lexsort((lots, self.probabilities.max(axis=1).round(9)))


class _Removal(NamedTuple):
    fit: Fit
    trust: Floats
    """The weight of each worker's answers in that fit."""
    log_odds: float
    """That the workers who were left out are hostile."""


def judge(votes: Votes, most_blocs: int) -> Verdict:
    """Gold teaches the fits, and audits only choose among them. Audited tasks are no fair sample
    of a worker's answers, and a ring can take care to be right on them."""
    trust = innocence = np.ones(votes.n_workers)
    splits: list[Split] = []
    faint: list[Split] = []
    if votes.n_classes == 1:
        return Verdict(votes.shares(), innocence, [], [])
    once = memory_of(votes)
    fit = first = once(fit_confusions, votes.shares() if votes.warm is None else votes.warm, trust)
    for _ in range(most_blocs):
        found = None
        if division := once(divide, trust > 0.5, fit.predicted):
            odds = odds_for_camp_1(votes, division)
            split = Split(division, int(odds > 0), float(special.expit(abs(odds))))
            (splits if division.opposition > 0 else faint).append(split)
            if division.collusion > 0 or votes.known.max() >= 0:
                fit = _oriented(votes, once, fit, trust, split)
            found = _without_camp(votes, once, fit, trust, split)
        if not (found := found or _without_conformists(votes, once, fit, trust)):
            break
        fit, trust = found.fit, found.trust
        if found.log_odds > CONVICTION and all(split.confidence >= SURE for split in splits):
            innocence = trust
    probabilities = _hedged(fit.probabilities, splits)
    if fit is first and not splits and _is_thin(votes):
        probabilities = (probabilities + PooledDawidSkene().infer(votes).probabilities) / 2
    return Verdict(probabilities, innocence, splits, faint)


def _is_thin(votes: Votes) -> bool:
    """Whether there is too little to learn priors from. They then drift, and a fit with fixed
    priors steadies them."""
    cells = votes.n_workers * votes.n_classes**2
    compared = int(votes.comparable[votes.task].sum())
    return len(votes.task) < 3.5 * votes.n_tasks and compared / 10 < cells < _MOST_CELLS


def _hedged(probabilities: Floats, splits: list[Split]) -> Floats:
    """Where it is unsure of a camp, the other one's view counts as far as that may be the crowd."""
    for division, crowd, confidence in splits:
        if confidence < SURE:
            rival = division.views[1 - crowd]
            probabilities = confidence * probabilities + (1 - confidence) * rival
    return probabilities


def _oriented(votes: Votes, once: Memory, fit: Fit, trust: Floats, split: Split) -> Fit:
    """A fit that starts from the vote can take the ring's side. If so, try the crowd's view."""
    view, rival = split.division.views[split.crowd], split.division.views[1 - split.crowd]
    if (fit.probabilities * (view - rival)).sum() >= 0:
        return fit
    again = once(fit_confusions, view, trust)
    if is_recognised(votes, view, rival):
        return again  # A fit that reads the ring's lies backwards misreads its answers to gold.
    is_worse = log_odds(votes, again.probabilities, fit.probabilities) < _LEAST_SUSPICION
    return fit if is_worse else again


def _without_camp(
    votes: Votes, once: Memory, fit: Fit, trust: Floats, split: Split
) -> _Removal | None:
    division = split.division
    weight = _IF_UNSURE * (split.confidence < SURE and division.opposition < 0)
    suspicion = max(division.collusion, _LEAST_SUSPICION + weight * division.collusion)
    if not _could_call_for(votes, fit, suspicion):
        return None
    kept = trust * (1 - division.membership[1 - split.crowd])
    return _set_aside(votes, once, fit, kept, division.views[split.crowd], suspicion)


def _without_conformists(votes: Votes, once: Memory, fit: Fit, trust: Floats) -> _Removal | None:
    labels = fit.probabilities.argmax(axis=1)
    is_wrong = (votes.known >= 0) & (votes.known != labels)
    if not (is_wrong.any() and _could_call_for(votes, fit, _LEAST_SUSPICION)):
        return None
    for group in once(conformists, labels, trust):
        kept = (trust * (1 - group)).round(1)
        vote = normalised(votes.tally(kept[votes.worker]) + 0.01 * fit.probabilities)
        if found := _set_aside(votes, once, fit, kept, vote, _LEAST_SUSPICION):
            return found
    return None


def _could_call_for(votes: Votes, fit: Fit, suspicion: float) -> bool:
    """Whether the known tasks leave room for any other fit to be preferred."""
    return suspicion > 0 or suspicion + most_log_odds(votes, fit.probabilities) > 0


def _set_aside(
    votes: Votes, once: Memory, fit: Fit, kept: Floats, view: Floats, suspicion: float
) -> _Removal | None:
    """The fit to the workers `kept`, if suspicion and the known tasks call for it.

    `view` is its start, and stands for the tasks that none of those workers answered."""
    kept = kept.round(1)  # Weights of 0 and 1 are much the quickest to fit.
    if not kept.any():
        return None
    heard = np.minimum(np.bincount(votes.task, kept[votes.worker]), 1)[:, np.newaxis]
    without = once(fit_confusions, view, kept)
    probabilities = heard * without.probabilities + (1 - heard) * view
    if suspicion < 0 and errs_as_often(votes, probabilities, fit.probabilities):
        return None  # It could still win, by being less sure of its mistakes.
    odds = suspicion + log_odds(votes, probabilities, fit.probabilities)
    return _Removal(Fit(probabilities, without.predicted), kept, odds) if odds > 0 else None
