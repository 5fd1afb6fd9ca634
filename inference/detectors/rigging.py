"""Voters who favour or oppose one contestant, or vote against the leaderboard."""

from __future__ import annotations

import numpy as np
from scipy import special

from ...core.arrays import Bools, Floats, Ints, sums
from ...core.job import Job
from ...core.pair import LEFT, PAIRS, RIGHT
from ..aggregators.pairs.battles import Battles
from ..aggregators.pairs.screened import fit_rules
from .crowd import LatestAnswers
from .detector import Detector, Evidence, Group
from .disputes import group_of
from .sides import MEMBER
from .surprise import of_ratio

_LEAST_FOLLOWERS = 5
"""Fewer voters than this can share a favourite by taste."""

_POPULAR = 0.65
"""To favour a contestant that gets this share of the others' points is no offence."""


class Rigging(Detector, kind="rigging"):
    """Finds voters who favour or oppose one contestant, or vote against the leaderboard.

    An honest voter follows the Bradley-Terry model, and one who rigs follows a rule. This is the
    mixture by which `screened_bradley_terry` weighs votes.
    """

    types = ("pair",)
    requires = (PAIRS,)

    def evidence(self, job: Job) -> Evidence:
        assert job.sides is not None
        battles, names = Battles.from_job(job), job.sides.contestants
        mixture, _ = fit_rules(battles)
        order = np.lexsort((-mixture.odds, mixture.voter))
        best = order[np.unique(mixture.voter[order], return_index=True)[1]]
        rule, odds = mixture.rule[best], np.log(mixture.odds[best] + 1e-300)
        # One vote shows no habit, whatever others do.
        odds = np.where(mixture.votes[best] > 1, odds, np.minimum(odds, 0))
        odds[_usual_success(battles, odds < 0)[rule] > _POPULAR] = -np.inf
        habits = [
            *(f"{aim} {name}" for aim in ("for", "against") for name in names),
            "against the leaderboard",
        ]
        follows = odds > special.logit(MEMBER)
        shared = np.flatnonzero(np.bincount(rule[follows]) >= _LEAST_FOLLOWERS).tolist()
        usual_odds = special.logit((np.count_nonzero(follows) + 1) / (len(odds) + 2))
        return Evidence(
            of_ratio(odds - min(usual_odds, 0)),
            lambda voter: (
                f"votes {habits[rule[voter]]} far more often than the others do, in "
                f"{mixture.votes[best[voter]]:,.0f} battles"
            ),
            [
                _ring(job, np.flatnonzero(follows & (rule == one)), one, habits[one])
                for one in shared
            ],
        )


def _usual_success(battles: Battles, heard: Bools) -> Floats:
    """For each rule, the share of these voters' points that go its way."""
    side, weights = np.append(battles.left, battles.right), np.tile(heard[battles.voter], 2)
    won = sums(side, weights * np.append(battles.points, 1 - battles.points))
    share = (won + 1) / (sums(side, weights) + 2)
    return np.concatenate([share, 1 - share, [0]])


def _ring(job: Job, members: Ints, rule: int, habit: str) -> Group:
    assert job.sides is not None
    crowd, n = LatestAnswers.of(job), len(job.sides.contestants)
    left, right = job.sides.left[crowd.rows], job.sides.right[crowd.rows]
    is_member, is_open = np.isin(crowd.worker, members), np.ones(len(left), dtype=bool)
    if rule < 2 * n:
        first_wins = (np.minimum(left, right) == rule % n) == (rule < n)
        is_open = (left == rule % n) | (right == rule % n)
        is_open &= ~is_member | (crowd.answer == np.where(first_wins, LEFT, RIGHT))
    thinner_side = np.minimum(*(sums(crowd.task, is_open & one) for one in (is_member, ~is_member)))
    return group_of(job, members, f"all vote {habit}", thinner_side, is_open)
