"""How a method treats the answers of accounts on probation."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...core.arrays import positions
from .component import Findings, Known, Observed


def with_probation(fit: Callable[[Observed], Findings], seen: Observed) -> Findings:
    """Accounts on probation are judged against the others' labels, and decide only the items that
    nobody else has answered."""
    findings = fit(seen)
    if seen.withheld is None:
        return findings
    settled = Known(findings.items, findings.labels)
    others = ~np.isin(seen.gold.items, settled.items)
    known = Known(
        *(np.append(own, gold[others]) for own, gold in zip(settled, seen.gold, strict=True))
    )
    whole = fit(replace(seen, answers=seen.with_withheld(), gold=known))
    whole.confidence[positions(whole.items, findings.items)] = findings.confidence
    return whole
