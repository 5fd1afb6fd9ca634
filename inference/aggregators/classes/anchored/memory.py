"""Work that depends on the answers alone, which every round of audits would repeat."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TypeVar

import numpy as np

from ..votes import Votes

T = TypeVar("T")

_MOST_REMEMBERED = 200_000
"""Answers."""


@dataclass(frozen=True)
class _Answers:
    """Votes that are equal if their answers and their stream are, whatever is known."""

    shape: tuple[int, ...]
    rows: bytes = field(hash=False)
    votes: Votes = field(compare=False)


def remembered(work: Callable[[Votes], T]) -> Callable[[Votes], T]:
    """Keeps the last few results. `work` must not look at the known labels."""

    @lru_cache(maxsize=6)
    def recall(answers: _Answers) -> T:
        return work(answers.votes)

    def result(votes: Votes) -> T:
        if len(votes.task) > _MOST_REMEMBERED:
            return work(votes)
        shape = len(votes.task), votes.n_tasks, votes.n_classes, int(votes.stream.key)
        rows = np.array([votes.task, votes.worker, votes.label], np.int32).tobytes()
        return recall(_Answers(shape, rows, votes))

    return result
