"""What all figures share: the look, the time axis, and users' text kept as text."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from ...core.units import DAY
from ..palette import GRID, INK, MUTED, SERIES_COLOURS, SHADE
from ..sources import Source, peaks, span_of
from ..wording import shortened

SIZE = (9.0, 4.8)
MARKERS = "os^Dv<>P"
_LEGEND_ENTRIES = 16


@contextmanager
def style() -> Iterator[None]:
    """Figures made and saved inside this block look like those of `crowdproof plot`."""
    own = {
        "axes.edgecolor": MUTED,
        "axes.formatter.useoffset": False,
        "axes.labelcolor": INK,
        "axes.linewidth": 0.8,
        "axes.prop_cycle": mpl.cycler(color=SERIES_COLOURS),  # type: ignore[attr-defined]
        "axes.spines.left": False,
        "axes.spines.right": False,
        "axes.spines.top": False,
        "figure.constrained_layout.h_pad": 0.12,
        "figure.constrained_layout.w_pad": 0.12,
        "figure.constrained_layout.use": True,
        "figure.figsize": SIZE,
        "font.size": 10.5,
        "grid.color": GRID,
        "pdf.fonttype": 42,
        "savefig.dpi": 150,
        "svg.fonttype": "none",
        "text.color": INK,
        "xtick.color": MUTED,
        "ytick.color": MUTED,
    }
    with mpl.rc_context(sns.axes_style("whitegrid") | own):
        yield


def new_figure(size: tuple[float, float] = SIZE) -> Figure:
    """One that pyplot does not know of, so it needs no screen and no closing."""
    return Figure(figsize=size, layout="constrained")


def axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    with style():
        return pyplot.subplots()[1]


def literal(text: object, most: int = 100) -> str:
    """Matplotlib would read what stands between two dollar signs as a formula."""
    return shortened(text, most).replace("$", r"\$")


def describe(ax: Axes, title: str, note: str = "", x: str = "", y: str = "") -> Axes:
    """A title, a line under it that says how to read the figure, and the axes' labels."""
    ax.set_title(literal(title, 80), loc="left", fontweight="bold", pad=22 if note else 8)
    if note:
        ax.annotate(
            literal(note, 125), (0, 1), (0, 7), "axes fraction", "offset points",
            color=MUTED, fontsize="small",
        )  # fmt: skip
    ax.set(xlabel=literal(x, 70), ylabel=literal(y, 50))
    return ax


def legend(ax: Axes, entries: Mapping[str, Artist], title: str = "") -> None:
    """Beside the axes, where it hides nothing."""
    shown = list(entries.items())[:_LEGEND_ENTRIES]
    if len(entries) > len(shown):
        shown.append((f"and {len(entries) - len(shown):,} more", Patch(visible=False)))
    if not shown:
        return
    # Older Matplotlib leaves out a label that starts with an underscore, so they are set after.
    box = ax.legend(
        [artist for _, artist in shown], ["-"] * len(shown), title=literal(title, 36) or None,
        loc="upper left", bbox_to_anchor=(1.01, 1), borderaxespad=0, frameon=False,
        alignment="left",
    )  # fmt: skip
    for text, (name, _) in zip(box.get_texts(), shown, strict=True):
        text.set_text(literal(name, 40))


def line_key(colour: str, marker: str = "", **more: Any) -> Line2D:
    key = Line2D([], [], color=colour, marker=marker, linewidth=2, markersize=5)
    key.set(**more)
    return key


def time_axis(ax: Axes, source: Source, span: Sequence[float] | None = None) -> dict[str, Artist]:
    """Time in days, with the timeline behind it. Returns the timeline's legend entries."""
    start, end = span or span_of(source)
    keys: dict[str, Artist] = {}
    for peak in peaks(source):
        if peak["start"] > end or (peak["end"] or peak["start"]) < start:
            continue
        if peak["end"] is None:
            keys[peak["name"]] = ax.axvline(peak["start"] / DAY, color=MUTED, ls=":", lw=1.2)
        else:
            keys[peak["name"]] = ax.axvspan(
                peak["start"] / DAY, peak["end"] / DAY, color=SHADE, linewidth=0, zorder=0.1
            )
    margin = max(end - start, 1) / 80
    ax.set(xlim=((start - margin) / DAY, (end + margin) / DAY), xlabel="Time (days)")
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    ax.grid(False, axis="x")
    return keys
