"""The loop that EM and variational methods share."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np
from pydantic import Field

from ....core.arrays import Floats
from .method import TruthMethod
from .votes import Votes


class IterativeMethod(TruthMethod):
    """A method that improves the tasks' probabilities until they settle."""

    changeable: ClassVar[tuple[str, ...]] = ("max_iter", "tol")

    max_iter: int = Field(100, ge=1, le=1_000_000)
    """The most iterations."""
    tol: float = Field(1e-4, ge=0)
    """Stop once the tasks' probabilities move by less than this on average."""

    def settle(self, votes: Votes, improve: Callable[[Floats], Floats]) -> Floats:
        """Apply `improve` to [task, label] probabilities from `votes.start()` on."""
        posterior = votes.start()
        for _ in range(self.max_iter):
            earlier, posterior = posterior, votes.with_known(improve(posterior))
            if self.tol and np.abs(posterior - earlier).sum() < self.tol * votes.n_tasks:
                break
        return posterior
