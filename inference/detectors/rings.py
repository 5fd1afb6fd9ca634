"""Accounts that give the same answers where the rest give others."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import special

from ...core.arrays import Bools, Floats, Ints, sums
from ...core.job import Job
from .crowd import LatestAnswers
from .detector import LEAST_MEMBERS, Detector, Evidence, Group
from .disputes import group_of
from .sides import Side, fit_side, seeds
from .surprise import bar, of_rank, of_ratio

SURE = 0.95
"""The least probability of having picked the dishonest side that counts as being sure."""

MOST_RINGS = 10

_UNANIMOUS = 0.95
"""A value of `Side.unanimity`."""

_UNEXPLAINED = 0.03
"""The least `Side.unexplained` of a ring that is not unanimous."""

_OPINION = 0.25
"""For a ring, every sign of opinion is near 0. This bounds their sum."""


class Rings(Detector, kind="rings"):
    """Finds groups of accounts that give the same answers where the rest give others.

    A group is a ring if it is unanimous, or if it holds a line that neither opinion nor skill
    explains. Any other group that skill does not explain is a camp.
    """

    def evidence(self, job: Job) -> Evidence:
        n, found = len(job.workers), list[tuple[Group, Floats]]()
        while True:
            rest, others = _without(job, [group.members for group, _ in found])
            ring, camp = _search(rest)
            if ring is None or len(found) == MOST_RINGS:
                break
            table = np.full((3, n), np.nan)
            table[:, others] = of_ratio(ring.evidence), *ring.tally()
            found.append((_group(rest, ring, others), table))
            del ring  # It is large, and the next search needs the room.
        notes = [f"The search stopped after {MOST_RINGS} rings."] * (ring is not None)
        camps = [] if camp is None else [_group(rest, camp, others)]

        surprise, sided, met = best = np.full((3, n), np.nan)
        if camp is not None and 2 * camp.echo() + camp.sympathy() < _OPINION:
            # The others do not lean its way, so it may be a loose ring.
            rank = np.minimum(of_ratio(camp.evidence), of_rank(camp.evidence))
            best[:, others] = rank, *camp.tally()
        for group, table in found:
            is_more = ~np.isnan(table[0]) & ~(table[0] <= surprise)
            is_more[group.members] = True
            best[:, is_more] = table[:, is_more]
        rings = [group for group, _ in found]

        def reason(worker: int) -> str:
            counts = f"{sided[worker]:,.0f} of {met[worker]:,.0f}"
            return f"gives the group's answer on {counts} disputed tasks"

        return Evidence(surprise, reason, rings, camps, notes=notes)


def _without(job: Job, groups: list[Ints]) -> tuple[Job, Ints]:
    """The other accounts' job, and their positions in the whole."""
    left = np.setdiff1d(np.arange(len(job.workers)), np.concatenate([[], *groups]))
    return job.only(np.isin(job.worker, left)) if groups else job, left


def _search(job: Job) -> tuple[Side | None, Side | None]:
    """A ring, or else the clearest camp."""
    crowd, camp = LatestAnswers.of(job), None
    if crowd.n_labels < 2 or crowd.size.max() < LEAST_MEMBERS:
        return None, None
    for seed in seeds(crowd):
        side = fit_side(crowd, seed)
        if side is None or len(side.members) < LEAST_MEMBERS:
            continue
        if _is_ring(side) and (ring := _dishonest(job, side)):
            return ring, None
        is_clearer = side.gain > (camp.gain if camp else 0)
        if is_clearer and 2 * len(side.members) < len(seed) and _is_camp(side):
            camp = side
    return None, camp


def _is_ring(side: Side | None) -> bool:
    if side is None or len(side.members) < LEAST_MEMBERS:
        return False
    slips = (1 - side.unanimity()) / (1 - _UNANIMOUS)
    if side.gain <= min(1 + slips, 2) * bar(side.crowd.n_workers):
        return False
    if slips <= 1:
        return True
    return side.unexplained() > _UNEXPLAINED and not _is_opinion(side)


def _is_camp(side: Side) -> bool:
    """Where opinions divide much of the job, the model of independent workers takes them in."""
    return side.unexplained() > 0 or min(side.breadth(), side.sympathy()) > _OPINION


def _is_opinion(side: Side) -> bool:
    """Opinions differ by degrees, between accounts or between tasks."""
    return 2 * side.echo() + side.sympathy() + side.halfway() > _OPINION


def _dishonest(job: Job, side: Side) -> Side | None:
    """This side or its opponents. Careful workers look united against a ring, but cease to once it
    is left out. A ring is also the smaller and more united side. Gold can overrule all that."""
    crowd = side.crowd
    other = fit_side(crowd, side.opponents())
    odds = 2 * (1 - 2 * len(side.members) / crowd.n_workers)
    confidence = _group(job, side, np.arange(crowd.n_workers)).confidence or 0.5
    odds += special.logit(confidence)
    if other:
        united = side.unanimity()
        looser = (1.02 - other.unanimity()) / (1.02 - united)
        # Sides that are about equally loose, and differ on much of the job, are two camps.
        is_even = united < _UNANIMOUS and looser < 1.5 and other.breadth() > _OPINION
        if is_even and 1 - SURE < confidence < SURE:
            return None
        odds += np.log(looser)
    if other and abs(odds) <= 1:  # It is costly, and cannot change a clearer case.
        odds += _holds(job, side, other) - _holds(job, other, side)
    if odds >= 0:
        return side
    if other is None or len(other.members) < LEAST_MEMBERS:
        return None
    return other if confidence < 1 - SURE or _is_ring(other) else None


def _holds(job: Job, side: Side, without: Side) -> bool:
    rest, workers = _without(job, [np.setdiff1d(without.members, side.members)])
    seed = np.isin(workers, side.members).astype(np.float64)
    return bool(seed.any()) and _is_ring(fit_side(LatestAnswers.of(rest), seed))


def _group(job: Job, side: Side, workers: Ints) -> Group:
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
    group = group_of(job, side.members, "answer together against the rest", clarity, sided)
    return replace(group, members=workers[group.members])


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
