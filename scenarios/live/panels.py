"""The charts of the live page."""

import base64
from io import BytesIO

import pandas as pd
from matplotlib.figure import Figure

from ...analysis import figures
from ...analysis.chart import Axis, Chart, Series, Timeline
from ...analysis.figures import charts
from ...analysis.palette import population_colours, series_colours
from ...analysis.sources import shaded
from ...analysis.times import Calendar
from ...analysis.wording import phrase
from ...analysis.words import Words
from ...core.units import DAY
from ..recording import described
from ..timeline import intervals
from .watched import Watched


def words_of(run: Watched) -> Words:
    return Words.of(described(run.settings), run.settings.plain(), run.world.crowd.groups)


def draw(run: Watched, metrics: pd.DataFrame, metric: str) -> Figure:
    words, groups = words_of(run), run.world.crowd.groups
    intents = {name: str(group.settings.intent) for name, group in groups.items()}
    by_pair = population_colours(intents.items(), list(groups), intents)
    colours = {name: by_pair[name, intent] for name, intent in intents.items()}
    calendar, span = Calendar.of(described(run.settings)), (0, run.duration)
    timeline = shaded(intervals(run.settings.timeline, run.duration), span, calendar)
    with figures.style():
        figure = figures.new_figure((8, 7.2))
        top, middle, bottom = figure.subplots(3, height_ratios=(1.6, 1, 1))
        charts.draw(_metric(run, metrics[metrics["metric"] == metric], metric, timeline), top)
        charts.draw(_sizes(run, colours, words, Timeline(span, calendar, [])), middle)
        charts.draw(_accounts(run, colours, words), bottom)
    return figure


def as_address(figure: Figure) -> str:
    """The figure as an image's `src`, which needs no script to show."""
    figure.savefig(content := BytesIO(), format="png", dpi=100)
    return f"data:image/png;base64,{base64.b64encode(content.getvalue()).decode()}"


def _metric(run: Watched, rows: pd.DataFrame, metric: str, timeline: Timeline) -> Chart:
    colours, words = series_colours([*run.settings.components, *rows["component"]]), words_of(run)
    series = [
        Series(str(name), own["time"] / DAY, own["value"], colours[str(name)], symbol="circle")
        for name, own in rows.groupby("component", sort=False)
    ]
    title = words.metric(metric).name + ("" if series else ": not measured yet")
    return Chart(title, Axis(), Axis(words.axis(metric)), series, timeline=timeline)


def _sizes(run: Watched, colours: dict[str, str], words: Words, timeline: Timeline) -> Chart:
    counts = pd.DataFrame(run.headcounts).T
    edges = [0, *(counts.index / DAY)]
    series = [
        Series(f"{name}: {counts[name].iloc[-1]:,}", edges, counts[name], colour, mark="stack")
        for name, colour in colours.items()
    ]
    return Chart("", Axis(), Axis(phrase(words.plural(words.agent))), series, timeline=timeline)


def _accounts(run: Watched, colours: dict[str, str], words: Words) -> Chart:
    """A dot for each account, at the first component's trust in it, or else at its fallibility."""
    scores = run.table("scores")
    judge = scores["component"].iloc[0] if len(scores) else None
    trust = scores[scores["component"] == judge].groupby("agent")["score"].last()
    if not trust.index.isin([one.unique_id for own in run.accounts.values() for one in own]).any():
        judge = None
    series = []
    for name, members in run.accounts.items():
        ids, turns = [one.unique_id for one in members], [float(one.turns) for one in members]
        heights = trust.reindex(ids) if judge else [one.fallibility for one in members]
        series.append(Series("", turns, heights, colours[name], mark="points", size=0.8))
    height = Axis(f"Trust, by {judge}" if judge else "Fallibility", limits=(-0.03, 1.03))
    return Chart("", Axis(f"{phrase(words.plural(words.turn))} so far"), height, series)
