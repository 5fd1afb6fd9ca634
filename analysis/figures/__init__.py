"""Matplotlib figures. Each draws on `ax`, or on a new figure, and returns the axes."""

from ..curves import NothingToDrawError
from ..palette import INTENT_COLOURS, series_colours
from .agents import agent_raster
from .defences import detection_roc, trust_by_intent
from .drawing import new_figure, style
from .files import plot_run, plot_sweep
from .items import flipped_items
from .life import agent_life
from .sweeps import susceptibility_plot, sweep_curves, sweep_heat_map
from .timelines import load_over_time, metric_over_time

__all__ = [
    "INTENT_COLOURS",
    "NothingToDrawError",
    "agent_life",
    "agent_raster",
    "detection_roc",
    "flipped_items",
    "load_over_time",
    "metric_over_time",
    "new_figure",
    "plot_run",
    "plot_sweep",
    "series_colours",
    "style",
    "susceptibility_plot",
    "sweep_curves",
    "sweep_heat_map",
    "trust_by_intent",
]
