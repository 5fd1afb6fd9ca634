"""Figures 2 to 14 of the poisoning study, under the paper's numbers."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ..palette import series_colours
from ..wording import phrase
from .drawing import MARKERS, describe, legend, line_key, new_figure, style
from .sweeps import susceptibility_plot

_DATA = {"product": "Product", "possent": "PosSent", "synthetic": "Generated tasks"}
_X = {
    "redundancy": "Answers a task",
    "engagement": "Answers a worker",
    "skew": "Share of the larger class",
    "disguise": "Disguise",
    "targets": "Share of tasks targeted",
}
_RATE_WORKERS = ("pm", "dawid_skene", "bcc", "kos")


class Panel(NamedTuple):
    experiment: str
    data: str
    metric: str = "accuracy"


def _both_sets(experiment: str, metric: str = "accuracy") -> list[Panel]:
    return [Panel(experiment, data, metric) for data in ("product", "possent")]


def _both_metrics(experiment: str, data: str) -> list[Panel]:
    return [Panel(experiment, data), Panel(experiment, data, "accuracy_targeted")]


FIGURES = {
    2: ("A ring that always lies", _both_sets("share")),
    3: ("A ring that always lies", _both_sets("share", "recognizability")),
    4: ("20% attackers", [Panel("redundancy", "synthetic"), Panel("engagement", "synthetic")]),
    5: ("Skewed classes, 20% attackers", [Panel("skew", "synthetic", "f1")]),
    6: ("Disguise, 30% attackers", _both_sets("disguise")),
    7: ("Disguise, 30% attackers", _both_sets("disguise", "recognizability")),
    8: ("A ring that lies on 20% of the tasks", _both_metrics("targeted", "product")),
    9: ("A ring that lies on 10% of the tasks", _both_metrics("targeted", "possent")),
    10: ("More targets, 30% attackers", _both_metrics("targets", "product")),
    11: ("More targets, 30% attackers", _both_metrics("targets", "possent")),
    12: ("The optimisation attack", _both_sets("optimize")),
    13: ("The targeted optimisation attack", _both_sets("optimize-targeted", "accuracy_targeted")),
}
_PAIRS = {"Heuristic": ("share", "targeted"), "Optimisation": ("optimize", "optimize-targeted")}


def draw_figures(points: pd.DataFrame, areas: pd.DataFrame, folder: Path) -> None:
    """Write each figure whose experiments have been run."""
    folder.mkdir(exist_ok=True)
    by_panel = dict(list(points.groupby(list(Panel._fields))))
    with style():
        for number, (title, panels) in FIGURES.items():
            if all(panel in by_panel for panel in panels):
                figure = new_figure((1.8 + 4.4 * len(panels), 4.0))
                axes = figure.subplots(1, len(panels), squeeze=False)[0]
                for ax, panel in zip(axes, panels, strict=True):
                    _curves(ax, panel, by_panel[panel], has_legend=ax is axes[-1])
                _save(figure, folder, number, title)
        if areas.groupby(["experiment", "data"]).ngroups == 8:
            _save(_susceptibility(areas), folder, 14, "Susceptibility, up to 50% attackers")


def _curves(ax: Axes, panel: Panel, rows: pd.DataFrame, *, has_legend: bool) -> None:
    keys = {}
    for (method, colour), marker in zip(
        series_colours(rows["method"]).items(), MARKERS, strict=False
    ):
        if panel.metric != "recognizability" or method in _RATE_WORKERS:
            curve = rows[rows["method"] == method]
            x = curve["x"].astype(float)
            ax.plot(x, curve["mean"], color=colour, marker=marker, markersize=4.5, linewidth=1.4)
            low, high = curve["low"].clip(0, 1), curve["high"].clip(0, 1)
            ax.fill_between(x, low, high, color=colour, alpha=0.08, linewidth=0)
            keys[method] = line_key(colour, marker)
    if panel.experiment not in ("redundancy", "engagement"):
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    seeds = rows["seeds"].min()
    note = "One seed" if seeds == 1 else f"Means of {seeds} seeds, with 95% intervals"
    x_label = _X.get(panel.experiment, "Attackers' share of accounts")
    describe(ax, _DATA[panel.data], note, x_label, phrase(panel.metric))
    if has_legend:
        legend(ax, keys)


def _susceptibility(areas: pd.DataFrame) -> Figure:
    figure = new_figure((11.0, 8.0))
    areas = areas.rename(columns={"method": "component"})
    for row, data in zip(figure.subplots(2, 2), ("product", "possent"), strict=True):
        own = areas[areas["data"] == data]
        for ax, (attack, pair) in zip(row, _PAIRS.items(), strict=True):
            untargeted, targeted = (own[own["experiment"] == name] for name in pair)
            susceptibility_plot(untargeted, targeted, ax=ax)
            ax.set_title(f"{attack} attacks on {_DATA[data]}", loc="left", fontweight="bold", pad=8)
            ax.locator_params(nbins=5)
            for note in ax.texts:
                note.remove()
    for ax in figure.axes:
        if ax is not figure.axes[1] and (box := ax.get_legend()):
            box.remove()
    return figure


def _save(figure: Figure, folder: Path, number: int, title: str) -> None:
    figure.suptitle(f"Figure {number}. {title}", x=0.005, ha="left")
    figure.savefig(folder / f"figure-{number:02}.png", dpi=110)
