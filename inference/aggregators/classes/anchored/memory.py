"""Work that depends on no audit, which every round of audits would repeat."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar, cast

import numpy as np

from .....core.arrays import Values
from ..votes import Votes
from .anchors import is_audited

T = TypeVar("T")

_MOST_REMEMBERED = 200_000
"""Answers."""


class Memory:
    """Calls `work(votes, *arrays)` once, with the votes as they were before any audit."""

    def __init__(self, votes: Votes) -> None:
        self.votes = votes
        self._results: dict[tuple[Any, ...], Any] = {}

    def __call__(self, work: Callable[..., T], *arrays: Values) -> T:
        key = work, *(array.tobytes() for array in arrays)
        if key not in self._results:
            self._results[key] = work(self.votes, *arrays)
        return cast(T, self._results[key])


_last: dict[tuple[Any, ...], Memory] = {}


def memory_of(votes: Votes) -> Memory:
    """The last one again, if only audits have been added since."""
    known = np.where(is_audited(votes), -1, votes.known)
    memory = Memory(replace(votes, known=known, audited=None))
    if len(votes.task) > _MOST_REMEMBERED:
        return memory
    columns = votes.task, votes.worker, votes.label, known
    key = votes.n_classes, int(votes.stream.key), *(column.tobytes() for column in columns)
    if key not in _last:
        _last.clear()
    return _last.setdefault(key, memory)
