"""What the tasks with known labels say about two fits."""

import numpy as np
from scipy import special

from .....core.arrays import Bools, Floats
from ..votes import Votes

_DOUBT = 0.05
"""The share of any prediction that is spread over all classes, so that no one task decides."""

_RECOGNITION_ODDS = -3.0
"""Log odds, before looking, that a ring recognises gold."""


def log_odds(votes: Votes, one: Floats, other: Floats) -> float:
    """How much better `one` predicts the known labels than `other`. Neither was told them."""
    if is_recognised(votes, one, other):
        return by_class_shares(votes, one, other) + _lead(votes, is_audited(votes), one, other)
    return _lead(votes, votes.known >= 0, one, other)


def errs_as_often(votes: Votes, one: Floats, other: Floats) -> bool:
    """Whether `one` gets known labels wrong, and no fewer than `other`."""
    # Recognised gold does not count.
    fair = is_audited(votes) if is_recognised(votes, one, other) else votes.known >= 0
    ones, others = (rows[fair].argmax(axis=1) != votes.known[fair] for rows in (one, other))
    return bool(ones.sum() >= max(others.sum(), 1))


def most_log_odds(votes: Votes, other: Floats) -> float:
    """A bound on `log_odds` against `other`, which not even the known labels themselves pass."""
    best, gold = votes.with_known(np.zeros_like(other)), is_gold(votes)
    on_gold = _lead(votes, gold, best, other)
    if gold.any():
        on_gold = max(on_gold, by_class_shares(votes, best[gold], other))
    return on_gold + _lead(votes, is_audited(votes), best, other)


def is_audited(votes: Votes) -> Bools:
    audited = np.zeros(votes.n_tasks, dtype=bool)
    if votes.audited is not None:
        audited[votes.audited] = True
    return audited


def is_gold(votes: Votes) -> Bools:
    return (votes.known >= 0) & ~is_audited(votes)


def is_recognised(votes: Votes, one: Floats, other: Floats) -> bool:
    """Whether the two differ too seldom on gold for chance. Gold then cannot judge between them."""
    differ, gold = one.argmax(axis=1) != other.argmax(axis=1), is_gold(votes)
    hits, misses = (differ & gold).sum(), (~differ & gold).sum()
    usual = (differ[~gold].sum() + 1) / ((~gold).sum() + 2)
    if hits >= usual * (hits + misses):
        return False
    by_chance = hits * np.log(usual) + misses * np.log1p(-usual)
    return bool(special.betaln(hits + 1, misses + 1) - by_chance + _RECOGNITION_ODDS > 0)


def by_class_shares(votes: Votes, one: Floats, other: Floats) -> float:
    """Recognised gold may still be a fair sample of the classes. That is given even odds."""
    counts = np.bincount(votes.known[is_gold(votes)], minlength=votes.n_classes)
    if_chosen = special.gammaln(counts + 1).sum() + special.gammaln(votes.n_classes)
    if_chosen -= special.gammaln(counts.sum() + votes.n_classes)
    for_one, for_other = (
        np.logaddexp(special.xlogy(counts, rows.mean(axis=0)).sum(), if_chosen)
        for rows in (one, other)
    )
    return float(for_one - for_other)


def _lead(votes: Votes, tasks: Bools, one: Floats, other: Floats) -> float:
    """The log ratio of the two probabilities of these tasks' known labels."""
    places = np.flatnonzero(tasks)
    ones, others = (
        (1 - _DOUBT) * rows[places, votes.known[places]] + _DOUBT / votes.n_classes
        for rows in (one, other)
    )
    return float(np.log(ones / others).sum())
