"""Sets blocs aside one at a time, for as long as the answers and the known tasks call for it."""

from typing import NamedTuple

import numpy as np
from scipy import special

from .....core.arrays import Floats, Ints
from ..pooled import PooledDawidSkene
from ..votes import Votes, normalised
from .anchors import evidence_of_lying, is_recognised, log_odds, most_log_odds
from .conformists import conformists
from .confusions import Confusions, Fit, fit_confusions
from .division import Division, divide
from .sides import odds_for_camp_1

SURE = 0.95
"""The least probability of having picked the honest camp that counts as being sure."""

_LEAST_SUSPICION = -3.0
"""Log odds. However innocent a camp looks, it goes if the known tasks are better off without it."""

_CONFORMIST_SUSPICION = -5.0
"""Log odds. It is lower, because conformists are usually the best workers."""

CONVICTION = 7.0
"""Log odds. Even odds are enough to leave answers out, but not to accuse anyone."""

_OVERWHELMING = 100.0
"""Log odds of collusion that no known tasks could outweigh."""

_TRIAL_STEPS, _HOPELESS = 3, -6.0
"""A fit without some workers is given up if it has such log odds this early."""

_LEAST_HEARD = 0.2
"""The share of tasks that the remaining workers must have answered, to be called a crowd."""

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
    """For each worker, the probability of belonging to no bloc that was convicted."""
    splits: list[Split]
    standoff: Floats
    """For each task, how firmly two camps oppose each other on it, from 0 to 1."""

    @property
    def camp_confidence(self) -> float:
        return float(np.prod([split.confidence for split in self.splits]))

    def standoffs(self, lots: Floats) -> Ints:
        """The disputed tasks, those first whose true labels would best show who lies."""
        return np.lexsort((lots, -self.standoff))[: np.count_nonzero(self.standoff)]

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
    trust = innocence = np.ones(votes.n_workers)
    standoff = faint_standoff = np.zeros(votes.n_tasks)
    splits: list[Split] = []
    if votes.n_classes == 1:
        return Verdict(votes.shares(), innocence, splits, standoff)
    fit = first = fit_confusions(votes, votes.shares() if votes.warm is None else votes.warm, trust)
    for _ in range(most_blocs):
        found = None
        if division := divide(votes, trust > 0.5, fit.predicted):
            odds = odds_for_camp_1(votes, division)
            split = Split(division, int(odds > 0), float(special.expit(abs(odds))))
            if division.opposition > 0:
                splits.append(split)
                standoff = np.maximum(standoff, division.standoff)
            faint_standoff = np.maximum(faint_standoff, division.standoff)
            if division.collusion > _OVERWHELMING:
                found = _without_camp(votes, fit, trust, split)
            if not found and (division.collusion > 0 or votes.known.max() >= 0):
                fit = _oriented(votes, fit, trust, split)
                found = _without_camp(votes, fit, trust, split)
        if not (found := found or _without_conformists(votes, fit, trust)):
            break
        fit, trust = found.fit, found.trust
        if found.log_odds > CONVICTION and all(split.confidence >= SURE for split in splits):
            innocence = trust
    probabilities = _hedged(fit.probabilities, splits)
    if fit is first and not splits and _is_thin(votes):
        probabilities = (probabilities + PooledDawidSkene().infer(votes).probabilities) / 2
    standoff = standoff if splits else faint_standoff
    return Verdict(probabilities, innocence, splits, standoff)


def _is_thin(votes: Votes) -> bool:
    """Whether there is too little to learn priors from. They then drift, and a fit with fixed
    priors steadies them."""
    cells = votes.n_workers * votes.n_classes**2
    compared = int(votes.comparable[votes.task].sum())
    return len(votes.task) < 3.5 * votes.n_tasks and compared / 10 < cells < _MOST_CELLS


def _hedged(probabilities: Floats, splits: list[Split]) -> Floats:
    """The same labels, held no more firmly than the camp that they come from."""
    for division, crowd, confidence in splits:
        if confidence < SURE:
            mixed = confidence * probabilities + (1 - confidence) * division.views[1 - crowd]
            is_same = mixed.argmax(axis=1) == probabilities.argmax(axis=1)
            flat = 0.9 / probabilities.shape[1] + 0.1 * probabilities
            probabilities = np.where(is_same[:, np.newaxis], mixed, flat)
    return probabilities


def _oriented(votes: Votes, fit: Fit, trust: Floats, split: Split) -> Fit:
    """A fit that starts from the vote can take the bloc's side. If so, try the crowd's view."""
    view, rival = split.division.views[split.crowd], split.division.views[1 - split.crowd]
    if (fit.probabilities * (view - rival)).sum() >= 0:
        return fit
    again = fit_confusions(votes, view, trust)
    if is_recognised(votes, view, rival):
        return again  # A fit that reads the ring's lies backwards misreads its answers to gold.
    is_worse = log_odds(votes, again.probabilities, fit.probabilities) < _LEAST_SUSPICION
    return fit if is_worse else again


def _without_camp(votes: Votes, fit: Fit, trust: Floats, split: Split) -> _Removal | None:
    division, bloc = split.division, 1 - split.crowd
    suspicion = division.collusion + evidence_of_lying(votes, division, bloc)
    suspicion = max(suspicion, _LEAST_SUSPICION)
    if not _could_call_for(votes, fit, suspicion):
        return None
    kept = trust * (1 - division.membership[bloc])
    return _set_aside(votes, fit, kept, division.views[split.crowd], suspicion)


def _without_conformists(votes: Votes, fit: Fit, trust: Floats) -> _Removal | None:
    labels = fit.probabilities.argmax(axis=1)
    is_wrong = (votes.known >= 0) & (votes.known != labels)
    if not (is_wrong.any() and _could_call_for(votes, fit, _CONFORMIST_SUSPICION)):
        return None
    kept = trust * (1 - conformists(votes, labels, trust))
    vote = normalised(votes.tally(kept[votes.worker]) + 0.01 * fit.probabilities)
    return _set_aside(votes, fit, kept, vote, _CONFORMIST_SUSPICION)


def _could_call_for(votes: Votes, fit: Fit, suspicion: float) -> bool:
    """Whether the known tasks leave room for any other fit to be preferred."""
    return suspicion > 0 or suspicion + most_log_odds(votes, fit.probabilities) > 0


def _set_aside(
    votes: Votes, fit: Fit, kept: Floats, view: Floats, suspicion: float
) -> _Removal | None:
    """The fit to the workers `kept`, if suspicion and the known tasks call for it.

    `view` is its start, and stands for the tasks that none of those workers answered."""
    heard = np.minimum(np.bincount(votes.task, kept[votes.worker]), 1)[:, np.newaxis]
    if heard.mean() < _LEAST_HEARD:
        return None

    def judged(probabilities: Floats) -> tuple[Floats, float]:
        filled = heard * probabilities + (1 - heard) * view
        return filled, suspicion + log_odds(votes, filled, fit.probabilities)

    model = Confusions(votes, view, kept)
    if suspicion < 0 and judged(model.after(_TRIAL_STEPS))[1] < _HOPELESS:
        return None
    without = model.finished()
    probabilities, odds = judged(without.probabilities)
    return _Removal(Fit(probabilities, without.predicted), kept, odds) if odds > 0 else None
