"""Raters who rate with one voice against the rest."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy import special

from ...core.arrays import Bools, Floats
from ..aggregators.classes.anchored.sides import odds_before_looking
from .blocs import LEAST_MEMBERS, MEMBER, MOST_BLOCS, Part, described
from .detector import Bloc, Evidence
from .rating_camps import RatingCamps, starts
from .table import AnswerTable, places

_PRICE, _FLAT_PRICE = 0.6, 30.0
"""What camps must gain, in nats: for each disputed rating on their thinner side, and besides."""

_GOLD_ODDS, _MOST_GOLD_ODDS = 2.0, 8.0
"""Log odds against a camp, for each disputed gold task on which it is further from the truth."""


def find_rating_blocs(table: AnswerTable, included: Bools) -> Evidence:
    assert table.values is not None
    blocs: list[Bloc] = []
    while len(blocs) < MOST_BLOCS and (bloc := _one_bloc(table, Part.of(table, included))):
        blocs.append(bloc)
        included = included & (bloc.membership <= 0.5)
    by_task = pd.Series(table.values).groupby(table.votes.task)
    doubt = ((by_task.var(ddof=0) + table.values.var() / 10) / by_task.size()).to_numpy()
    disputed = [places(table.tasks, bloc.disputes["task"]) for bloc in blocs]
    # By turns, so that each bloc's clearest disputes come early.
    turns = np.argsort(
        np.concatenate([[], *(np.arange(len(one)) for one in disputed)]), kind="stable"
    )
    first = np.concatenate([np.empty(0, np.int64), *disputed])[turns]
    to_check = pd.unique(np.append(first, np.argsort(-doubt, kind="stable")))
    return Evidence(np.zeros(len(included)), blocs=blocs, to_check=to_check)


def _one_bloc(table: AnswerTable, part: Part) -> Bloc | None:
    assert table.values is not None
    votes, values = part.votes, table.values[part.rows]
    if votes.n_workers <= LEAST_MEMBERS or values.min() == values.max():
        return None
    tried = (RatingCamps(votes, values, start).run(6) for start in starts(votes, values))
    camps = max(tried, key=lambda camps: camps.score).run(12)
    gain, at_issue = camps.loyalty()
    share = camps.membership[votes.worker].mean()
    if gain < _PRICE * at_issue * share * (1 - share) + _FLAT_PRICE or _is_taste(camps):
        return None

    views = camps.views * values.std() + values.mean()
    # A rater with a few ratings could be in either camp, so it counts for less.
    size = (share + np.average(camps.membership, weights=np.minimum(votes.workload, 20))) / 2
    odds = odds_before_looking(np.array([1 - size, size]), camps.noise)
    off = np.abs(views - table.truth[part.tasks])
    on_gold = _GOLD_ODDS * np.nansum(np.sign(off[0] - off[1]) * camps.disputed**2)
    odds += float(np.clip(on_gold, -_MOST_GOLD_ODDS, _MOST_GOLD_ODDS))
    bloc = int(odds <= 0)
    inside = camps.membership if bloc else 1 - camps.membership
    if np.count_nonzero(inside > MEMBER) < LEAST_MEMBERS:
        return None

    is_member = inside[votes.worker] > 0.5
    given = pd.Series(table.given[part.rows])
    says = [
        given[side].groupby(votes.task[side]).quantile(0.5, interpolation="nearest")
        for side in (is_member, ~is_member)
    ]
    clarity = np.abs(views[0] - views[1]) / np.sqrt(camps.uncertainty) * (camps.disputed > 0.5)
    distance = np.abs(values - views[:, votes.task])
    sided = distance[bloc] < distance[1 - bloc]
    return described(table, part, inside, float(special.expit(abs(odds))), clarity, says, sided)


def _is_taste(camps: RatingCamps) -> bool:
    """Tastes differ a little on every task. A ring differs widely on some tasks and not at all on
    the rest, or else its ratings have little to do with the others'."""
    both = camps.is_heard
    if np.asarray(np.corrcoef(camps.views[:, both]))[0, 1] < 0.3:
        return False
    gap, variance = np.diff(camps.views[:, both], axis=0)[0], camps.uncertainty[both]

    def density(spread: float) -> Floats:
        return np.asarray(
            np.exp(-(gap**2) / (2 * (variance + spread))) / np.sqrt(variance + spread)
        )

    densities = [density(spread) + 1e-9 for spread in np.geomspace(0.005, 20, 25)]
    graded = max(np.log(one).sum() for one in densities)
    in_two_kinds = max(
        np.log((1 - share) * narrow + share * wide).sum()
        for narrow in densities[:13:2]
        for wide in densities[13::2]
        for share in (0.03, 0.1, 0.2, 0.35, 0.6)
    )
    return bool(in_two_kinds < graded + 3)
