"""What the tasks with known labels say about two rival accounts of the answers."""

import numpy as np
from scipy import special

from ....core.arrays import Bools, Floats
from ..votes import Votes
from .division import Division

_DOUBT = 0.05
"""The share of any prediction that is spread over all classes, so that no one task decides."""

_GOLD_KNEE = 3.0
_AUDIT_KNEE = 6.0
"""Past these log odds, being right earns ever less, since a ring is right whenever it chooses.
Gold can be recognised and an audit cannot, so audits count for more."""

_RECOGNITION_ODDS = -3.0
"""Log odds, before looking, that a ring recognises gold."""

_HEAD_COUNT = 3.0
"""Log odds, before looking, that a camp of nearly everyone is the crowd."""


def log_odds(
    votes: Votes, one: Floats, other: Floats, audit_weights: Floats | float = 1.0
) -> float:
    """How much better `one` predicts the known labels than `other`. Neither was told them."""
    audited = is_audited(votes)
    gold = (votes.known >= 0) & ~audited

    def leads(tasks: Bools, first: Floats, second: Floats) -> Floats:
        ones, others = (
            (1 - _DOUBT) * np.broadcast_to(rows, one.shape)[tasks, votes.known[tasks]]
            + _DOUBT / votes.n_classes
            for rows in (first, second)
        )
        return np.log(ones / others)

    on_audits = leads(audited, one, other) @ np.broadcast_to(audit_weights, len(one))[audited]
    if _is_recognised(one.argmax(axis=1) != other.argmax(axis=1), gold):
        # Being right on gold then proves nothing. What is left is that gold is a sample of the
        # tasks, so each class should be about as common there as elsewhere.
        on_gold = leads(gold, one.mean(axis=0), other.mean(axis=0)).sum()
    else:
        on_gold = leads(gold, one, other).sum()
    return float(
        _AUDIT_KNEE * np.arcsinh(on_audits / _AUDIT_KNEE)
        + _GOLD_KNEE * np.arcsinh(on_gold / _GOLD_KNEE)
    )


def crowd_of(votes: Votes, division: Division) -> int:
    """Which camp is the honest crowd."""
    view_0, view_1 = division.views
    # Audits go to the tasks on which the crowd is divided, where any ring can shine.
    accuracy = log_odds(votes, view_1, view_0, audit_weights=division.firmness.min(axis=0))
    lies = guilt(votes, division, 0) - guilt(votes, division, 1)
    head_count = _HEAD_COUNT * (division.sizes[1] - division.sizes[0])
    return int(accuracy + lies + head_count > 0)


def guilt(votes: Votes, division: Division, camp: int) -> float:
    """The evidence, in log odds, that a camp's mistakes on known tasks are lies.

    An honest crowd is wrong mostly where it is divided. A ring is as united in a lie as it is
    anywhere, unless it takes care not to be, which is given even odds.
    """
    labels, others = (division.views[side].argmax(axis=1) for side in (camp, 1 - camp))
    firmness = division.firmness[camp][(others == votes.known) & (labels != votes.known)]
    # Firmness is a rank, so its density is 1 over a ring's lies. This is its density over mistakes.
    if_honest = 0.1 + 0.9 * 4 * (1 - firmness[firmness > 0]) ** 3
    return float(np.logaddexp(0, -np.log(if_honest).sum()) - np.log(2))


def is_audited(votes: Votes) -> Bools:
    audited = np.zeros(votes.n_tasks, dtype=bool)
    if votes.audited is not None:
        audited[votes.audited] = True
    return audited


def _is_recognised(disputed: Bools, gold: Bools) -> bool:
    """Whether disputes are too rare on gold for chance."""
    count, hits = gold.sum(), disputed[gold].sum()
    usual = (disputed[~gold].sum() + 1) / ((~gold).sum() + 2)
    if hits >= usual * count:
        return False
    own_rate = special.betaln(hits + 1, count - hits + 1)
    usual_rate = hits * np.log(usual) + (count - hits) * np.log1p(-usual)
    return bool(own_rate - usual_rate + _RECOGNITION_ODDS > 0)
