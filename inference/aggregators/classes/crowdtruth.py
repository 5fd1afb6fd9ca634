"""CrowdTruth 2.0 (Dumitrache et al. 2018), for tasks in which each worker picks one label."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ....core import needs
from ....core.arrays import Floats
from ....core.errors import InputError
from .method import Inferred, TruthMethod
from .votes import Votes, normalised

_FLOOR = 1e-8
_SETTLED = 0.001
_MOST_ROUNDS = 200
_MOST_MEETINGS = 50_000_000


class Qualities(NamedTuple):
    units: Floats
    workers: Floats
    annotations: Floats


def qualities(votes: Votes) -> Qualities:
    """All three start at 1 and are updated together until none moves by 0.001."""
    found = Qualities(*(np.ones(n) for n in (votes.n_tasks, votes.n_workers, votes.n_classes)))
    meetings = _Meetings(votes)
    for _ in range(_MOST_ROUNDS):
        last = found
        found = Qualities(*_units_and_workers(votes, last), meetings.annotation_quality(last))
        if max(np.abs(new - old).max() for new, old in zip(found, last, strict=True)) < _SETTLED:
            break
    return found


def _units_and_workers(votes: Votes, last: Qualities) -> tuple[Floats, Floats]:
    """Two single choices have a cosine of 1 or 0, so sums over pairs reduce to tallies."""

    def per_unit(values: Floats) -> Floats:
        return np.bincount(votes.task, values, votes.n_tasks).astype(np.float64)

    def per_worker(values: Floats) -> Floats:
        return np.bincount(votes.worker, values, votes.n_workers).astype(np.float64)

    own, unit = last.workers[votes.worker], last.units[votes.task]
    others = votes.tally(own)[votes.task]
    chosen = np.arange(len(own)), votes.label
    others[chosen] = np.maximum(others[chosen] - own, 0)
    alike, everyone = others[chosen], others.sum(axis=1)

    units = _ratio(per_unit(own * alike), per_unit(own * everyone))
    with_each = _ratio(per_worker(unit * alike), per_worker(unit * everyone))
    weight = last.annotations[votes.label]
    cosine = _ratio(weight * alike, np.sqrt(weight * (others**2 @ last.annotations)))
    with_all = _ratio(per_worker(unit * cosine), per_worker(unit))
    return units, with_each * with_all


class _Meetings:
    """Each ordered pair of answers that two workers gave to one unit."""

    def __init__(self, votes: Votes) -> None:
        if (count := int((np.bincount(votes.task) ** 2).sum())) > _MOST_MEETINGS:
            raise InputError(
                f"crowdtruth would compare {count:,} pairs of answers, past the limit of "
                f"{_MOST_MEETINGS:,}. Give it a shorter window."
            )
        rows = np.arange(len(votes.task))
        on_unit = sparse.csr_array((np.ones(len(rows)), (rows, votes.task)))
        one, other = (on_unit @ on_unit.T).nonzero()
        one, other = one[one != other], other[one != other]
        self.unit, self.alike = votes.task[one], votes.label[one] == votes.label[other]
        shape = (votes.n_workers, votes.n_workers, votes.n_classes)
        keys = np.ravel_multi_index(
            (votes.worker[one], votes.worker[other], votes.label[other]), shape
        )
        cells, self.cell = np.unique(keys, return_inverse=True)
        self.worker, self.given_worker, self.label = np.unravel_index(cells, shape)

    def annotation_quality(self, last: Qualities) -> Floats:
        """The probability that one worker chose a label, given that another did."""
        unit, n_cells, n_classes = last.units[self.unit], len(self.label), len(last.annotations)
        given = np.bincount(self.cell, unit, n_cells)
        both = np.bincount(self.cell, unit * self.alike, n_cells)
        weight = last.workers[self.worker] * last.workers[self.given_worker] * (given > 0)
        agreed = np.bincount(self.label, weight * both / np.where(given > 0, given, 1), n_classes)
        return np.maximum(_ratio(agreed, np.bincount(self.label, weight, n_classes)), _FLOOR)


def _ratio(above: np.ndarray, below: np.ndarray) -> Floats:
    return np.asarray(above / np.maximum(below, _FLOOR))


class CrowdTruth(TruthMethod, kind="crowdtruth"):
    """Weighs each worker by its CrowdTruth quality. It needs no item to have a right answer.

    Quality falls with the number of classes: guessers score about 0.25 on two. Set a component's
    `threshold` to suit.

    A worker's quality is its agreement with the others, weighted by their quality and by that of
    the tasks; a task's is the agreement on it, weighted by its workers' quality. They are updated
    together until they settle.

    Dumitrache et al. 2018, "CrowdTruth 2.0: quality metrics for crowdsourcing with disagreement".

    >>> import pandas as pd
    >>> rows = zip("111222333", "abcabcabc", "xxyyyxxxy")
    >>> answers = pd.DataFrame(rows, columns=["task", "worker", "label"])
    >>> CrowdTruth().fit(answers).reliabilities_.idxmin()
    'c'
    """

    requires = (needs.CLASSES, needs.REPEATED_ITEMS)

    def infer(self, votes: Votes) -> Inferred:
        workers = qualities(votes).workers
        return Inferred(normalised(votes.tally(workers[votes.worker] + _FLOOR)), workers)
