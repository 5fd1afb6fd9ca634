"""The Sobol' indices of a sweep."""

import numpy as np
from matplotlib.axes import Axes

from ..curves import NothingToDrawError
from ..palette import MUTED, SERIES_COLOURS
from ..sources import words_of
from ..sweep import WHEN, Label, Sweep
from .drawing import axes, describe, legend, line_key, literal

_MARKS = {"first": ("Alone", "o", -0.14), "total": ("With interactions", "s", 0.14)}


def sensitivity_plot(
    sweep: Sweep,
    metric: str | None = None,
    *,
    where: dict[str, Label] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each parameter's share of a metric's variance, the largest first.

    `where` chooses a `component`, and a `case` if there are cases; by default the first.
    """
    metric = metric or sweep.headline
    choices = panels(sweep, metric)
    chosen = next((one for one in choices if (where or {}).items() <= one.items()), None)
    if chosen is None:
        raise NothingToDrawError(f"the sweep has no Sobol' indices of {metric} to draw")
    rows = sweep.sensitivity(metric)
    for column, value in chosen.items():
        rows = rows[rows[column] == value]
    rows, ax, keys = rows.sort_values("total", ascending=False), axes(ax), {}
    for colour, (index, (name, marker, shift)) in zip(SERIES_COLOURS, _MARKS.items(), strict=False):
        places = np.arange(len(rows)) + shift
        ax.hlines(places, rows[f"{index}_low"], rows[f"{index}_high"], color=colour, lw=1.6)
        ax.plot(rows[index], places, marker, color=colour)
        keys[name] = line_key(colour, marker)
    ax.axvline(0, color=MUTED, lw=0.8)
    ax.set_yticks(range(len(rows)), [literal(name, 44) for name in rows["parameter"]])
    left, right = ax.get_xlim()
    ax.set(ylim=(len(rows) - 0.5, -0.5), xlim=(min(left, -0.03), max(right, 1.03)))
    ax.grid(False, axis="y")
    legend(ax, keys)
    outcome = f"{words_of(sweep).spoken(metric)} {WHEN[sweep.by]}"
    title = f"{', '.join(map(str, chosen.values()))}: what moves {outcome}"
    return describe(ax, title, "Sobol' indices, with 95% intervals.", "Share of the variance")


def panels(sweep: Sweep, metric: str) -> list[dict[str, Label]]:
    """Each case and component that has indices of the metric."""
    rows = sweep.sensitivity()
    keys = [key for key in ("case", "component") if key in rows]
    found = rows.loc[rows["metric"] == metric, keys].drop_duplicates()
    return [dict(zip(keys, row, strict=True)) for row in found.itertuples(index=False)]
