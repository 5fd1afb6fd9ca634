"""Which of two camps is the honest crowd, and how sure that is.

Where the camps differ, either the crowd has erred or the ring has lied. A crowd errs about as often
as its members differ, and mostly where they do, while a ring lies where it likes. So each known
task on which the camps differ is weighed by how likely the losing camp was to err there. That is a
likelihood given the answers, so it holds however the audits were chosen from those answers.
"""

import numpy as np
from scipy import special

from .....core.arrays import Bools, Floats
from ..votes import Votes
from .anchors import (
    RECOGNITION_ODDS,
    by_class_shares,
    error_density,
    is_audited,
    is_gold,
    is_recognised,
)
from .division import Division

_HEAD_COUNT = 3.0
"""Log odds, before looking, that a camp of nearly everyone is the crowd."""

_ONE_VOICE = 1.0
"""Log odds, before looking, that a camp whose members never differ is the ring."""

_ERRORS_PER_DISCORD = np.geomspace(0.05, 0.8, 5)
"""A crowd's rate of error as a share of its discord. Each is as likely as the others."""

_LEAST_ERROR = 0.002
_FOOLED, _FOOLED_PRIOR = np.array([0.03, 0.2, 0.6]), np.array([0.4, 0.5, 0.1])
"""The share of a crowd's errors that it makes however united it is."""

_UNFORESEEN = 0.01
"""The probability that an honest crowd errs in some way that none of this describes."""


def odds_for_camp_1(votes: Votes, division: Division) -> float:
    """The log odds that camp 1 is the crowd."""
    odds = odds_before_looking(division.sizes, division.discord)
    gold = is_gold(votes)
    if is_recognised(votes, *division.views):
        odds += by_class_shares(votes, division.views[1], division.views[0])
        gold = np.zeros_like(gold)
    return float(odds + _if_honest(votes, division, 1, gold) - _if_honest(votes, division, 0, gold))


def odds_before_looking(sizes: Floats, discord: Floats) -> float:
    """The log odds that camp 1 is the crowd, from each camp's share and how much it differs."""
    # Cubed, so that a camp must be all but unanimous, and not merely the more careful one.
    one_voice = (np.diff(discord)[0] / discord.sum()) ** 3
    return float(_HEAD_COUNT * np.diff(sizes)[0] + _ONE_VOICE * one_voice)


def _if_honest(votes: Votes, division: Division, camp: int, gold: Bools) -> float:
    """The log probability of who won the known disputes, if this camp is the crowd."""
    heard = division.firmness.min(axis=0) > 0
    differ = heard & (division.is_right[0] != division.is_right[1])
    checked = differ & (gold | is_audited(votes))
    if not checked.any():
        return 0.0
    disputed = ((division.standoff > 0).sum() + 1) / (heard.sum() + 2)
    lost, on_gold = division.is_right[1 - camp][checked], gold[checked]

    # [rate of error, share fooled, task]
    rates = _ERRORS_PER_DISCORD * division.discord[camp] + _LEAST_ERROR
    rates = np.minimum(rates, 0.85 * disputed)[:, np.newaxis]
    errs = rates[..., np.newaxis] * error_density(division.firmness[camp][checked], _FOOLED)
    errs *= division.confusable[camp][checked]
    loses = errs / (errs + disputed - rates[..., np.newaxis])
    logs = np.log(np.where(lost, loses, 1 - loses))

    # A ring that recognises gold wins every dispute there, and only the crowd's errors cause any.
    hits, misses = on_gold.sum(), (gold & heard & ~differ).sum()
    as_seldom = hits * np.log(rates / disputed) + misses * np.log((1 - rates) / (1 - disputed))
    if_recognised = RECOGNITION_ODDS + np.minimum(as_seldom, 0)
    if_recognised += np.log(np.where(lost[on_gold], 0.95, 0.05)).sum()
    for_gold = np.logaddexp(logs[..., on_gold].sum(axis=2), if_recognised)

    prior: Floats = _FOOLED_PRIOR / len(rates)
    foreseen = np.logaddexp.reduce(
        for_gold + logs[..., ~on_gold].sum(axis=2) + np.log(prior), axis=None
    )
    unforeseen = np.log(_UNFORESEEN) + special.betaln(lost.sum() + 1, (~lost).sum() + 1)
    return float(np.logaddexp(foreseen, unforeseen))
