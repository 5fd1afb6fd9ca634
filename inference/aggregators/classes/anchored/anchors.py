"""What the tasks with known labels say about two camps, or about two fits."""

import numpy as np
from scipy import special

from .....core.arrays import Bools, Floats
from ..votes import Votes
from .division import Division

_DOUBT = 0.05
"""The share of any prediction that is spread over all classes, so that no one task decides."""

_GOLD_KNEE = 3.0
_AUDIT_KNEE = 6.0
"""Past these log odds, being right earns ever less, since a ring is right whenever it chooses.
Gold can be recognised and an audit cannot, so audits count for more."""

RECOGNITION_ODDS = -3.0
"""Log odds, before looking, that a ring recognises gold."""


def log_odds(votes: Votes, one: Floats, other: Floats) -> float:
    """How much better `one` predicts the known labels than `other`. Neither was told them."""
    gold = is_gold(votes)
    if is_recognised(votes, one, other):
        on_gold = by_class_shares(votes, one, other)
    else:
        on_gold = _damped(_leads(votes, gold, one, other).sum(), _GOLD_KNEE)
    return on_gold + _damped(_leads(votes, is_audited(votes), one, other).sum(), _AUDIT_KNEE)


def most_log_odds(votes: Votes, other: Floats) -> float:
    """A bound on `log_odds` against `other`, which not even the known labels themselves pass."""
    best, gold = votes.with_known(np.zeros_like(other)), is_gold(votes)
    on_gold = _damped(_leads(votes, gold, best, other).sum(), _GOLD_KNEE)
    if gold.any():
        on_gold = max(on_gold, by_class_shares(votes, best[gold], other))
    return on_gold + _damped(_leads(votes, is_audited(votes), best, other).sum(), _AUDIT_KNEE)


def evidence_of_lying(votes: Votes, division: Division, camp: int) -> float:
    """The evidence, in log odds, that a camp's mistakes on known tasks are lies.

    Being right proves little, since a ring is right whenever it chooses. But an honest crowd is
    wrong only about as often as its members differ, and mostly where they do.
    """
    heard = division.firmness[camp] > 0
    mistaken = heard & division.is_right[1 - camp] & ~division.is_right[camp]
    gold = is_gold(votes) & heard & (not is_recognised(votes, *division.views))

    # How often: only gold is a fair sample. A crowd errs on a third of its discord, give or take.
    wrong, right = (gold & mistaken).sum(), (gold & ~mistaken).sum()
    usual = division.discord[camp] / 3 + 0.005
    how_often = _log_evidence(wrong, right, 1, 2) - _log_evidence(wrong, right, 2, 2 / usual - 2)

    # Where: firmness is a rank, so its density over lies is 1, unless the ring takes care to look
    # divided, which is given even odds. One job in ten has many tasks that fool the whole crowd.
    firmness = division.firmness[camp][mistaken & (gold | is_audited(votes))]
    density = error_density(firmness, np.array([0.1, 0.6]))
    if_honest = np.logaddexp.reduce(np.log(density).sum(axis=1) + np.log([0.9, 0.1]))
    return float(how_often + np.logaddexp(0, -if_honest) - np.log(2))


def error_density(firmness: Floats, fooled: Floats) -> Floats:
    """[share fooled, task]: how much likelier than usual a crowd this firm is to err."""
    return np.asarray(fooled[:, np.newaxis] + np.outer(1 - fooled, 4 * (1 - firmness) ** 3))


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
    return bool(_log_evidence(hits, misses, 1, 1) - by_chance + RECOGNITION_ODDS > 0)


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


def _leads(votes: Votes, tasks: Bools, one: Floats, other: Floats) -> Floats:
    """For each of these tasks, the log ratio of the two probabilities of its known label."""
    ones, others = (
        (1 - _DOUBT) * rows[tasks, votes.known[tasks]] + _DOUBT / votes.n_classes
        for rows in (one, other)
    )
    return np.log(ones / others)


def _damped(evidence: float, knee: float) -> float:
    return float(knee * np.arcsinh(evidence / knee))


def _log_evidence(hits: int, misses: int, a: float, b: float) -> float:
    """Of these outcomes, if their rate comes from Beta(a, b)."""
    return float(special.betaln(hits + a, misses + b) - special.betaln(a, b))
