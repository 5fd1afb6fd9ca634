"""Lays panels out in figures, and writes those to files."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from ...core.errors import InputError
from ...core.outputs import Folder
from ...core.run_folder import FIGURES
from ..chart import Chart, HeatMap, NothingToDrawError
from .charts import draw
from .drawing import NARROW, NOTE, SIZE, new_figure, style

FORMATS = ("png", "svg", "pdf")
SMALLEST, LARGEST = 2.0, 30.0
"""A figure's sides, in inches."""
_PANELS = 24
_INCHES = {"in": 1, "cm": 1 / 2.54, "mm": 1 / 25.4}
_QUICK_PNG: dict[str, Any] = {"pil_kwargs": {"compress_level": 1}}
_SMALL_TYPE: dict[Any, Any] = {
    "font.size": 8, "axes.titlesize": 9, "figure.constrained_layout.h_pad": 0.04,
    "figure.constrained_layout.w_pad": 0.04, "lines.linewidth": 1.2, "lines.markersize": 3,
}  # fmt: skip

Size = tuple[float, float]
Panel = Chart | HeatMap | Callable[..., Axes]
"""A chart, or a figure function that lacks only its `ax`."""


@dataclass(frozen=True)
class Sheet:
    """The panels of one file, by the names that they have in files of their own."""

    name: str
    panels: Mapping[str, Panel]
    size: Size = SIZE
    """Of a figure with one panel."""
    below: Chart | None = None
    """A low panel under the only one, on the same time axis."""

    def apart(self, size: Size | None) -> Iterator["Sheet"]:
        for name, panel in self.panels.items():
            stem = f"{self.name}-{name}" if name else self.name
            yield replace(self, name=stem, panels={name: panel}, size=size or self.size, below=None)

    def draw(self) -> Figure:
        panels = list(self.panels.values())[:_PANELS]
        if self.below is not None:
            figure = new_figure((self.size[0], self.size[1] + 1.2))
            upper, lower = figure.subplots(2, height_ratios=(2.3, 1), sharex=True)
            _draw(panels[0], upper).set_xlabel("")
            draw(self.below, lower)
            figure.align_ylabels()
            return figure
        columns = 1 if len(panels) <= 3 else 2
        rows = math.ceil(len(panels) / columns)
        several = (self.size[0] if columns == 1 else 15, 3.6 * rows)
        figure = new_figure(self.size if len(panels) == 1 else several)
        cells = figure.add_gridspec(rows, columns, hspace=0.06)
        for place, panel in enumerate(panels):
            _draw(panel, figure.add_subplot(cells[place]))
        return figure


def _draw(panel: Panel, ax: Axes) -> Axes:
    return panel(ax=ax) if callable(panel) else draw(panel, ax)


def parse_size(size: str | Size) -> Size:
    """Inches from `3.5x2.5`, `85x60mm` or a pair of inches."""
    if isinstance(size, str):
        side = r"\s*(\d*\.?\d+)\s*(in|cm|mm)?\s*"
        if not (match := re.fullmatch(f"{side}[x\u00d7,]{side}", size.lower())):
            raise InputError(
                f"{size[:40]!r} is not a size. Write a width and a height, as in 3.5x2.5 (inches), "
                "8.5x6cm or 85x60mm."
            )
        first, second = match[2] or match[4] or "in", match[4] or match[2] or "in"
        size = float(match[1]) * _INCHES[first], float(match[3]) * _INCHES[second]
    if not all(SMALLEST <= side <= LARGEST for side in size):
        raise InputError(
            f"a figure's sides are from {SMALLEST:g} to {LARGEST:g} inches ({SMALLEST * 25.4:.0f} "
            f"to {LARGEST * 25.4:.0f} mm), not {size[0]:.3g} by {size[1]:.3g} inches"
        )
    return size


def write(
    sheets: Iterable[Sheet],
    source: Path,
    out: str | Path | None,
    *,
    format: str,
    force: bool,
    size: str | Size | None = None,
    titles: bool = True,
) -> list[Path]:
    """With a `size` or without `titles`, each panel gets a file, whose name says what it shows."""
    format = format.lower().lstrip(".")
    if format not in FORMATS:
        raise InputError(f"there is no format '{format}'. Choose from: {', '.join(FORMATS)}.")
    inches = None if size is None else parse_size(size)
    if inches or not titles:
        sheets = [one for sheet in sheets for one in sheet.apart(inches)]
    folder = source / FIGURES if out is None else Path(out)
    planned: dict[Path, Sheet] = {}
    for sheet in filter(lambda one: one.panels, sheets):
        stem = re.sub(r"[^\w-]", "_", sheet.name)[:60]
        while (path := folder / f"{stem}.{format}") in planned:
            stem += "_"
        planned[path] = sheet
    is_inside = folder.resolve() == (source / FIGURES).resolve()
    files, prefix = (Folder(source), f"{FIGURES}/") if is_inside else (Folder(folder), "")
    files.check([prefix + path.name for path in planned], force=force)
    look = dict(_SMALL_TYPE) if inches and inches[0] < NARROW else {}
    if inches:
        look["savefig.dpi"] = 300 if max(inches) <= 12 else 150
    drawn = {}
    with style(), mpl.rc_context(look):
        for path, sheet in planned.items():
            with suppress(NothingToDrawError):
                drawn[path] = _content(sheet.draw(), format, titles=titles)
    if drawn:  # Together, so that the command can run again if it is killed.
        files.save({prefix + path.name: content for path, content in drawn.items()}, force=True)
    return list(drawn)


def _content(figure: Figure, format: str, *, titles: bool) -> bytes:
    for ax in () if titles else figure.axes:
        ax.set_title("", loc="left", pad=0)
        for note in [text for text in ax.texts if text.get_gid() == NOTE]:
            note.remove()
    # Left to `savefig`, the layout would cost a whole drawing of its own.
    figure.set_dpi(mpl.rcParams["savefig.dpi"])
    FigureCanvasAgg(figure)  # Layout and drawing then share a renderer, which measures a text once.
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    with mpl.rc_context({"figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)
        figure.savefig(content := BytesIO(), format=format, **_QUICK_PNG if format == "png" else {})
    return content.getvalue()
