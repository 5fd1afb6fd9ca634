"""The charts of metrics, which the reports on runs and on sweeps share."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress

import pandas as pd
from markupsafe import Markup

from .. import curves, sources
from ..curves import NothingToDrawError
from ..run import WORLD
from ..series import Curves, whole_step, y_range
from ..sources import Source
from ..wording import counted, number
from ..words import Words
from . import charts, page

_METRICS = 40
_POINTS = 3_000
"""In one chart."""


class Charts:
    """Draws a source's metrics, and keeps note of what it leaves out."""

    def __init__(self, source: Source, share: float) -> None:
        self.source = source
        self.share = share
        self.rows = curves.results(source)[0]
        self.words = sources.words_of(source)
        self.left_out: dict[str, None] = {}

    def over_time(self, metric: str, *, small: bool = False) -> Markup:
        """Several panels if there are several components and several settings."""
        settings = [None] if small else curves.line_panels(self.source, metric)
        self.count_panels(metric, len(settings))
        found = []
        for where in settings:
            with suppress(NothingToDrawError):
                found.append(curves.over_time(self.source, metric, where))
        if all(one.readings == 1 for one in found):
            return self.drawn([one.side_by_side() for one in found], small=small)
        return self.drawn(found, small=small, timed=True)

    def each(self, panels: Sequence[Curves]) -> Markup:
        """Small charts over time, each on its own scale."""
        most = max(int(curves.PANELS * self.share), 2)
        if len(panels) > most:
            self.left_out[f"Of {len(panels):,} charts by population, {most} are shown."] = None
        return page.grid(
            self.drawn([one], small=True, timed=True) for one in panels[:most] if one.readings > 1
        )

    def further_metrics(self, headlines: Sequence[str]) -> list[str]:
        """Those of the components, then those of the world."""
        rows = self.rows[~self.rows["metric"].isin([*headlines, *curves.redundant(self.source)])]
        # What never changes, over time or between lines, is said in a sentence.
        values = rows.groupby("metric")["value"]
        moving = rows[values.transform("max") > values.transform("min")]
        moving = moving.sort_values("component", key=lambda names: names == WORLD, kind="stable")
        names, most = list(moving["metric"].unique()), max(int(_METRICS * self.share), 2)
        still = rows[~rows["metric"].isin(names)].groupby("metric", sort=False)["value"].max()
        if said := [
            f"{self.words.spoken(str(key))} ({one:,.6g})" for key, one in still.dropna().items()
        ]:
            self.left_out[f"Not drawn, having one value throughout: {', '.join(said)}."] = None
        if len(names) > most:
            self.left_out[f"Charts show {most} of {counted(len(names), 'further metric')}."] = None
        return names[:most]

    def other_metrics(self, headlines: Sequence[str]) -> Markup:
        names = self.further_metrics(headlines)
        return page.grid(self.over_time(name, small=True) for name in names)

    def drawn(
        self, panels: Sequence[Curves], *, small: bool = False, timed: bool = False
    ) -> Markup:
        figures = []
        for panel in panels:
            if small and panel.is_flat and len(panel.series) == 1:
                self.left_out[f"Not drawn, being flat: {panel.title}."] = None
                continue
            lines = min(len(panel.series), charts.SERIES)
            points = max(int(_POINTS * self.share) // lines, 20)
            if len(panel.series) > lines:
                self.left_out[f"A chart shows its first {lines} lines at most."] = None
            if any(len(rows) > points for rows in panel.series.values()):
                self.left_out["Long lines in charts are thinned, keeping their highs and lows."] = (
                    None
                )
            spec = charts.lines(
                panel.series,
                panel.x,
                panel.y,
                colours=panel.colours,
                points=points,
                dashes=panel.dashes,
                joined=panel.joined,
            )
            spec["layout"]["legend"] = {"title": {"text": charts.plain(panel.legend)}}
            spec["layout"]["yaxis"]["range"] = charts.values(y_range(panels))
            if step := whole_step(panels):
                spec["layout"]["yaxis"]["dtick"] = step
            if timed:
                span, calendar = sources.span_of(self.source), sources.calendar_of(self.source)
                charts.on_timeline(spec, sources.peaks(self.source), span, calendar)
            elif panel.x.endswith(".share"):
                spec["layout"]["xaxis"] |= {"tickformat": "~%", "hoverformat": "~%"}
            height = (270 if small else 320 if len(panels) > 1 else 380) + 20 * (lines // 4)
            figures.append(page.chart(spec, panel.title, panel.note, height=height))
        return page.grid(figures) if len(figures) > 1 else Markup("").join(figures)

    def glossary(self) -> Markup:
        rows = [
            (self.words.metric(key).name, key, self.words.metric(key).unit, self.words.caption(key))
            for key in self.rows["metric"].unique()
        ]
        frame = pd.DataFrame(rows, columns=["Metric", "In the tables", "Unit", "Meaning"])
        return page.folded("What each metric means", page.table(frame))

    def count_panels(self, metric: str, shown: int) -> None:
        sizes = [len(labels) for labels in curves.choices(self.source, metric).values()]
        if shown == curves.PANELS < math.prod(sizes) // max(sizes, default=1):
            self.left_out[f"Of the settings' charts, the first {shown} are shown."] = None

    def account(self, more: Sequence[str], *, explored: bool) -> Iterator[Markup]:
        """What the page sampled."""
        yield from map(page.note, [*self.left_out, *more])
        if explored and not more:
            yield page.note("The explorer holds every agent and every event: nothing is sampled.")
        yield page.note("The page is one file. It works offline and fetches nothing.")


def with_interval(summary: pd.DataFrame, words: Words) -> list[str]:
    """`0.912 ± 0.004` for each row, or the mean alone if there is one seed."""
    return [
        words.number(metric, mean) + (f" ± {number(high - mean)}" if math.isfinite(high) else "")
        for metric, mean, high in summary[["metric", "mean", "high"]].itertuples(False, None)
    ]
