"""Votes between pairs: each battle as a task, and accounts that rig the leaderboard."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from ...core.arrays import Bools
from ...core.errors import InputError
from ...core.pair import LEFT, OUTCOMES, RIGHT, TIE
from ...formats.votes import CodedVotes, code_votes
from ..ranking.battles import Battles
from ..ranking.method import Ranking
from ..ranking.screened import ScreenedBradleyTerry
from .aims import LEAST_FOLLOWERS, LEAST_UPSET, shared_aim
from .blocs import MEMBER, MOST_BLOCS, Bloc
from .job import Gold, Job, places
from .signs import Sign

FIRST, SECOND = "first", "second"
"""A battle's contestants in order of name, so that it is one task whichever was on the left."""

_LEAST_CONTRARY = 0.1
"""The share of voters who must vote against the leaderboard, to be more than a few eccentrics."""

_AGAINST_THE_BOARD = "votes for the lower-ranked side more often than a guess would"


def coded(votes: pd.DataFrame) -> CodedVotes:
    if missing := [name for name in ("left", "right", "winner", "worker") if name not in votes]:
        raise InputError(
            f"the votes have no column '{missing[0]}'. They need left, right, winner and worker."
        )
    if votes.empty:
        raise InputError("there are no votes to inspect")
    return code_votes(votes, lambda row: f"row {votes.index[row]}")


def battles_of(votes: pd.DataFrame) -> pd.DataFrame:
    """The votes with `first`, `second`, a `label` that is one of those two words or `tie`, and a
    `task`. That is the file's own, if each of those is one pair."""
    codes = coded(votes)
    names = np.array([str(name) for name in codes.contestants], dtype=object)
    first, second = np.minimum(codes.left, codes.right), np.maximum(codes.left, codes.right)
    first_won = (codes.outcome == LEFT) == (codes.left == first)
    frame = votes.reset_index(drop=True).assign(
        first=names[first],
        second=names[second],
        label=np.where(codes.outcome == TIE, "tie", np.where(first_won, FIRST, SECOND)),
        pair=names[first] + " vs " + names[second],
    )
    if "task" not in frame:
        return frame.assign(task=frame["pair"])
    frame["prompt"] = frame["task"].astype(str)
    if frame.groupby("task")["pair"].nunique().max() > 1:
        frame["task"] = frame["prompt"] + ": " + frame["pair"]
    return frame


def as_models(models: pd.DataFrame, battles: pd.DataFrame) -> pd.DataFrame:
    """The models' votes, under the job's names for its tasks."""
    if "worker" not in models or models["worker"].is_unique:
        models = models.assign(worker="the model")
    theirs = battles_of(models)
    keys = ["pair", "prompt"] if "prompt" in theirs and "prompt" in battles else ["pair"]
    counts = theirs.groupby([*keys, "worker", "label"]).size().sort_values(kind="stable")
    usual = counts.reset_index().drop_duplicates([*keys, "worker"], keep="last")
    return usual.merge(battles[[*keys, "task"]].drop_duplicates(), on=keys)


def as_gold(gold: pd.Series[Any] | Gold, battles: pd.DataFrame) -> pd.Series[str]:
    """From a contestant's name, `tie`, or the side that it had in the task's first row."""
    known = pd.Series(gold).dropna().astype(str)
    rows = battles.drop_duplicates("task").set_index("task")
    if len(known) and not known.index.isin(rows.index).any():
        raise InputError(
            f"no gold task was answered: {known.index[0]!r} is not like {rows.index[0]!r}"
        )
    known, labels = known[known.index.isin(rows.index)], {}
    for (task, row), winner in zip(rows.loc[known.index].iterrows(), known, strict=True):
        sides = {side: str(row[side]) for side in (OUTCOMES[LEFT], OUTCOMES[RIGHT])}
        meanings = {"tie": "tie", row[FIRST]: FIRST, row[SECOND]: SECOND}
        if (name := winner if winner in meanings else sides.get(winner)) is None:
            raise InputError(
                f"the gold winner of {task!r} is {winner!r}. Write left, right, tie, "
                f"{row[FIRST]!r} or {row[SECOND]!r}."
            )
        labels[task] = meanings[name]
    return pd.Series(labels, dtype=str)


def with_names(disputes: pd.DataFrame, battles: pd.DataFrame) -> pd.DataFrame:
    """Winners by name, in place of `first` and `second`."""
    rows = battles.drop_duplicates("task").set_index("task").loc[disputes["task"]]
    named = disputes.copy()
    for side in ("bloc_says", "others_say"):
        for place in (FIRST, SECOND):
            named[side] = np.where(disputes[side] == place, rows[place], named[side])
    return named


def riggers(job: Job, votes: pd.DataFrame, included: Bools) -> tuple[list[Bloc], Sign]:
    """Blocs of voters with one aim, and the other voters whom `screened_bradley_terry` distrusts.
    `votes` comes from `battles_of`. Only the workers `included` are suspected."""
    codes = coded(votes)
    battles = Battles.coded(codes)
    found = ScreenedBradleyTerry().rank(battles)
    assert found.reliability is not None
    worker, voter = job.workers.get_indexer(codes.voters), codes.voters.get_indexer(job.workers)
    suspicion = (1 - found.reliability) * included[worker]
    is_contrary, reasons = suspicion > 0.5, {}
    for one, contestant, met, points, upset in _own_aims(battles, found).itertuples(index=False):
        is_contrary[one] = False
        if upset < LEAST_UPSET or met < 2:
            suspicion[one] /= 2
        elif included[worker[one]]:
            habit = _habit(codes.contestants[contestant], is_for=points > 0.5)
            reasons[int(worker[one])] = _reason(habit, met)

    blocs = []
    contrary = dict.fromkeys(worker[is_contrary].tolist(), _AGAINST_THE_BOARD)
    if len(contrary) >= max(LEAST_FOLLOWERS, _LEAST_CONTRARY * len(suspicion)):
        membership, habit = (suspicion * is_contrary)[voter], "all vote against the leaderboard"
        disputes = _disputes(votes, codes.voters[is_contrary], None)
        blocs.append(Bloc(membership, _confidence(job, disputes), habit, contrary, disputes))
    else:
        reasons |= contrary
    heard = ~is_contrary & included[worker]
    while len(blocs) < MOST_BLOCS and (aim := shared_aim(battles, heard, found.weights)):
        name, members = codes.contestants[aim.contestant], np.flatnonzero(aim.membership > MEMBER)
        habit = _habit(name, is_for=aim.is_for)
        why = {int(worker[one]): _reason(habit, aim.met[one]) for one in members}
        disputes = _disputes(votes, codes.voters[members], str(name))
        confidence = _confidence(job, disputes)
        blocs.append(Bloc(aim.membership[voter], confidence, f"all vote {habit}", why, disputes))
        reasons = {one: reason for one, reason in reasons.items() if one not in why}
        heard &= aim.membership < 0.5
    return blocs, Sign(suspicion[voter], reasons)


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


def _confidence(job: Job, disputes: pd.DataFrame) -> float | None:
    """From the known winners, the probability that the others are right more often."""
    truth = job.truth[places(job.tasks, disputes["task"])]
    ours, theirs = (
        np.count_nonzero(places(job.labels, disputes[side]) == truth)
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
