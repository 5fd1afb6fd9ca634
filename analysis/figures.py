"""Figures of a run."""

from pathlib import Path

import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..core.errors import InputError
from ..core.units import DAY
from .run import Run


def metric_over_time(run: Run, ax: Axes) -> Axes:
    """The headline metric for each component, with the timeline's peaks shaded."""
    metrics = run.metrics
    rows = metrics[metrics["metric"] == run.headline]
    if rows.empty:
        raise InputError(f"{run.path} has no {run.headline} to draw")
    for interval in run.info["intervals"]:
        if interval["end"] is not None:
            ax.axvspan(interval["start"] / DAY, interval["end"] / DAY, color="0.9")
    sns.lineplot(rows.assign(day=rows["time"] / DAY), x="day", y="value", hue="component", ax=ax)
    ax.set(ylabel=run.headline)
    return ax


def plot(run: Run) -> Path:
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    metric_over_time(run, figure.subplots())
    path = run.path / "figures" / f"{run.headline}.png"
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path, dpi=150)
    return path
