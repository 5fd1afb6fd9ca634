"""Votes between pairs: each battle as a task, and accounts that rig the leaderboard."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from ...core.arrays import Bools, Floats
from ...core.job import Job
from ..aggregators.pairs.battles import Battles
from ..aggregators.pairs.method import Ranking
from ..aggregators.pairs.screened import ScreenedBradleyTerry
from .aims import LEAST_FOLLOWERS, LEAST_UPSET, shared_aim
from .blocs import MEMBER, MOST_BLOCS
from .detector import Bloc, Detector, Evidence
from .table import FIRST, SECOND, AnswerTable, in_name_order, places, table_of

_LEAST_CONTRARY = 0.1
"""The share of voters who must vote against the leaderboard, to be more than a few eccentrics."""

_AGAINST_THE_BOARD = "votes for the lower-ranked side more often than a guess would"


def battles_of(job: Job) -> pd.DataFrame:
    """Each vote's `task`, `worker`, `first` and `second` contestant by name, and `label`, which is
    one of those two words or `tie`."""
    assert job.sides is not None
    left, right, contestants, prompts = job.sides
    names = contestants.astype(str)
    columns = {
        "task": job.tasks.take(job.task),
        "worker": job.workers.take(job.worker),
        FIRST: names.take(np.minimum(left, right)),
        SECOND: names.take(np.maximum(left, right)),
        "label": pd.Index([FIRST, SECOND, "tie"]).take(in_name_order(job)),
    }
    return pd.DataFrame(columns | ({} if prompts is None else {"prompt": prompts.astype(str)}))


def as_models(models: Job, job: Job) -> pd.DataFrame:
    """The models' votes, under the job's names for its tasks."""
    theirs, battles = battles_of(models), battles_of(job)
    if theirs["worker"].is_unique:
        theirs = theirs.assign(worker="the model")
    keys = [FIRST, SECOND, *["prompt"] * ("prompt" in theirs and "prompt" in battles)]
    counts = theirs.groupby([*keys, "worker", "label"]).size().sort_values(kind="stable")
    usual = counts.reset_index().drop_duplicates([*keys, "worker"], keep="last")
    return usual.merge(battles[[*keys, "task"]].drop_duplicates(), on=keys)


def with_names(disputes: pd.DataFrame, battles: pd.DataFrame) -> pd.DataFrame:
    """Winners by name, in place of `first` and `second`."""
    rows = battles.drop_duplicates("task").set_index("task").loc[disputes["task"]]
    named = disputes.copy()
    for side in ("bloc_says", "others_say"):
        for place in (FIRST, SECOND):
            named[side] = np.where(disputes[side] == place, rows[place], named[side])
    return named


class Rigging(Detector, kind="rigging"):
    """Finds voters who share one aim, and others whom `screened_bradley_terry` distrusts."""

    types = ("pair",)

    def evidence(self, job: Job, aside: Bools) -> Evidence:
        assert job.sides is not None
        table, votes, names = table_of(job), battles_of(job), job.sides.contestants
        battles = Battles.from_job(job)
        found = ScreenedBradleyTerry().rank(battles)
        assert found.reliability is not None
        suspicion = (1 - found.reliability) * ~aside
        is_contrary, reasons = suspicion > 0.5, {}
        for one, aim, met, points, upset in _own_aims(battles, found).itertuples(index=False):
            is_contrary[one] = False
            if upset < LEAST_UPSET or met < 2:
                suspicion[one] /= 2
            elif not aside[one]:
                reasons[int(one)] = _reason(_habit(names[aim], is_for=points > 0.5), met)

        def bloc(membership: Floats, habit: str, why: dict[int, str], name: str | None) -> Bloc:
            disputes = _disputes(votes, job.workers[list(why)], name)
            return Bloc(membership, _confidence(table, disputes), habit, why, disputes)

        blocs = []
        contrary = dict.fromkeys(np.flatnonzero(is_contrary).tolist(), _AGAINST_THE_BOARD)
        if len(contrary) >= max(LEAST_FOLLOWERS, _LEAST_CONTRARY * len(suspicion)):
            habit = "all vote against the leaderboard"
            blocs.append(bloc(suspicion * is_contrary, habit, contrary, None))
        else:
            reasons |= contrary
        heard = ~is_contrary & ~aside
        while len(blocs) < MOST_BLOCS and (shared := shared_aim(battles, heard, found.weights)):
            name, members = names[shared.contestant], np.flatnonzero(shared.membership > MEMBER)
            habit = _habit(name, is_for=shared.is_for)
            why = {int(one): _reason(habit, shared.met[one]) for one in members}
            blocs.append(bloc(shared.membership, f"all vote {habit}", why, str(name)))
            reasons = {one: reason for one, reason in reasons.items() if one not in why}
            heard &= shared.membership < 0.5
        disputed = [places(job.tasks, one.disputes["task"]) for one in blocs]
        to_check = np.concatenate([np.empty(0, np.int64), *disputed])
        return Evidence(suspicion, reasons, blocs=blocs, to_check=to_check)


def _own_aims(battles: Battles, found: Ranking) -> pd.DataFrame:
    """By voter: the contestant in all of its distrusted votes, if there is one. The method
    distrusts only the votes that a rule decided, so those show what the rule is."""
    assert found.reliability is not None
    distrusted = (found.weights < 0.5) & (found.reliability < 0.5)[battles.voter]
    expected = special.expit(found.scores[battles.left] - found.scores[battles.right])
    sides = pd.DataFrame(
        {
            "voter": np.tile(battles.voter, 2),
            "contestant": np.append(battles.left, battles.right),
            "points": np.append(battles.points, 1 - battles.points),
            "upset": np.tile(np.abs(battles.points - expected), 2),
        }
    )[np.tile(distrusted, 2)]
    aims = sides.groupby(["voter", "contestant"]).agg(
        met=("points", "size"), points=("points", "mean"), upset=("upset", "mean")
    )
    aims = aims[aims["met"] == aims.groupby("voter")["met"].transform("sum") / 2]
    return aims.reset_index().drop_duplicates("voter")


def _confidence(table: AnswerTable, disputes: pd.DataFrame) -> float | None:
    """From the known winners, the probability that the others are right more often."""
    truth = table.truth[places(table.tasks, disputes["task"])]
    ours, theirs = (
        np.count_nonzero(places(table.labels, disputes[side]) == truth)
        for side in ("bloc_says", "others_say")
    )
    return float(special.betainc(ours + 1, theirs + 1, 0.5)) if ours + theirs else None


def _habit(contestant: object, *, is_for: bool) -> str:
    return f"{'for' if is_for else 'against'} {contestant}"


def _reason(habit: str, met: int) -> str:
    return f"votes {habit} far more often than the others do, in {met:,} battles"


def _disputes(votes: pd.DataFrame, members: pd.Index[Any], contestant: str | None) -> pd.DataFrame:
    """The battles, of this contestant or of any, in which the members vote unlike the others."""
    own = votes[(votes[FIRST] == contestant) | (votes[SECOND] == contestant) | (not contestant)]
    inside = own["worker"].isin(members)
    bloc, others = (
        side.groupby(["task", "label"]).size().sort_values(ascending=False, kind="stable")
        .reset_index().drop_duplicates("task").set_index("task")["label"]
        for side in (own[inside], own[~inside])
    )  # fmt: skip
    table = pd.DataFrame({"bloc_says": bloc, "others_say": others.reindex(bloc.index)})
    table = table.sort_values("others_say", key=pd.Series.isna, kind="stable")
    return table[table["bloc_says"] != table["others_say"]].fillna("").reset_index()
