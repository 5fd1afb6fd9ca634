"""What became of the items that a ring chose."""

import math
from typing import Any

import numpy as np
import pandas as pd

from .measures import evenly, known_items, last_labels, uncoded
from .run import Run

_KEYS = ["component", "item"]
_COMPARED = 1_000
"""Targets are compared with so many other items."""
_TOLERANCE = 0.1
"""A component held if its targets moved by no more than this share of the range of truths."""


class TargetedItems:
    """The items of known truth that `population` targeted, or that any ring did."""

    def __init__(self, run: Run, population: str | None = None) -> None:
        self.run = run
        found = [uncoded(rows.dropna()) for rows in run.chunks("items", ["item", "targeted_by"])]
        aimed = pd.concat(found) if found else pd.DataFrame(columns=["item", "targeted_by"])
        rings = {
            text: {name.strip() for name in str(text).split(",")} & {*run.words.populations}
            for text in aimed["targeted_by"].unique()
        }
        rings = {text: own for text, own in rings.items() if population in (None, *own)}
        self.items = known_items(run, aimed["item"][aimed["targeted_by"].isin(rings)]).set_index(
            "item"
        )
        self.rings = [population] if population else sorted(set().union(*rings.values()))
        answers = run.chunks("events", ["time"], event="answer", population=self.rings)
        # Where answers are not all recorded, the ring's first arrival stands in.
        is_whole = (run.settings.get("record") or {}).get("answers", 1) == 1
        arrivals = run.table("agents", ["joined"], population=self.rings)["joined"]
        times = (rows["time"] for rows in answers) if is_whole else [arrivals]
        self.since = next((one.min() for one in times if len(one)), math.inf)
        """When a ring first answered."""
        self.are_numbers = has_numbers(run)
        self.labels = self.labels_in(run)

    def labels_in(self, run: Run, items: pd.DataFrame | None = None) -> pd.DataFrame:
        """For each `component` and `item`: its label `before` the attack, at its `worst` from
        then on, and at the `last`, each with its `_error`. `run` may be a rerun."""
        items = self.items if items is None else items
        held = run.table("estimates", ["time", *_KEYS, "label"], item=[]).assign(error=0.0)
        for rows in run.chunks("estimates", ["time", *_KEYS, "label"], item=items.index):
            rows = uncoded(rows).dropna(subset="label")
            rows = rows.assign(error=self._errors(rows["label"], rows["item"].map(items["truth"])))
            held = pd.concat([held, rows], ignore_index=True) if len(held) else rows
            held = held.loc[sorted({*self._stages(held).stack().dropna().astype(int)})]
        found = pd.DataFrame(index=(places := self._stages(held)).index)
        for stage in places:
            for column, ending in (("label", ""), ("error", "_error")):
                found[f"{stage}{ending}"] = places[stage].map(held[column])
        return found.reset_index().join(items, on="item")

    def _stages(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Which row is each stage. A label stands until the next row replaces it."""
        rows = rows.assign(row=rows.index)
        before = rows[rows["time"] <= self.since].drop_duplicates(_KEYS, keep="last")
        since = pd.concat([before, rows[rows["time"] > self.since]])
        stages = {
            "before": before,
            "worst": since.sort_values("error", kind="stable").drop_duplicates(_KEYS, keep="last"),
            "last": rows.drop_duplicates(_KEYS, keep="last"),
        }
        return pd.DataFrame({name: own.set_index(_KEYS)["row"] for name, own in stages.items()})

    def _errors(self, labels: "pd.Series[Any]", truths: "pd.Series[Any]") -> "pd.Series[float]":
        if self.are_numbers:
            return (labels.astype(float) - truths.astype(float)).abs()
        return (labels.astype(object) != truths.astype(object)).astype(float)

    def errors(self) -> pd.DataFrame:
        """Each component's mean error at the `worst` and the `last`, the `usual` one, and whether
        it `held`, best first. The usual error is from before the attack, or of other items if a
        target `is_new`."""
        rest = last_labels(self.run).drop_duplicates("item")
        rest = evenly(rest[~rest["item"].isin(self.items.index)], _COMPARED)
        others = known_items(self.run, rest["item"]).set_index("item")
        truths = pd.concat([self.items["truth"], others["truth"]])
        allowed = _TOLERANCE * (np.ptp(truths.astype(float).to_numpy()) if self.are_numbers else 1)
        elsewhere, found = self.labels_in(self.run, others), {}
        for name, own in self.labels.groupby("component"):
            worst, usual = own["worst_error"], own["before_error"]
            if is_new := usual.isna().any():
                usual = elsewhere["worst_error"][elsewhere["component"] == name]
                usual = usual if len(usual) else pd.Series([0.0])
            rise = worst.mean() - usual.mean()
            if (
                self.are_numbers
            ):  # TargetedItems that were already at the ring's mark hide the rest.
                rise = max(rise, _worst_quarter(worst) - _worst_quarter(usual))
            means = usual.mean(), worst.mean(), own["last_error"].mean()
            found[name] = (*means, is_new, rise <= allowed)
        rows = pd.DataFrame(
            [*found.values()], [*found], ["usual", "worst", "last", "is_new", "held"]
        )
        return rows.sort_values(["worst", "last"], kind="stable")


def _worst_quarter(errors: "pd.Series[float]") -> float:
    return float(errors.nlargest(math.ceil(len(errors) / 4)).mean())


def has_numbers(run: Run) -> bool:
    """Whether labels are nearer to the truth or further, rather than right or wrong."""
    return run.words.ranks or run.table("estimates", ["label"], item=[])["label"].dtype.kind == "f"
