"""The charts of metrics, which the reports on runs and on sweeps share."""

import math
from collections.abc import Callable, Sequence

import pandas as pd

from .. import curves, sources
from ..chart import Chart, drawable
from ..run import WORLD
from ..sources import Source
from ..wording import counted, number
from ..words import Words
from .charts import SERIES

_METRICS = 40
_POINTS = 3_000


class Metrics:
    """Chooses a source's charts, and keeps note of what it leaves out."""

    def __init__(self, source: Source, share: float) -> None:
        self.source, self.share = source, share
        self.points = int(_POINTS * share)
        """In one chart."""
        self.rows = curves.results(source)[0]
        self.words = sources.words_of(source)
        self.left_out: dict[str, None] = {}

    def panels(self, charts: Sequence[Chart], metric: str = "") -> list[Chart]:
        """As many as the page has room for. Those of a `metric` are one for each setting."""
        most = max(int(curves.PANELS * self.share), 2)
        sizes = [len(labels) for labels in curves.choices(self.source, metric).values()]
        if len(charts) > most or len(charts) == most < math.prod(sizes) // max(sizes, default=1):
            self.left_out[f"Of a set of charts, the first {most} are shown."] = None
        return [self._noted(chart) for chart in charts[:most]]

    def further(self, shown: Sequence[str], make: Callable[[str], Chart]) -> list[Chart]:
        """A chart for each metric that moves: those of the components, then those of the world."""
        rows = self.rows[~self.rows["metric"].isin([*shown, *curves.redundant(self.source)])]
        values = rows.groupby("metric")["value"]
        moving = rows[values.transform("max") > values.transform("min")]
        moving = moving.sort_values("component", key=lambda names: names == WORLD, kind="stable")
        names, most = list(moving["metric"].unique()), max(int(_METRICS * self.share), 2)
        still = rows[~rows["metric"].isin(names)].groupby("metric", sort=False)["value"].max()
        said = [
            f"{self.words.spoken(str(key))} ({one:,.6g})" for key, one in still.dropna().items()
        ]
        if said:
            self.left_out[f"These never change, and are not drawn: {', '.join(said)}."] = None
        if len(names) > most:
            self.left_out[f"Charts show {most} of {counted(len(names), 'further metric')}."] = None
        return [self._noted(chart) for name in names[:most] if (chart := drawable(make, name))]

    def _noted(self, chart: Chart) -> Chart:
        if len(chart.series) > SERIES:
            self.left_out[f"A chart shows its first {SERIES} lines at most."] = None
        if chart.readings > max(self.points // min(len(chart.series), SERIES), 20):
            self.left_out["Long lines in charts are thinned, keeping their highs and lows."] = None
        return chart

    def glossary(self) -> pd.DataFrame:
        rows = [
            (self.words.metric(key).name, key, self.words.metric(key).unit, self.words.caption(key))
            for key in self.rows["metric"].unique()
        ]
        return pd.DataFrame(rows, columns=["Metric", "In the tables", "Unit", "Meaning"])


def with_interval(summary: pd.DataFrame, words: Words) -> list[str]:
    """`0.912 ± 0.004` for each row, or the mean alone if there is one seed."""
    return [
        words.number(metric, mean) + (f" ± {number(high - mean)}" if math.isfinite(high) else "")
        for metric, mean, high in summary[["metric", "mean", "high"]].itertuples(False, None)
    ]
