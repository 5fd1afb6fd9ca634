"""Answers as integer codes: what every truth-inference method is given."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ....core.arrays import Bools, Floats, Ints
from ....core.job import Job
from ....core.streams import Stream, derive, uniforms

_TIE = 1e-9
_CACHED_CELLS = 2**15


@dataclass(frozen=True)
class Votes:
    """One row for each (task, worker), sorted, so that no result depends on the order of rows.

    Tasks and workers are numbered from 0 without gaps; labels from 0 to `n_classes - 1`.
    """

    task: Ints
    """For each answer, its task."""
    worker: Ints
    """For each answer, who gave it."""
    label: Ints
    """For each answer, the class that was chosen."""
    n_tasks: int
    """How many tasks there are."""
    n_workers: int
    """How many workers there are."""
    n_classes: int
    """How many classes there are."""
    known: Ints
    """For each task, its label if gold or audited, or else -1."""
    task_ids: Ints
    """For each task, an id that stays the same from one fit to the next."""
    stream: Stream
    """The only source of randomness for a method."""
    audited: Ints | None = None
    """Those known tasks that were checked after the answers were in, in the order of checking."""
    warm: Floats | None = None
    """Probabilities to start from, in place of the vote."""

    @classmethod
    def of(
        cls,
        task: Ints,
        worker: Ints,
        label: Ints,
        *,
        n_classes: int,
        known: Ints | None = None,
        task_ids: Ints | None = None,
        stream: Stream | None = None,
    ) -> Votes:
        """Sort the rows. Of a worker's repeated answers to one task, the last counts."""
        n_tasks, n_workers = int(task.max()) + 1, int(worker.max()) + 1
        return cls(
            *_in_order(task, worker, label, (n_tasks, n_workers, n_classes)),
            n_tasks,
            n_workers,
            n_classes,
            np.full(n_tasks, -1) if known is None else known,
            np.arange(n_tasks) if task_ids is None else task_ids,
            stream or Stream(0),
        )

    @classmethod
    def from_job(cls, job: Job) -> Votes:
        """The answers of a job of classes."""
        votes = cls.of(
            job.task, job.worker, job.answer, n_classes=len(job.classes), known=job.gold,
            task_ids=job.task_ids, stream=job.stream,
        )  # fmt: skip
        warm = job.earlier
        if warm is not None:
            warm = np.where(np.isnan(warm), votes.shares(), warm)
        return replace(votes, audited=job.audited, warm=warm)

    @cached_property
    def matrix(self) -> sparse.csr_array[np.float64]:
        """A 1 at [task, worker * n_classes + label] for each answer."""
        starts = np.concatenate([[0], np.cumsum(np.bincount(self.task, minlength=self.n_tasks))])
        columns = self.worker * self.n_classes + self.label
        shape = (self.n_tasks, self.n_workers * self.n_classes)
        return sparse.csr_array((np.ones(len(columns)), columns, starts), shape=shape)

    @cached_property
    def transposed(self) -> sparse.csc_array[np.float64]:
        """`matrix.T`. Making that view costs as much as a product with a small one."""
        return self.matrix.T

    @cached_property
    def cell(self) -> Ints:
        """For each answer, its place in a flattened [task, label] array."""
        return self.task * self.n_classes + self.label

    @cached_property
    def workload(self) -> Ints:
        """How many answers each worker gave."""
        return np.bincount(self.worker, minlength=self.n_workers)

    @cached_property
    def comparable(self) -> Bools:
        """For each task, whether an answer to it can be set against another, or a known label."""
        return np.asarray((np.bincount(self.task, minlength=self.n_tasks) > 1) | (self.known >= 0))

    def tally(self, weights: Floats | None = None) -> Floats:
        """[task, label]: the number of answers, or the sum of their weights."""
        sums = np.bincount(self.cell, weights, minlength=self.n_tasks * self.n_classes)
        return sums.reshape(self.n_tasks, self.n_classes).astype(np.float64)

    def shares(self) -> Floats:
        """[task, label]: the share of the task's answers."""
        return normalised(self.tally())

    def start(self) -> Floats:
        """Where an iterative method begins."""
        return self.with_known(self.shares() if self.warm is None else self.warm.copy())

    def with_known(self, probabilities: Floats) -> Floats:
        """Make the known tasks certain, in place."""
        probabilities[self._known_tasks] = 0
        probabilities[self._known_tasks, self.known[self._known_tasks]] = 1
        return probabilities

    @cached_property
    def _known_tasks(self) -> Ints:
        return np.flatnonzero(self.known >= 0)

    def best(self, scores: Floats) -> Ints:
        """Each task's highest-scoring label. Ties are broken by the seed."""
        labels = scores.argmax(axis=1)
        top = scores >= row_max(scores) - _TIE
        tied = np.flatnonzero(top @ np.ones(self.n_classes) > 1)
        keys = derive(self.stream.key, self.task_ids[tied])
        lots = uniforms(derive(keys[:, np.newaxis], np.arange(self.n_classes)), "tie")
        labels[tied] = (lots * top[tied]).argmax(axis=1)
        return np.asarray(labels)

    def worker_mean(self, values: Floats) -> Floats:
        """Each worker's mean of a value that is given for each answer."""
        return np.bincount(self.worker, values, self.n_workers) / np.maximum(self.workload, 1)

    def agreement(self, labels: Ints) -> Floats:
        """The share of each worker's answers that equal `labels`."""
        return self.worker_mean((self.label == labels[self.task]).astype(np.float64))


def _in_order(
    task: Ints, worker: Ints, label: Ints, sizes: tuple[int, int, int]
) -> tuple[Ints, Ints, Ints]:
    task_bits, worker_bits, label_bits = (int(size - 1).bit_length() for size in sizes)
    if (bits := task_bits + worker_bits + label_bits) < 64:
        # Sorting rows packed into one integer is several times faster than sorting by a key.
        packed: NDArray[np.signedinteger] = task.astype(np.int32 if bits < 32 else np.int64)
        for column, width in ((worker, worker_bits), (label, label_bits)):
            packed <<= width
            packed |= column.astype(packed.dtype, copy=False)
        packed.sort()
        pairs = packed >> label_bits
        if (pairs[1:] != pairs[:-1]).all():
            task = (pairs >> worker_bits).astype(np.int64, copy=False)
            pairs &= 2**worker_bits - 1
            packed &= 2**label_bits - 1
            return task, pairs.astype(np.int64, copy=False), packed.astype(np.int64, copy=False)
    rows = last_of_each(task * sizes[1] + worker)
    return task[rows], worker[rows], label[rows]


def last_of_each(keys: Ints) -> Ints:
    """The last row of each distinct key, in order of key."""
    order = np.argsort(keys)
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    return order if len(firsts) == len(keys) else np.maximum.reduceat(order, firsts)


def row_max(values: Floats) -> Floats:
    """As a column. NumPy's own reduction is ten times slower along a short last axis."""
    if values.shape[1] > 8:
        return np.asarray(values.max(axis=1, keepdims=True))
    top = values[:, 0].copy()
    for column in values.T[1:]:
        np.maximum(top, column, out=top)
    return top[:, np.newaxis]


def normalised(weights: Floats) -> Floats:
    """Each row divided by its sum."""
    return weights / (weights @ np.ones(weights.shape[1]))[:, np.newaxis]


def column_sums(values: Floats) -> Floats:
    return np.ones(len(values)) @ values


def softmax(logs: Floats, log_prior: Floats | None = None) -> Floats:
    """Each row as probabilities, after adding `log_prior`, which has a value for each column."""
    probabilities = np.empty(logs.shape)
    step = max(_CACHED_CELLS // logs.shape[1], 1)
    for rows in (slice(first, first + step) for first in range(0, len(logs), step)):
        # NumPy is several times faster along the long axis, which pays for the two copies.
        by_class = np.array(logs[rows].T, dtype=np.float64, order="C")
        if log_prior is not None:
            by_class += log_prior[:, np.newaxis]
        by_class -= by_class.max(axis=0)
        np.exp(by_class, out=by_class)
        np.divide(by_class, by_class.sum(axis=0), out=probabilities[rows].T)
    return probabilities
