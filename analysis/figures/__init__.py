"""Matplotlib figures. Each draws on `ax`, or on a new figure, and returns the axes."""

import pandas as pd
from matplotlib.axes import Axes

from .. import crowd_charts, curves, sweep_charts
from ..chart import NothingToDrawError
from ..curves import When, Where
from ..detection import Detection
from ..palette import INTENT_COLOURS, series_colours
from ..run import Run
from ..sources import Source
from ..sweep import Sweep
from .agents import agent_raster
from .charts import draw
from .drawing import new_figure, style
from .files import plot_run, plot_sweep
from .life import agent_life

__all__ = [
    "INTENT_COLOURS", "NothingToDrawError", "agent_life", "agent_raster", "detection_roc",
    "flipped_items", "load_over_time", "metric_over_time", "new_figure", "plot_run", "plot_sweep",
    "series_colours", "style", "susceptibility_plot", "sweep_curves", "sweep_heat_map",
    "trust_by_intent",
]  # fmt: skip


def metric_over_time(
    source: Source, metric: str | None = None, *, where: Where | None = None, ax: Axes | None = None
) -> Axes:
    """A metric (by default the headline) for each component, with the timeline shaded.

    `source` is a run, several runs or a sweep. Seeds of one scenario share a line and a band.
    """
    return draw(curves.over_time(source, metric, where), ax)


def load_over_time(run: Run, *, ax: Axes | None = None) -> Axes:
    """How many answers came in from each population."""
    return draw(crowd_charts.load(run), ax)


def trust_by_intent(run: Run, component: str | None = None, *, ax: Axes | None = None) -> Axes:
    """How far a component (by default the first) trusted each population, under each intent."""
    return draw(crowd_charts.trust(run, component), ax)


def detection_roc(run: Run, *, population: str | None = None, ax: Axes | None = None) -> Axes:
    """What each threshold on each component's trust would catch, and at what cost.

    Each population has its own curves, since many who are easy to catch would hide a ring.
    """
    return draw(crowd_charts.detection(run, Detection.of(run), population), ax)


def flipped_items(run: Run, component: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The items that end with a wrong label, by their share of answers from malicious accounts.

    For scales, numbers and ranks, it shows each estimate against the truth.
    """
    return draw(crowd_charts.items(run, component), ax)


def sweep_curves(
    sweep: Sweep,
    parameter: str | None = None,
    metric: str | None = None,
    *,
    where: Where | None = None,
    when: When = "end",
    ax: Axes | None = None,
) -> Axes:
    """A metric against a parameter, with a line for each setting that `where` leaves open."""
    return draw(sweep_charts.along(sweep, parameter, metric, where, when), ax)


def sweep_heat_map(
    sweep: Sweep,
    x: str,
    y: str,
    metric: str | None = None,
    *,
    where: Where | None = None,
    when: When = "end",
    ax: Axes | None = None,
) -> Axes:
    """A metric's mean over two parameters, or over a parameter and `component`. Dark is bad."""
    return draw(sweep_charts.heat_map(sweep, x, y, metric, where, when), ax)


def susceptibility_plot(
    first: pd.DataFrame,
    second: pd.DataFrame | None = None,
    *,
    labels: tuple[str, str] = ("Untargeted attack", "Targeted attack"),
    ax: Axes | None = None,
) -> Axes:
    """Each component's susceptibility to one attack, or to one against another.

    Each frame comes from `Sweep.susceptibility`, and has one row for each component. With two,
    a line joins the components that no other beats on both.
    """
    return draw(sweep_charts.susceptibility(first, second, labels), ax)
