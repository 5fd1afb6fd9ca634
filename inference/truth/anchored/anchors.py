"""What the tasks with known labels say about two rival sets of labels."""

import numpy as np
from scipy import special

from ....core.arrays import Bools, Floats
from ..votes import Votes

_DOUBT = 0.05
"""The share of any prediction that is spread over all classes, so that no one task decides."""

_GOLD_AT_MOST = 5.0
"""Gold can be recognised and an audit cannot, so a few audits must be able to overrule all gold."""

_RECOGNITION_ODDS = -3.0


def log_odds(votes: Votes, one: Floats, other: Floats) -> float:
    """How much the known labels favour `one` over `other`. Neither may have been told them."""
    audited = is_audited(votes)
    gold = (votes.known >= 0) & ~audited

    def on(tasks: Bools, first: Floats, second: Floats) -> float:
        ones, others = (
            (1 - _DOUBT) * np.broadcast_to(rows, one.shape)[tasks, votes.known[tasks]]
            + _DOUBT / votes.n_classes
            for rows in (first, second)
        )
        return float(np.clip(np.log(ones / others), -np.inf, np.inf).sum())

    from_gold = on(gold, one, other)
    if _is_recognised(one.argmax(axis=1) != other.argmax(axis=1), gold):
        # Being right on gold then proves nothing. What is left is that gold is a sample of the
        # tasks, so the classes should be about as common there as elsewhere.
        from_gold = on(gold, one.mean(axis=0), other.mean(axis=0))
    return on(audited, one, other) + float(np.clip(from_gold, -_GOLD_AT_MOST, _GOLD_AT_MOST))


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
