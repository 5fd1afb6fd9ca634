"""Has items checked for a component, as far as its budget goes."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...core.arrays import Ints, Values, compact
from .component import Component, Known, Observed


def with_audits(
    component: Component, seen: Observed, look_up: Callable[[Ints], Values]
) -> Observed:
    """The operator looks up the truth, and an attacker who imitates it what it believes."""
    budget = _budget(component, seen)
    while budget > 0:
        wanted = np.asarray(component.choose_audits(seen, budget), dtype=np.int64)
        wanted = wanted[~np.isin(wanted, seen.audits.items)][:budget]
        if len(wanted) == 0:
            break
        budget -= len(wanted)
        items, labels = seen.audits
        audits = Known(np.append(items, wanted), np.append(labels, look_up(wanted)))
        seen = replace(seen, audits=audits)
    return seen


def _budget(component: Component, seen: Observed) -> int:
    if component.audit_cap is None:
        return component.audit_budget or 0
    items, _ = compact(seen.answers.item)
    cap = math.floor(component.audit_cap * len(items) + 1e-9)
    left = cap - int(np.isin(seen.audits.items, items).sum())
    return left if component.audit_budget is None else min(left, component.audit_budget)
