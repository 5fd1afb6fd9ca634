"""Metrics that a run has for each of several populations, set side by side."""

from dataclasses import replace

import pandas as pd

from . import curves
from .run import Run
from .series import Curves
from .sources import colours_of, intents_of


def split_metrics(run: Run) -> pd.DataFrame:
    """A row for each `component`, `metric` and `population`, with its `key` and last `value`."""
    rows = curves.results(run)[0].dropna(subset="value")
    rows = rows.drop_duplicates(["component", "metric"], keep="last").sort_index()
    parts = [run.words.split(key) for key in rows["metric"]]
    rows = rows[["component", "value"]].assign(
        key=rows["metric"],
        metric=[whole for whole, _ in parts],
        population=[population for _, population in parts],
    )
    rows = rows[rows["population"] != ""]
    return rows[rows.groupby(["component", "metric"])["population"].transform("size") > 1]


def by_population(run: Run) -> dict[str, Curves]:
    """For each metric and component, a line for each population. Those that are all 0 have none."""
    found, intents, words = {}, intents_of(run), run.words
    for (metric, component), rows in split_metrics(run).groupby(
        ["metric", "component"], sort=False
    ):
        series = {}
        for key, population in rows[["key", "population"]].itertuples(False, None):
            lines = curves.over_time(run, key, {"component": str(component)})
            (series[population],) = lines.series.values()
        if not any(one["mean"].any() for one in series.values()):
            continue
        colours = colours_of(run, [(name, intents.get(name, "honest")) for name in series])
        found[f"{metric}-{component}"] = replace(
            lines,
            series=series,
            title=f"{words.metric(str(metric)).name} by population: {component}",
            y=words.axis(str(metric)),
            note=words.caption_by_population(str(metric)),
            colours={name: colour for (name, _), colour in colours.items()},
            dashes={},
        )
    return found
