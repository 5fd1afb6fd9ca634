"""Divides real workers into populations.

A population draws each worker's workload and fallibility anew, and independently. In a real
crowd they go together, and a few busy workers decide the result. So the crowd is split until a
new draw of each part is much like the old.
"""

import numpy as np

from ...core.arrays import Floats, Ints

_MOST_GROUPS = 10
_SETTLED = 0.004
"""How much the share of wrong answers may vary from one draw of the crowd to the next."""
_CUTS = np.array([0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98])


def similar_workers(workload: Ints, error_rates: Floats, class_shares: Floats) -> list[Ints]:
    """`error_rates` is [worker, true class]. The group of the busiest workers comes first."""
    share = workload / workload.sum()

    def unsteadiness(group: Ints) -> float:
        """Roughly, what redrawing this group adds to the variance of the share of wrong answers."""
        rates = error_rates[group]
        variance = np.mean((rates - rates.mean(axis=0)) ** 2, axis=0) @ class_shares
        return float((share[group] ** 2).sum() * variance + len(group) * share[group].var() / 16)

    def best_split(group: Ints) -> tuple[float, list[Ints]]:
        cuts = np.unique(np.clip(np.round(_CUTS * len(group)), 1, len(group) - 1).astype(int))
        traits = [share[group], error_rates[group] @ class_shares, *error_rates[group].T]
        orders = [group[np.argsort(trait, kind="stable")] for trait in traits]
        splits = [np.split(order, [cut]) for order in orders for cut in cuts]
        parts = min(splits, key=lambda parts: sum(map(unsteadiness, parts)))
        return unsteadiness(group) - sum(map(unsteadiness, parts)), parts

    groups = [np.arange(len(workload))]
    while len(groups) < _MOST_GROUPS and sum(map(unsteadiness, groups)) > _SETTLED**2:
        offers = {n: best_split(group) for n, group in enumerate(groups) if len(group) > 1}
        chosen = max(offers, key=lambda n: offers[n][0])
        groups[chosen : chosen + 1] = offers[chosen][1]
    return sorted(groups, key=lambda group: -workload[group].mean())
