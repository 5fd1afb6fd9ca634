"""Figures 2 to 14 of the poisoning study, under the paper's numbers."""

from dataclasses import replace
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from ..chart import SYMBOLS, Axis, Chart, Series
from ..palette import series_colours
from ..sweep_charts import susceptibility
from ..wording import phrase
from .charts import draw
from .drawing import new_figure, style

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
                charts = [_curves(panel, by_panel[panel]) for panel in panels]
                figure = _figure(charts, (1.8 + 4.4 * len(panels), 4.0))
                _save(figure, folder, number, title)
        if areas.groupby(["experiment", "data"]).ngroups == 8:
            figure = _figure(_susceptibility(areas), (11.0, 8.0))
            _save(figure, folder, 14, "Susceptibility, up to 50% attackers")


def _curves(panel: Panel, rows: pd.DataFrame) -> Chart:
    series = [
        Series(
            method, own["x"].astype(float), own["mean"], colour, low=own["low"].clip(0, 1),
            high=own["high"].clip(0, 1), symbol=symbol,
        )
        for (method, colour), symbol in zip(series_colours(rows["method"]).items(), cycle(SYMBOLS))
        if panel.metric != "recognizability" or method in _RATE_WORKERS
        for own in [rows[rows["method"] == method]]
    ]  # fmt: skip
    seeds = rows["seeds"].min()
    note = "One seed" if seeds == 1 else f"Means of {seeds} seeds, with 95% intervals"
    is_share = panel.experiment not in ("redundancy", "engagement")
    across = Axis(_X.get(panel.experiment, "Attackers' share of accounts"), percent=is_share)
    return Chart(_DATA[panel.data], across, Axis(phrase(panel.metric)), series, note)


def _susceptibility(areas: pd.DataFrame) -> list[Chart]:
    rows = dict(list(areas.rename(columns={"method": "component"}).groupby(["data", "experiment"])))
    labels = "Untargeted attack", "Targeted attack"
    return [
        replace(chart, title=f"{attack} attacks on {_DATA[data]}", note="")
        for data in ("product", "possent")
        for attack, (untargeted, targeted) in _PAIRS.items()
        for chart in [susceptibility(rows[data, untargeted], rows[data, targeted], labels)]
    ]


def _figure(charts: list[Chart], size: tuple[float, float]) -> Figure:
    """The charts share the legend of the one at the top right."""
    figure, columns = new_figure(size), min(len(charts), 2)
    for place, chart in enumerate(charts, 1):
        ax = draw(chart, figure.add_subplot(len(charts) // columns, columns, place))
        if place != columns and (box := ax.get_legend()):
            box.remove()
    return figure


def _save(figure: Figure, folder: Path, number: int, title: str) -> None:
    figure.suptitle(f"Figure {number}. {title}", x=0.005, ha="left")
    figure.savefig(folder / f"figure-{number:02}.png", dpi=110)
