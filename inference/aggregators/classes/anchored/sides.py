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
from .anchors import by_class_shares, is_audited, is_recognised
from .division import Division

_HEAD_COUNT = 3.0
"""Log odds, before looking, that a camp of nearly everyone is the crowd."""

_ONE_VOICE = 1.0
"""Log odds, before looking, that a camp whose members never differ is the ring."""

_ERRORS_PER_DISCORD = np.geomspace(0.05, 0.8, 5)[:, np.newaxis]
"""A crowd's rate of error as a share of its discord. Each is as likely as the others."""

_FOOLED = 0.17
"""The share of a crowd's errors that it makes however united it is."""

_UNFORESEEN = 0.01
"""The probability that an honest crowd errs in some way that none of this describes."""


def odds_for_camp_1(votes: Votes, division: Division) -> float:
    """The log odds that camp 1 is the crowd."""
    odds = odds_before_looking(division.sizes, division.discord)
    fair = votes.known >= 0
    if is_recognised(votes, *division.views):
        odds += by_class_shares(votes, division.views[1], division.views[0])
        fair = is_audited(votes)
    is_right = division.labels == votes.known
    decisive = fair & division.heard & (is_right[0] != is_right[1])
    if_0, if_1 = (_if_honest(division, camp, decisive, ~is_right[camp]) for camp in (0, 1))
    return odds + if_1 - if_0


def odds_before_looking(sizes: Floats, discord: Floats) -> float:
    """The log odds that camp 1 is the crowd, from each camp's share and how much it differs."""
    # Cubed, so that a camp must be all but unanimous, and not merely the more careful one.
    one_voice = (np.diff(discord)[0] / discord.sum()) ** 3
    return float(_HEAD_COUNT * np.diff(sizes)[0] + _ONE_VOICE * one_voice)


def _if_honest(division: Division, camp: int, tasks: Bools, is_wrong: Bools) -> float:
    """The log probability of who won these disputes, if this camp is the crowd."""
    disputed = (np.count_nonzero(division.standoff) + 1) / (division.heard.sum() + 2)
    rate = np.minimum(_ERRORS_PER_DISCORD * division.discord[camp] + 0.002, 0.85 * disputed)
    # Firmness is a rank, so this density has a mean of 1.
    density = _FOOLED + (1 - _FOOLED) * 4 * (1 - division.firmness[camp][tasks]) ** 3
    errs, lost = rate * density * division.confusable[camp][tasks], is_wrong[tasks]
    chances = np.where(lost, errs, disputed - rate) / (errs + disputed - rate)
    foreseen = np.logaddexp.reduce(np.log(chances).sum(axis=1)) - np.log(len(rate))
    unforeseen = np.log(_UNFORESEEN) + special.betaln(lost.sum() + 1, (~lost).sum() + 1)
    return float(np.logaddexp(foreseen, unforeseen))
