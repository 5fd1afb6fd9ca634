"""Accounts that give the same answers where the rest give others."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import special

from ...core.arrays import Bools, Floats, sums
from ...core.job import Job
from .crowd import LatestAnswers
from .detector import Detector, Evidence, Group
from .disputes import group_of
from .sides import Side, fit_side, seeds
from .surprise import bar, of_ratio

LEAST_MEMBERS = 3
SURE = 0.95
"""The least probability of having picked the dishonest side that counts as being sure."""

MOST_RINGS = 10

_UNANIMOUS, _UNITED = 0.95, 0.7
"""Values of `Side.unanimity`."""

_UNEXPLAINED = 0.03
"""The least `Side.unexplained` of a ring that is not unanimous."""

_ECHO, _HALFWAY = 0.1, 0.2
"""The least `Side.echo` or `Side.halfway` that shows a difference of opinion."""

_HEAD_COUNT = 2.0
"""Log odds, before looking, that a side of nearly all the accounts is the honest one."""


class Rings(Detector, kind="rings"):
    """Finds groups of accounts that give the same answers where the rest give others.

    A group is a ring if the other accounts do not lean its way and it is unanimous. It is also a
    ring if it is fairly united on a line that neither opinion nor skill explains. Any other group
    that skill does not explain is a camp.
    """

    def evidence(self, job: Job) -> Evidence:
        n = len(job.workers)
        surprise, is_left = np.full(n, np.nan), np.ones(n, dtype=bool)
        sided, met, rings = np.zeros(n), np.zeros(n), list[Group]()
        while True:
            part, workers = job.only(is_left[job.worker]) if rings else job, np.flatnonzero(is_left)
            ring, camp = _search(part)
            if ring is None or len(rings) == MOST_RINGS:
                break
            group = _group(part, ring)
            rings.append(replace(group, members=workers[group.members]))
            found = of_ratio(ring.evidence)
            is_more = ~(found <= surprise[workers]) | np.isin(workers, rings[-1].members)
            for whole, own in zip((surprise, sided, met), (found, *ring.tally()), strict=True):
                whole[workers[is_more]] = own[is_more]
            is_left[rings[-1].members] = False
            del ring  # It is large, and the next search needs the room.

        def reason(worker: int) -> str:
            counts = f"{sided[worker]:,.0f} of {met[worker]:,.0f}"
            return f"gives the ring's answer on {counts} disputed tasks"

        camps = [] if camp is None else [_group(part, camp)]
        camps = [replace(one, members=workers[one.members]) for one in camps]
        notes = [f"The search stopped after {MOST_RINGS} rings."] * (ring is not None)
        return Evidence(surprise, reason, rings, camps, notes=notes)


def _search(job: Job) -> tuple[Side | None, Side | None]:
    """A ring, or else the clearest camp."""
    crowd, camp = LatestAnswers.of(job), None
    if crowd.n_labels < 2 or crowd.size.max() < LEAST_MEMBERS:
        return None, None
    for seed in seeds(crowd):
        side = fit_side(crowd, seed)
        if side is None or len(side.members) < LEAST_MEMBERS or not side.stands_apart:
            continue
        if _is_ring(side) and (ring := _dishonest(job, side)):
            return ring, None
        is_clearer = side.gain > (camp.gain if camp else 0) and 2 * len(side.members) < len(seed)
        if is_clearer and side.unexplained() > 0:
            camp = side
    return None, camp


def _is_ring(side: Side) -> bool:
    if (united := side.unanimity()) >= _UNANIMOUS:
        return True
    if united < _UNITED or side.gain < 2 * bar(side.crowd.n_workers):
        return False
    return side.echo() < _ECHO and side.halfway() < _HALFWAY and side.unexplained() > _UNEXPLAINED


def _dishonest(job: Job, side: Side) -> Side | None:
    """This side or its opponents. A careful crowd is as united against a ring as the ring is
    against it, so the ring is the smaller and more united side, unless gold says otherwise."""
    crowd = side.crowd
    other = fit_side(crowd, side.opponents())
    if other and np.isin(other.members, side.members).any():
        other = None
    against = crowd.n_workers - len(side.members) if other is None else len(other.members)
    odds = _HEAD_COUNT * (against - len(side.members)) / crowd.n_workers
    if other:
        odds += np.log((1.02 - other.unanimity()) / (1.02 - side.unanimity()))
    confidence = _group(job, side).confidence or 0.5
    if odds + special.logit(confidence) >= 0:
        return side
    if other is None or len(other.members) < LEAST_MEMBERS:
        return None
    return other if confidence < 1 - SURE or (other.stands_apart and _is_ring(other)) else None


def _group(job: Job, side: Side) -> Group:
    crowd, rows = side.crowd, side.rows
    task, is_member = crowd.task[rows], np.isin(crowd.worker[rows], side.members)

    def mean(table: Floats, among: Bools) -> Floats:
        """[label, task]"""
        totals = np.array([sums(task, row * among, crowd.n_tasks) for row in table])
        return np.asarray(totals / np.maximum(sums(task, among, crowd.n_tasks), 1))

    line = mean(side.line, is_member)
    deficit, tasks = mean(side.expected.deficit, is_member), np.arange(crowd.n_tasks)
    label, sure = line.argmax(axis=0), line.max(axis=0)
    clarity = (sure * deficit[label, tasks] * (sure > 0.5)).round(4)
    sided = (crowd.label == label[crowd.task]) == np.isin(crowd.worker, side.members)
    return group_of(job, side.members, "answer together against the rest", clarity, sided)


def could_miss(job: Job) -> tuple[int, int]:
    """How many wrong answers each account of a ring must share for it to be seen, and the largest
    ring that would share fewer. Its accounts are taken to have the mean workload, to get their
    tasks at random, and to lie on a fifth of them."""
    crowd = LatestAnswers.of(job)
    disputed = crowd.usual.deficit > 0
    if not disputed.any():
        return 1, crowd.n_workers
    lies = int(np.ceil(bar(crowd.n_workers) / -np.log(crowd.usual.chance[disputed]).mean()))
    workload = crowd.workload.mean()
    company = 1 - (1 - workload / crowd.n_tasks) ** np.arange(crowd.n_workers)
    too_few = np.count_nonzero(workload / 5 * company < lies)
    return lies, max(int(too_few), LEAST_MEMBERS - 1)
