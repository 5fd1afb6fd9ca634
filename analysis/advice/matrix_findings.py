"""Each defence's worst attack in a matrix, and the defence whose worst is the mildest."""

import pandas as pd

from ..wording import listed, number


def worst_cases(table: pd.DataFrame, metric: str, *, lower_is_better: bool) -> pd.DataFrame:
    """A row for each `defence`, the best first: its worst `attack`, and the metric's `worst` mean
    with `low` and `high`. A defence that lacks a result under some attack has no known worst."""
    whole = table[table.groupby("defence")[metric].transform(lambda one: one.notna().all())]
    worst_first = whole.sort_values(metric, ascending=not lower_is_better, kind="stable")
    worst = worst_first.drop_duplicates("defence").sort_index()
    ranked = worst.sort_values(metric, ascending=lower_is_better, kind="stable", ignore_index=True)
    return ranked.rename(columns={metric: "worst"})[["defence", "attack", "worst", "low", "high"]]


def matrix_findings(worst: pd.DataFrame, metric: str) -> list[str]:
    found = [
        f"The worst attack on “{defence}” is “{attack}”, with {metric} {number(value)}."
        for defence, attack, value, *_ in worst.itertuples(index=False)
    ]
    if len(worst) < 2:
        return found
    best, others = worst.iloc[0], worst.iloc[1:]
    is_apart = (others["low"] > best["high"]) | (others["high"] < best["low"])
    close = [f"“{name}”" for name in others["defence"][~is_apart]]
    doubt = f" These seeds cannot tell it from {listed(close)}." if close else ""
    return [*found, f"The best defence, by its worst case, is “{best['defence']}”.{doubt}"]
