"""Metrics that a run has for each of several populations, set side by side."""

from dataclasses import replace

import pandas as pd

from . import curves
from .chart import Axis, Chart
from .run import WORLD, Run
from .series import on_one_scale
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


def by_population(run: Run) -> dict[str, Chart]:
    """For each metric and component, a line for each population. Those that are all 0 have none."""
    found, intents, words = {}, intents_of(run), run.words
    for (metric, component), rows in split_metrics(run).groupby(
        ["metric", "component"], sort=False
    ):
        charts = {
            population: curves.over_time(run, key, {"component": str(component)})
            for key, population in rows[["key", "population"]].itertuples(False, None)
        }
        colours = colours_of(run, [(name, intents.get(name, "honest")) for name in charts])
        series = [
            replace(one, name=name, colour=colour, x=one.x if charts[name].timeline else [name])
            for (name, _), colour in colours.items()
            for one in charts[name].series
        ]
        if any(one.rows["y"].any() for one in series):
            chart = Chart(
                f"{words.metric(str(metric)).name} by population"
                + f": {component}" * (component != WORLD),
                Axis(),
                Axis(words.axis(str(metric))),
                series,
                words.caption_by_population(str(metric)),
                timeline=next(iter(charts.values())).timeline,
            )
            (found[f"{metric}-{component}"],) = on_one_scale([chart])
    return found
