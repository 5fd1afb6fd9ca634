"""What all figures share: the look, the time axis, and users' text kept as text."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from textwrap import wrap
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from ...core.units import DAY
from ..chart import Timeline
from ..palette import GRID, INK, MUTED, SERIES_COLOURS
from ..wording import shortened

SIZE = (9.0, 4.8)
MARKERS = "os^Dv<>P"
DASHES = ("-", "--", ":", "-.", (0, (7, 2, 1, 2, 1, 2)))
NARROW = 6.0
"""In a figure of fewer inches across, type is smaller and the legend goes underneath."""
NOTE = "note"
"""The id of the text under a title."""
_LEGEND_ENTRIES = 16


@contextmanager
def style() -> Iterator[None]:
    """Figures made and saved inside this block look like those of `crowdproof plot`."""
    own: dict[Any, Any] = {
        "axes.edgecolor": MUTED,
        "axes.formatter.useoffset": False,
        "axes.axisbelow": True,
        "axes.facecolor": "white",
        "axes.grid": True,
        "axes.labelcolor": INK,
        "axes.linewidth": 0.8,
        "axes.prop_cycle": mpl.cycler(color=SERIES_COLOURS),  # type: ignore[attr-defined]
        "axes.spines.left": False,
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titley": 1.0,  # Left to find a place for each title, Matplotlib measures every tick.
        "figure.constrained_layout.h_pad": 0.12,
        "figure.constrained_layout.w_pad": 0.12,
        "figure.constrained_layout.use": True,
        "figure.figsize": SIZE,
        "font.sans-serif": ["Arial", "DejaVu Sans", "Liberation Sans", "sans-serif"],
        "font.size": 10.5,
        "grid.color": GRID,
        "lines.linewidth": 2,
        "lines.markersize": 5,
        "lines.solid_capstyle": "round",
        "pdf.fonttype": 42,
        "savefig.dpi": 150,
        "svg.fonttype": "none",
        "text.color": INK,
        "xtick.bottom": False,
        "xtick.color": MUTED,
        "ytick.left": False,
        "ytick.color": MUTED,
    }
    with mpl.rc_context(own):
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
    """A title, a few lines under it that say how to read the figure, and the axes' labels."""
    size, (width, height) = mpl.rcParams["font.size"], room(ax)

    def lines(text: str, inches: float, scale: float, most: int) -> list[str]:
        letters = max(int(inches * 72 / (0.56 * size * scale)), 12)
        found = wrap(shortened(text, 400), letters, max_lines=most, placeholder="…")
        return [literal(line, 400) for line in found]

    notes = lines(note, width - 1, 0.8, 4)
    pad = 8 + size * (0.3 + len(notes)) * bool(notes)
    ax.set_title("\n".join(lines(title, width - 1, 1.3, 2)), loc="left", fontweight="bold", pad=pad)
    for earlier in [text for text in ax.texts if text.get_gid() == NOTE]:
        earlier.remove()
    if notes:
        ax.annotate(
            "\n".join(notes), (0, 1), (0, 7), "axes fraction", "offset points",
            color=MUTED, fontsize="small", gid=NOTE, in_layout=False,
        )  # fmt: skip
    upright = lines(y, height - 1.2, 1, 3)
    if len(upright) > 1 and " (" in y:
        name, unit = y.rsplit(" (", 1)
        upright = [*lines(name, height - 0.6, 1, 2), *lines(f"({unit}", height - 0.6, 1, 2)]
    ax.set(xlabel=literal(x, 70), ylabel="\n".join(upright))
    return ax


def room(ax: Axes) -> tuple[float, float]:
    """Roughly the inches that a panel has, with its labels. The layout is yet to be made."""
    width, height = (side / ax.figure.dpi for side in ax.figure.bbox.size)
    if (cell := ax.get_subplotspec()) is None:
        return width, height
    rows, columns = cell.get_gridspec().get_geometry()
    return width * len(cell.colspan) / columns, height * len(cell.rowspan) / rows


def legend(ax: Axes, entries: Mapping[str, Artist], title: str = "") -> None:
    """Beside the axes, or under those of a narrow figure, where it hides nothing."""
    shown = list(entries.items())[:_LEGEND_ENTRIES]
    if len(entries) > len(shown):
        shown.append((f"and {len(entries) - len(shown):,} more", Patch(visible=False)))
    if not shown:
        return
    # Older Matplotlib leaves out a label that starts with an underscore, so they are set after.
    keys = [artist for _, artist in shown], ["-"] * len(shown)
    look: dict[str, Any] = {"title": literal(title, 36) or None, "frameon": False}
    width = room(ax)[0]
    # The other panels of a grid may not have been added yet.
    is_alone = len(ax.figure.axes) == 1 and width * ax.figure.dpi > ax.figure.bbox.width - 1
    if width < NARROW and is_alone and ax.figure.get_constrained_layout():
        longest = min(max(len(name) for name, _ in shown), 40)
        columns = int(width * 72 / (mpl.rcParams["font.size"] * (0.55 * longest + 4)))
        look |= {"ncols": max(columns, 1), "columnspacing": 1.2}
        box = ax.figure.legend(*keys, loc="outside lower center", **look)
    else:
        look |= {"bbox_to_anchor": (1.01, 1), "borderaxespad": 0, "alignment": "left"}
        box = ax.legend(*keys, loc="upper left", **look)
    for text, (name, _) in zip(box.get_texts(), shown, strict=True):
        text.set_text(literal(name, 40))


def line_key(colour: str, marker: str = "", **more: Any) -> Line2D:
    key = Line2D([], [], color=colour, marker=marker)
    key.set(**more)
    return key


def time_axis(ax: Axes, time: Timeline) -> dict[str, Artist]:
    """Days since the start, named by date if the run has dates. Returns the legend's entries."""
    keys: dict[str, Artist] = {}
    instants = list(dict.fromkeys(one["name"] for one in time.shaded if one["end"] is None))
    for one in time.shaded:
        if one["end"] is None:
            dashes = DASHES[1:][(instants.index(one["name"]) + 1) % (len(DASHES) - 1)]
            keys[one["name"]] = ax.axvline(one["start"] / DAY, color=MUTED, ls=dashes, lw=1.2)
        else:
            ends = one["start"] / DAY, one["end"] / DAY
            keys[one["name"]] = ax.axvspan(*ends, color=one["shade"], lw=0, zorder=0.1)
    name, starts = time.ticks
    if starts:
        (keys[name],) = ax.plot(
            [start / DAY for start in starts], [1] * len(starts), linestyle="", marker=2, mew=0.7,
            color=MUTED, markersize=3.5, clip_on=False,
            transform=ax.get_xaxis_transform(), scaley=False,
        )  # fmt: skip
    (start, end), calendar = time.span, time.calendar
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    if calendar.start:
        _date_ticks(ax, calendar.start, start / DAY, max(end, start + 60) / DAY)
    ax.set(xlim=[limit / DAY for limit in time.limits], xlabel=calendar.axis)
    ax.grid(False, axis="x")
    return keys


def _date_ticks(ax: Axes, origin: datetime, first: float, last: float) -> None:
    """The data stay in days, so that what a user adds to the axes lands in its place."""
    from matplotlib import dates

    zero = float(dates.date2num(origin))  # type: ignore[no-untyped-call]
    most = 5 if room(ax)[0] < NARROW else 8
    locator = dates.AutoDateLocator(minticks=2, maxticks=most)  # type: ignore[no-untyped-call]
    ends = dates.num2date([zero + first, zero + last])  # type: ignore[no-untyped-call]
    ticks = locator.tick_values(*ends)  # type: ignore[no-untyped-call]
    places = [one for one in ticks if first <= one - zero <= last]
    moments = dates.num2date(places)  # type: ignore[no-untyped-call]
    labels, earlier = [], ""
    for moment in moments:
        tick, context = f"{moment.day} {moment:%b}", f"{moment:%Y}"
        if any(one.hour or one.minute for one in moments):
            tick, context = f"{moment:%H:%M}", f"{tick} {context}"
        labels.append(tick if context == earlier else f"{tick}\n{context}")
        earlier = context
    ax.set_xticks([place - zero for place in places], labels)
