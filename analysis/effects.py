"""The largest difference that one setting makes in a sweep."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from .statistics import Estimate, paired_difference
from .sweep import Label


class Effect(NamedTuple):
    column: str
    """What was changed: a parameter, or `component`."""
    best: Label
    worst: Label
    means: tuple[float, float]
    """At the best value and at the worst, over the seeds that both have."""
    change: Estimate
    """From the best to the worst, paired by seed."""
    where: dict[str, Label]
    """The other columns, which stay as they are."""


def largest_effect(
    outcomes: pd.DataFrame, keys: Sequence[str], columns: Sequence[str], lower_is_better: bool
) -> Effect | None:
    """Change one of `columns` and hold the other `keys`. `outcomes` has a `value` for each `seed`.

    It is the largest of many differences, so its interval is somewhat too sure of it.
    """
    means = outcomes.groupby(list(keys), sort=False)["value"].mean().reset_index()
    candidates = []
    for column in columns:
        others = [key for key in keys if key != column]
        for _, rows in means.groupby(others, sort=False) if others else [((), means)]:
            if len(rows) > 1:
                gap = rows["value"].max() - rows["value"].min()
                candidates.append((gap, column, others, rows))
    for _, column, others, rows in sorted(candidates, key=lambda one: -one[0]):
        ranked = rows.sort_values("value", ascending=lower_is_better, kind="stable")
        best, *_, worst = ranked.to_dict("records")
        where = {key: best[key] for key in others}
        own = outcomes[(outcomes[others] == pd.Series(where, dtype=object)).all(axis=1)]
        by_seed = own.pivot(index="seed", columns=column, values="value")
        pairs = by_seed[[best[column], worst[column]]].dropna()
        if len(pairs):
            good, bad = pairs.iloc[:, 0], pairs.iloc[:, 1]
            change = paired_difference(bad, good)
            return Effect(
                column, best[column], worst[column], (good.mean(), bad.mean()), change, where
            )
    return None
