"""What differs between a run and the same seed without a population, or with it honest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .curves import of_components
from .measures import gathered, last_labels, right_and_wrong
from .run import Run
from .statistics import summarize
from .targets import TargetedItems

CHANGED = ["component", "item", "truth", "label", "label_without"]
_KEYS = ["component", "item"]
_VERSIONS = ("", "_without", "_honest")


@dataclass(frozen=True)
class Explanation:
    """One population's part in a run."""

    population: str
    run: Run
    without: Run
    honest: Run
    """The run itself, if the population was honest in it."""
    notes: list[str]
    other_seeds: Sequence[pd.DataFrame] = ()
    """The `harms` of each further seed."""

    @property
    def seeds(self) -> int:
        return 1 + len(self.other_seeds)

    @cached_property
    def targets(self) -> TargetedItems:
        return TargetedItems(self.run, self.population)

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """The `harms` over seeds: their `mean`, in a 95% interval from `low` to `high`."""
        own = harms(self.run, self.without if self.was_honest else self.honest, self.population)
        return summarize(pd.concat([own, *self.other_seeds]), ["component", "on"])

    @property
    def was_honest(self) -> bool:
        return self.honest is self.run

    @property
    def versions(self) -> dict[str, Run]:
        """The three runs, by the ending of their columns."""
        return dict(zip(_VERSIONS, (self.run, self.without, self.honest), strict=True))

    @cached_property
    def labels(self) -> pd.DataFrame:
        """For each component and item: `name`, `truth`, `targeted_by`, and the last `label`,
        `label_without` and `label_honest`. A run that gave none has a missing value."""
        last = [
            last_labels(run).set_index(_KEYS)["label"].rename(f"label{ending}")
            for ending, run in self.versions.items()
        ]
        labels = pd.concat(last, axis=1).reset_index().astype({"item": "int64"})
        columns = ["item", "name", "truth", "targeted_by"]
        items = pd.concat([run.table("items", columns) for run in (self.run, self.without)])
        labels = labels.merge(items.drop_duplicates("item"), how="left", on="item")
        order = {name: place for place, name in enumerate(self.run.info["components"])}
        labels["place"] = labels["component"].map(order)
        return labels.sort_values(["place", "item"], ignore_index=True).drop(columns="place")

    @cached_property
    def changed(self) -> pd.DataFrame:
        """The rows of `labels` that differ without the population, with its number of `answers`
        to the item and how many of those were `wrong`."""
        rows = self.labels[differs(self.labels["label"], self.labels["label_without"])]
        counts = self._answers.groupby("item")[["answers", "wrong"]].sum()
        found = counts.reindex(rows["item"], fill_value=0).astype("int64").set_axis(rows.index)
        return rows.join(found).reset_index(drop=True)

    @cached_property
    def history(self) -> pd.DataFrame:
        """`component`, `metric` and `time`, with `value`, `value_without` and `value_honest`."""
        keys = ["component", "metric", "time"]
        values = [
            run.metrics.groupby(keys, sort=False)["value"].last().rename(f"value{ending}")
            for ending, run in self.versions.items()
        ]
        return pd.concat(values, axis=1).reset_index().sort_values("time", kind="stable")

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """The same at the end, with the `widest_gap` from the run without, and its `time`."""
        gaps = self.history["value"] - self.history["value_without"]
        history = self.history.assign(widest_gap=gaps)
        keys = ["component", "metric"]
        last = history.groupby(keys, sort=False)[[f"value{one}" for one in _VERSIONS]].last()
        by_gap = history.sort_values("widest_gap", key=abs, ascending=False, kind="stable")
        widest = by_gap.drop_duplicates(keys).set_index(keys)[["widest_gap", "time"]]
        return last.join(widest).reset_index()

    @cached_property
    def accounts(self) -> pd.DataFrame:
        """For each of its accounts: `answers`, `wrong` answers, those `on_changed` items, and
        those that are `backing` the changed label, by being equal to it."""
        answers, changed = self._answers, self.changed
        given = pd.MultiIndex.from_frame(answers[["item", "answer"]].astype(object))
        backed = given.isin(list(zip(changed["item"], changed["label"], strict=True)))
        counts = answers.assign(
            on_changed=answers["answers"] * answers["item"].isin(changed["item"]),
            backing=answers["answers"] * backed,
        )
        totals = counts.groupby("agent")[["answers", "wrong", "on_changed", "backing"]].sum()
        names = self.run.table("agents", ["agent", "name"])
        rows = names.merge(totals.astype("int64").reset_index().astype({"agent": "int64"}))
        order = ["backing", "on_changed", "wrong"]
        return rows.sort_values(order, ascending=False, kind="stable", ignore_index=True)

    @cached_property
    def conduct_matters(self) -> bool:
        """Whether anything differs when the population is honest."""
        both = self.history.dropna(subset=["value", "value_honest"])
        return bool(
            differs(self.labels["label"], self.labels["label_honest"]).any()
            or differs(both["value"], both["value_honest"]).any()
        )

    @cached_property
    def _answers(self) -> pd.DataFrame:
        columns = ["agent", "item", "answer", "correct"]
        pieces = self.run.chunks("events", columns, event="answer", population=self.population)
        tallied = (rows.assign(answers=1, wrong=right_and_wrong(rows)[1]) for rows in pieces)
        return gathered(tallied, columns[:3], answers="sum", wrong="sum")


def harms(run: Run, twin: Run, population: str) -> pd.DataFrame:
    """How much worse each `component` did in a run than in its twin, as a `value`.

    `on` the `headline`, that is the mean over the readings. On the population's `targets`, it is
    their mean error at its worst.
    """
    headline, targets = run.headline, TargetedItems(run, population)
    ours, theirs = (
        of_components(one.metrics, headline).groupby(["component", "time"])["value"].last()
        for one in (run, twin)
    )
    rise = (ours - theirs).groupby("component").mean()
    found = {"headline": rise if run.words.is_harm(headline) else -rise}
    ours, theirs = (
        labels.set_index(_KEYS)["worst_error"]
        for labels in (targets.labels, targets.labels_in(twin))
    )
    found["targets"] = (ours - theirs).groupby("component").mean()
    rows = [(name, on, value) for on, own in found.items() for name, value in own.dropna().items()]
    return pd.DataFrame(rows, columns=["component", "on", "value"]).astype({"value": float})


def differs(one: "pd.Series[Any]", other: "pd.Series[Any]") -> "pd.Series[bool]":
    """Two missing values are the same."""
    if one.dtype.kind == other.dtype.kind == "f":
        return pd.Series(~np.isclose(one, other, 1e-9, 1e-12, equal_nan=True), one.index)
    return (one.astype(object) != other.astype(object)) & (one.notna() | other.notna())
