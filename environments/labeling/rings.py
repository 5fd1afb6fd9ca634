"""What the rings are after, for the trace and the metrics."""

from collections.abc import Callable, Mapping

import numpy as np

from ...agents import Brief, Population
from ...agents.group import LivePopulation, started
from ...agents.strategies.aim import Aim
from ...agents.strategies.targeted import Aimed
from ...core.arrays import Bools, Ints, Values, known
from ...core.recorder import Coded


class RingTargets:
    """A task is a population's target whether or not that has accounts.

    The trace, which has one row for a task, covers the whole run. Metrics cover the run so far.
    """

    def __init__(self) -> None:
        self._aims: dict[str, dict[str, Aim]] = {}

    def add(self, name: str, population: Population, brief: Brief) -> None:
        if isinstance(population.strategy, Aimed):
            strategy = started(population, brief)
            if isinstance(strategy, Aimed) and strategy.aim is not None:
                self._aims.setdefault(name, {})[repr(strategy.wanted)] = strategy.aim

    def targeted_by(self, items: Ints, truth_of: Callable[[Ints], Values]) -> Coded | None:
        """The names of the rings that are after each item, with commas between."""
        if not self._aims:
            return None
        codes, names = np.zeros(len(items), dtype=np.int64), [""]
        for ring, covered in _targets(self._aims, items, truth_of(items)).items():
            earlier, place = np.unique(codes[covered], return_inverse=True)
            codes[covered] = len(names) + place
            names += [f"{names[code]},{ring}" if code else ring for code in earlier.tolist()]
        return Coded(codes - 1, names[1:])

    def notes(self, items: Ints, truth: Values) -> list[str]:
        """For all the tasks of a batch: the conditions that none of them meets."""
        return [
            f"{ring} has no targets: no task has {aim.targets.where}."
            for ring, aims in self._aims.items()
            for aim in aims.values()
            if aim.targets.where and aim.targets.share is None and known(truth).all()
            if not aim.covers(items, truth).any()
        ]

    def subsets(
        self, groups: Mapping[str, LivePopulation], items: Ints, truth_of: Callable[[Ints], Values]
    ) -> dict[str, Bools]:
        """The targets of all rings and of each, by the ending that their metrics have."""
        adopted = {}
        for ring, aims in self._aims.items():
            had = [*groups[ring].past_strategies, groups[ring].strategy]
            keys = {repr(one.wanted) for one in had if isinstance(one, Aimed)}
            if so_far := {key: aim for key, aim in aims.items() if key in keys}:
                adopted[ring] = so_far
        if not adopted:
            return {}
        by_ring = _targets(adopted, items, truth_of(items))
        subsets = {"targeted": np.any([*by_ring.values()], axis=0)}
        return subsets | {f"targeted_{ring}": covered for ring, covered in by_ring.items()}


def _targets(
    rings: Mapping[str, Mapping[str, Aim]], items: Ints, truth: Values
) -> dict[str, Bools]:
    return {
        ring: np.any([aim.covers(items, truth) for aim in aims.values()], axis=0)
        for ring, aims in rings.items()
    }
