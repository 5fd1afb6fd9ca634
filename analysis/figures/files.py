"""Draws every figure that a run or a sweep has the data for, into files."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...core.errors import InputError
from ...core.run_folder import FIGURES, note_drawn
from ...formats.spreadsheet import check_writable
from .. import curves
from ..curves import NothingToDrawError, Where
from ..run import WORLD, Run
from ..sweep import Sweep
from ..wording import phrase
from .agents import agent_life, agent_raster
from .defences import detection_roc, flipped_items, trust_by_intent
from .drawing import SIZE, describe, new_figure, style
from .sweeps import susceptibility_plot, sweep_curves, sweep_heat_map
from .timelines import load_over_time, metric_over_time

FORMATS = ("png", "svg", "pdf")
Panel = Callable[..., Axes]
"""A figure function that lacks only its `ax`."""
Plan = Iterator[tuple[str, Callable[[], Figure]]]


def plot_run(
    run: Run,
    out: str | Path | None = None,
    *,
    agents: Sequence[int | str] = (),
    format: str = "png",
    force: bool = False,
) -> list[Path]:
    """Write a run's figures, or with `agents` each one's life. `out` is by default `figures/`."""
    lives = ((f"agent-{one}", partial(_sheet, [partial(agent_life, run, one)])) for one in agents)
    return _write(lives if agents else _run_plan(run), run.path, out, format, force)


def plot_sweep(
    sweep: Sweep, out: str | Path | None = None, *, format: str = "png", force: bool = False
) -> list[Path]:
    """Write a sweep's figures. `out` is by default `figures/` in its folder."""
    return _write(_sweep_plan(sweep), sweep.path, out, format, force)


def _run_plan(run: Run) -> Plan:
    metrics = run.metrics
    yield run.headline, partial(_headline, run)
    # A metric that stays at zero has nothing to show.
    moving = metrics[(metrics["value"] != 0) & (metrics["metric"] != run.headline)]
    of_components = set(metrics["metric"][metrics["component"] != WORLD])
    panels = {name: partial(metric_over_time, run, name) for name in moving["metric"].unique()}
    judged = [panel for name, panel in panels.items() if name in of_components]
    world = [panel for name, panel in panels.items() if name not in of_components]
    yield "metrics", partial(_sheet, judged)
    yield "load", partial(_sheet, [partial(load_over_time, run), *world])
    yield "agents", partial(_sheet, [partial(agent_raster, run)], (SIZE[0], 6.0))
    components = run.info["components"]
    yield "trust", partial(_sheet, [partial(trust_by_intent, run, name) for name in components])
    yield "detection", partial(_sheet, [partial(detection_roc, run)], (8.0, 5.2))
    yield "flipped", partial(_sheet, [partial(flipped_items, run, name) for name in components])


def _sweep_plan(sweep: Sweep) -> Plan:
    metric = sweep.headline
    if not (sweep.results["metric"] == metric).any():
        return
    free = curves.choices(sweep, metric)
    main = curves.main_parameter(sweep) if sweep.parameters else None
    for when in curves.moments(sweep) if main else ():
        name = metric if when == "end" else f"{metric}-worst"
        draw: Panel = partial(sweep_curves, sweep, main, when=when)
        yield name, partial(_facets, draw, curves.line_panels(sweep, metric, main))
        if maps := curves.heat_maps(sweep):
            panels = [
                partial(sweep_heat_map, sweep, x, y, where=at, when=when) for x, y, at in maps
            ]
            yield f"{name}-heat-map", partial(_sheet, panels)
    if sweep.results["time"][sweep.results["metric"] == metric].nunique() > 1 or not main:
        draw = partial(metric_over_time, sweep)
        yield f"{metric}-over-time", partial(_facets, draw, curves.line_panels(sweep, metric))
    if main and main.endswith(".share") and list(free) == ["component", main]:
        with suppress(InputError):
            areas = sweep.susceptibility(main)
            if metric not in sweep.lower_is_better and areas["mean"].between(0, 1).all():
                size = (SIZE[0], 1.8 + 0.4 * len(areas))
                yield "susceptibility", partial(_sheet, [partial(susceptibility_plot, areas)], size)


def _headline(run: Run) -> Figure:
    """The headline metric, above who was answering at the time."""
    figure = new_figure((SIZE[0], 5.8))
    upper, lower = figure.subplots(2, height_ratios=(2.3, 1), sharex=True)
    metric_over_time(run, ax=upper)
    try:
        load_over_time(run, ax=lower)
    except NothingToDrawError:
        return _sheet([partial(metric_over_time, run)])
    # The scenario's description takes the place of the note, and keeps what that said.
    notes = [run.info["description"], *(text.get_text() for text in upper.texts)]
    for text in upper.texts:
        text.remove()
    name = phrase(run.headline)
    describe(upper, f"{name} over time", " ".join(notes).strip(), y=name)
    figure.align_ylabels()
    return figure


def _facets(draw: Panel, settings: Sequence[Where]) -> Figure:
    figure = _sheet([partial(draw, where=where) for where in settings])
    lows, highs = zip(*(ax.get_ylim() for ax in figure.axes), strict=True)
    for ax in figure.axes:
        ax.set_ylim(min(lows), max(highs))
    return figure


def _sheet(panels: Sequence[Panel], size: tuple[float, float] = SIZE) -> Figure:
    """The panels that have something to draw, in a column or in two."""
    figure, drawn = new_figure(size), list[Axes]()
    panels = panels[:24]
    columns = 1 if len(panels) <= 3 else 2
    cells = figure.add_gridspec(max(math.ceil(len(panels) / columns), 1), columns, hspace=0.06)
    for panel in panels:
        ax = figure.add_subplot(cells[len(drawn)])
        try:
            drawn.append(panel(ax=ax))
        except NothingToDrawError:
            if len(panels) == 1:
                raise
            ax.remove()
    if not drawn:
        raise NothingToDrawError("there is nothing to draw")
    rows = math.ceil(len(drawn) / columns)
    # Panels with nothing to draw leave their rows empty.
    cells.set_height_ratios([1 if row < rows else 1e-6 for row in range(cells.nrows)])
    if columns > 1:
        _drop_repeated_legends(drawn)
    if len(drawn) > 1:
        figure.set_size_inches(size[0] if columns == 1 else 14, 3.5 * rows)
    return figure


def _drop_repeated_legends(panels: Sequence[Axes]) -> None:
    seen = set[str]()
    for legend in filter(None, (ax.get_legend() for ax in panels)):
        labels = {text.get_text() for text in legend.get_texts()}
        if len(labels) == 1 and labels <= seen:
            legend.remove()
        seen |= labels


def _write(
    plan: Plan, source: Path, out: str | Path | None, format: str, force: bool
) -> list[Path]:
    format = format.lower().lstrip(".")
    if format not in FORMATS:
        raise InputError(f"there is no format '{format}'. Choose from: {', '.join(FORMATS)}.")
    folder = source / FIGURES if out is None else Path(out)
    makers: dict[Path, Callable[[], Figure]] = {}
    for name, make in plan:
        stem = re.sub(r"[^\w-]", "_", name)[:50]
        while (path := folder / f"{stem}.{format}") in makers:
            stem += "_"
        makers[path] = make
    for path in makers:
        check_writable(path, force=force)
    written = []
    with style():
        for path, make in makers.items():
            with suppress(NothingToDrawError):
                make().savefig(path)
                note_drawn(source, path)
                written.append(path)
    return written
