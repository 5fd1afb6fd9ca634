"""Figures of a sweep: curves, heat maps and susceptibility."""

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from ...core.errors import InputError
from ..curves import When, Where, along, grid, heading, outcome, short_path, titled
from ..palette import MUTED, series_colours
from ..samples import sampled_paths, scatter
from ..sources import words_of
from ..sweep import Sweep
from .drawing import MARKERS, axes, describe, legend, line_key, literal
from .timelines import draw_curves


def sweep_curves(
    sweep: Sweep,
    parameter: str | None = None,
    metric: str | None = None,
    *,
    where: Where | None = None,
    when: When = "end",
    ax: Axes | None = None,
) -> Axes:
    """A metric's last (or worst) value against a parameter, with bands across seeds.

    There is a line for each component and each setting that `where` leaves open. A sample
    from ranges has a point for each setting instead.
    """
    if sweep.is_sampled:
        curves = scatter(sweep, parameter or sampled_paths(sweep)[0], metric, where)
    else:
        curves = along(sweep, parameter, metric, where, when)
    ax = axes(ax)
    legend(ax, draw_curves(ax, curves), curves.legend)
    if curves.x.endswith(".share") and sweep.positions(curves.x):
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    return ax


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
    """A metric's mean over two parameters, or a parameter and `component`. Dark is bad.

    All maps of one sweep and metric share a colour scale.
    """
    import seaborn as sns  # It takes a second, which other figures need not wait for.

    metric, words = metric or sweep.headline, words_of(sweep)
    means, everywhere = grid(sweep, x, y, metric, where, when), outcome(sweep, metric, when=when)
    ax = axes(ax)
    sns.heatmap(
        means.rename(index=literal, columns=literal).iloc[::-1], ax=ax,
        cmap="cividis_r" if words.is_harm(metric) else "cividis",
        vmin=everywhere["mean"].min(), vmax=everywhere["mean"].max(), linewidths=1.5,
        annot=means.shape[0] <= 12 and means.shape[1] <= 10, annot_kws={"size": "small"},
        fmt=",.0f" if means.abs().max().max() >= 100 else ".2f",
        cbar_kws={"label": literal(words.axis(metric))},
    )  # fmt: skip
    ax.tick_params(axis="y", rotation=0)
    ax.grid(False)
    title = titled(heading(sweep, metric, when), where)
    return describe(ax, title, "Means over seeds. Darker is worse.", x, short_path(y))


def susceptibility_plot(
    first: pd.DataFrame,
    second: pd.DataFrame | None = None,
    *,
    labels: tuple[str, str] = ("Untargeted attack", "Targeted attack"),
    ax: Axes | None = None,
) -> Axes:
    """Each component's susceptibility to one attack, or to one against another.

    Each frame is as `Sweep.susceptibility` gives it, with one row for each component. With two,
    a line joins the components that no other beats on both.
    """
    sides = [side.set_index("component") for side in (first, second) if side is not None]
    if not all(side.index.is_unique for side in sides):
        raise InputError(
            "give one row for each component: select a setting of the other parameters"
        )
    points = pd.DataFrame(
        {axis: side["mean"] for axis, side in zip("xy", sides, strict=False)}
    ).dropna()
    if points.empty:
        raise InputError("there is no component with a susceptibility to each attack")
    errors = [(side["high"] - side["mean"]).fillna(0) for side in sides]
    colours, ax = series_colours(sides[0].index), axes(ax)
    if second is None:
        means = points["x"].sort_values()
        rows = range(len(means))
        ax.barh(
            rows,
            means,
            0.6,
            xerr=errors[0][means.index],
            color=[colours[name] for name in means.index],
            ecolor=MUTED,
        )
        ax.set_yticks(rows, [literal(name, 30) for name in means.index])
        ax.set_ylim(len(means) - 0.4, -0.6)
        ax.grid(False, axis="y")
        note = "One minus the metric's mean over the swept range. Shorter is more robust."
        return describe(ax, "Susceptibility", note, "Susceptibility")
    keys: dict[str, Artist] = {}
    for place, (name, x, y) in enumerate(points.itertuples(name=None)):
        colour, marker = colours[name], MARKERS[place % len(MARKERS)]
        ax.errorbar(x, y, errors[1][name], errors[0][name], marker, color=colour, ms=9, lw=1)
        keys[name] = line_key(colour, marker, linewidth=0, markersize=8)
    ranked = points.sort_values(["x", "y"])
    unbeaten = ranked[ranked["y"] < ranked["y"].cummin().shift(fill_value=float("inf"))]
    keys["unbeaten on both"] = ax.plot(
        unbeaten["x"],
        unbeaten["y"],
        "o--",
        color=MUTED,
        linewidth=1,
        markersize=17,
        fillstyle="none",
    )[0]
    ax.margins(0.1)
    legend(ax, keys)
    note = "One minus the metric's mean over the swept range. Bottom left is most robust."
    return describe(ax, "Susceptibility", note, *labels)
