"""What honest answers look like: the null model that the detectors share.

Worker w gives label l to task t with probability `s[w] share[t, l] + (1 - s[w]) habit[w, l]`. The
share is that among the task's other answers, each weighted by its worker's s. The habit is the
worker's own mix of labels. The skill s is the slope of its answers on the shares, from 0 to 1.
Hard tasks, labels that are easily confused and workers who favour one label are thus all expected.
"""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple, cast
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from ...core.arrays import Bools, Floats, Ints, compact, known, sums
from ...core.job import RATINGS, Job
from ...core.pair import LEFT, TIE
from ..aggregators.classes.anchored.confusions import fit_confusions
from ..aggregators.classes.votes import Votes, last_of_each

MOST_LABELS = 8
"""More classes are folded onto this many, which bounds the cost. More ratings go into `BINS`."""

BINS = 5

_IMAGINED = 10.0
"""How many typical answers each worker is imagined to have given as well."""

_CELLS = 2_000_000
"""Answers times labels. A larger job is fitted in parts where memory would be short."""

_made: WeakKeyDictionary[Job, LatestAnswers] = WeakKeyDictionary()


class Expected(NamedTuple):
    """Arrays are [label, answer], in single precision. An answer has no part in its own entry."""

    chance: Floats
    """That an honest worker with these habits gives each label."""
    deficit: Floats
    """How far each label's share is below the largest. It is 0 if nobody else answered."""


class LatestAnswers:
    """A job of any type, with the last answer of each worker to each task, in order of task."""

    def __init__(self, job: Job) -> None:
        self.n_tasks, self.n_workers = len(job.tasks), len(job.workers)
        self.rows = last_of_each(job.task * self.n_workers + job.worker)
        """Where each answer stands in the job."""
        self.task, self.worker = job.task[self.rows], job.worker[self.rows]
        self.answer = (job.answer if job.sides is None else in_name_order(job))[self.rows]
        self.is_rating, self.gold = job.type in RATINGS, job.gold
        self.distinct, self.given = np.unique(self.answer, return_inverse=True)
        self._labels = self._coarse(np.bincount(self.given))
        self.label: Ints = self._labels[self.given]
        self.n_labels = int(self._labels.max()) + 1
        self.workload = np.bincount(self.worker)
        self.size = np.bincount(self.task)
        self._counts = sums(
            self.label * self.n_workers + self.worker,
            np.ones(len(self.rows)),
            self.n_labels * self.n_workers,
        ).reshape(self.n_labels, -1)

    @classmethod
    def of(cls, job: Job) -> LatestAnswers:
        """Detectors share one."""
        if job not in _made:
            _made[job] = cls(job)
        return _made[job]

    def label_of(self, answers: Floats) -> Ints:
        """The label of each of these answers. It is -1 for a class that no worker gave."""
        if not self.is_rating:
            return np.append(self._labels, -1)[
                pd.Index(self.distinct).get_indexer(pd.Index(answers))
            ]
        between = (self.distinct[1:] + self.distinct[:-1]) / 2
        return np.where(known(answers), self._labels[between.searchsorted(answers)], -1)

    @cached_property
    def cell(self) -> Ints:
        """For each answer, a number that it shares with the identical answers to its task."""
        return compact(self.task * len(self.distinct) + self.given)[1]

    @cached_property
    def usual(self) -> Expected:
        """What is expected of every answer, if everyone is trusted."""
        return self.expected(np.arange(len(self.rows)), np.ones(self.n_workers))

    def votes(self, rows: Ints | slice = slice(None)) -> Votes:
        task, worker = (compact(ids[rows])[1] for ids in (self.task, self.worker))
        return Votes.of(task, worker, self.label[rows], n_classes=self.n_labels)

    @cached_property
    def independent(self) -> Floats:
        """Each answer's probability if workers err independently, each with its own confusions."""
        parts = np.array_split(
            np.arange(len(self.task)), len(self.task) * self.n_labels // _CELLS + 1
        )
        fits = (
            fit_confusions(part, part.shares(), np.ones(part.n_workers))
            for part in map(self.votes, parts)
        )
        return np.concatenate([fit.predicted for fit in fits])

    def expected(self, rows: Ints, trust: Floats) -> Expected:
        """`rows` are all the answers to some tasks. `trust` weighs each worker's answers."""
        worker = self.worker[rows]
        overall = self._counts @ trust + 1
        overall = (overall / overall.sum())[:, np.newaxis]
        habit = self._habits(rows, overall)
        together, spread = (
            sums(self.worker, whole) + sums(worker, part - whole[rows], self.n_workers)
            for whole, part in zip(
                self._slopes, self._slope_terms(rows, trust, habit, overall), strict=True
            )
        )
        typical = together @ trust / (spread @ trust + 1e-9)
        imagined = _IMAGINED * spread.sum() / len(self.rows) + 1e-9
        slope = (together + imagined * typical) / (spread + imagined)
        shares, heard = self._shares(rows, trust * (slope / max(typical, 1e-3)).clip(0, 1), overall)
        skill = slope.clip(0, 1).astype(np.float32)[worker]
        deficit = (shares.max(axis=0) - shares).round(4) * (heard > 0.5)
        return Expected(habit + skill * (shares - habit), deficit)

    def own(self, table: Floats, rows: Ints | None = None) -> Floats:
        """From a table of [label, answer], each answer's entry for the label that it gave."""
        label = self.label if rows is None else self.label[rows]
        return table[label, np.arange(len(label))].astype(np.float64)

    def per_worker(self, values: Floats | Bools) -> Floats:
        """Each worker's sum of a value that is given for each answer."""
        return sums(self.worker, values, self.n_workers)

    def matches(self, answers: Floats) -> Bools:
        """Whether each answer is the same as the one given for it here. Ratings are the same if
        they are within half a standard deviation of all ratings."""
        return np.asarray(np.abs(self.answer - answers) <= self.is_rating * self.answer.std() / 2)

    def others(self, rows: Ints, weights: Floats) -> Floats:
        """[label, answer]: the summed weights of the other answers to the same task."""
        task = self.task[rows]
        cells = self.label[rows] * self.n_tasks + task
        totals = sums(cells, weights, self.n_labels * self.n_tasks).reshape(self.n_labels, -1)
        found = totals.astype(np.float32).take(task, axis=1)
        found[self.label[rows], np.arange(len(rows))] = totals.take(cells) - weights
        return cast(Floats, found)

    @cached_property
    def _slopes(self) -> tuple[Floats, Floats]:
        rows = np.arange(len(self.rows))
        overall = self._counts.sum(axis=1, keepdims=True) / len(rows)
        habit = self._habits(rows, overall)
        return self._slope_terms(rows, np.ones(self.n_workers), habit, overall)

    def _slope_terms(
        self, rows: Ints, trust: Floats, habit: Floats, overall: Floats
    ) -> tuple[Floats, Floats]:
        lead = self._shares(rows, trust, overall)[0]
        lead -= overall
        by_habit = np.einsum("la,la->a", habit, lead)
        return self.own(lead, rows) - by_habit, np.einsum("la,la->a", lead, lead)

    def _shares(self, rows: Ints, weights: Floats, overall: Floats) -> tuple[Floats, Floats]:
        counts = self.others(rows, weights[self.worker[rows]])
        heard = counts.sum(axis=0)
        counts += overall
        counts /= heard + 1
        return counts, heard

    def _habits(self, rows: Ints, overall: Floats) -> Floats:
        counts = (
            (self._counts + _IMAGINED * overall).astype(np.float32).take(self.worker[rows], axis=1)
        )
        counts[self.label[rows], np.arange(len(rows))] -= 1
        counts /= self.workload[self.worker[rows]] - 1 + _IMAGINED
        return np.asarray(counts)

    def _coarse(self, counts: Ints) -> Ints:
        """The label of each distinct answer."""
        if len(counts) <= MOST_LABELS:
            return np.arange(len(counts))
        if not self.is_rating:
            return np.argsort(np.argsort(-counts, kind="stable")) % MOST_LABELS
        low, high = np.quantile(self.answer, [0.01, 0.99])
        return np.linspace(low, high, BINS + 1)[1:-1].searchsorted(self.distinct)


def is_dealt(job: Job) -> bool:
    """Whether a platform dealt the tasks out. It gives them about as many answers each, while
    people who pick their own items favour some greatly."""
    sizes = np.bincount(job.task)
    sizes = np.repeat(np.arange(sizes.max() + 1), np.bincount(sizes, sizes).astype(np.int64))
    middle = sizes[len(sizes) // 2]
    return bool(np.mean((middle <= 1.5 * sizes) & (sizes <= 1.5 * middle)) >= 0.5)


def in_name_order(job: Job) -> Ints:
    """Each vote's outcome, had the contestant that is first by name been on the left."""
    assert job.sides is not None
    first_won = (job.answer == LEFT) == (job.sides.left < job.sides.right)
    return np.where(job.answer == TIE, TIE, 1 - first_won)
