"""Which figures a run or a sweep has the data for."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from matplotlib.axes import Axes

from ...core.errors import InputError
from .. import curves
from ..arms import SIGNIFICANT
from ..curves import NothingToDrawError, Where
from ..detection import Detection
from ..populations import by_population, split_metrics
from ..run import WORLD, Run
from ..samples import sampled_paths
from ..series import Curves
from ..sweep import Sweep
from .agents import agent_raster
from .defences import draw_detection, trust_by_intent
from .drawing import SIZE
from .items import flipped_items, has_numbers
from .life import agent_life, life_height
from .sensitivity import panels, sensitivity_plot
from .sheets import Panel, Sheet, Size, write
from .sweeps import susceptibility_plot, sweep_curves, sweep_heat_map
from .timelines import draw_over_time, load_over_time, metric_over_time


def plot_run(
    run: Run,
    out: str | Path | None = None,
    *,
    agents: Sequence[int | str] = (),
    format: str = "png",
    force: bool = False,
    size: str | Size | None = None,
    titles: bool = True,
) -> list[Path]:
    """Write a run's figures, or with `agents` each one's life. `out` is by default `figures/`.

    `size` is in inches, or text such as `85x60mm`. With it, or without `titles`, each panel has
    a file of its own.
    """
    sheets = [_life(run, agent) for agent in agents] if agents else _run_sheets(run)
    return write(sheets, run.path, out, format=format, force=force, size=size, titles=titles)


def plot_sweep(
    sweep: Sweep,
    out: str | Path | None = None,
    *,
    format: str = "png",
    force: bool = False,
    size: str | Size | None = None,
    titles: bool = True,
) -> list[Path]:
    """Write a sweep's figures, by default to `figures/` in its folder. The rest is as for a run."""
    sheets = _sweep_sheets(sweep)
    return write(sheets, sweep.path, out, format=format, force=force, size=size, titles=titles)


def _life(run: Run, agent: int | str) -> Sheet:
    height = life_height(run, agent)
    size = (12.0, height) if height else SIZE
    return Sheet(f"agent-{agent}", {"": partial(agent_life, run, agent)}, size)


def _headline(run: Run, *, ax: Axes) -> Axes:
    lines = curves.over_time(run)
    note = f"{run.info['description']} {lines.note}".strip()
    return draw_over_time(run, replace(lines, note=note), ax=ax)


def _tells(lines: Curves) -> bool:
    """Whether a panel would show more than one number does."""
    if lines.readings > 1:
        return not lines.is_flat
    return len({rows["mean"].iloc[0] for rows in lines.series.values()}) > 1


def _run_sheets(run: Run) -> Iterator[Sheet]:
    metrics, load = curves.results(run)[0], partial(load_over_time, run)
    is_timed = metrics["time"][metrics["metric"] == run.headline].nunique() > 1
    yield Sheet(run.headline, {"": partial(_headline, run)}, below=load if is_timed else None)
    is_repeat = metrics["metric"].isin([*curves.redundant(run), *split_metrics(run)["key"]])
    of_components = set(metrics["metric"][metrics["component"] != WORLD])
    judged: dict[str, Panel] = {}
    world: dict[str, Panel] = {"": load}
    for name in metrics["metric"][(metrics["value"] != 0) & ~is_repeat].unique():
        with suppress(NothingToDrawError):
            if name != run.headline and _tells(lines := curves.over_time(run, name)):
                sheet = judged if name in of_components else world
                sheet[name] = partial(draw_over_time, run, lines)
    yield Sheet("metrics", judged)
    split = {name: partial(draw_over_time, run, one) for name, one in by_population(run).items()}
    yield Sheet("populations", split)
    yield Sheet("load", world)
    yield Sheet("agents", {"": partial(agent_raster, run)}, (SIZE[0], 6.0))
    components, detection = run.info["components"], Detection.of(run)
    scoring = [name for name in components if name in set(detection.counts["component"])]
    yield Sheet("trust", {name: partial(trust_by_intent, run, name) for name in scoring})
    caught = {name: partial(draw_detection, run, detection, name) for name in detection.suspects}
    yield Sheet("detection", caught, (8.0, 5.2))
    items = {name: partial(flipped_items, run, name) for name in components}
    yield Sheet("estimates" if has_numbers(run) else "flipped", items)


def _sweep_sheets(sweep: Sweep) -> Iterator[Sheet]:
    metric = sweep.headline
    if not (sweep.results["metric"] == metric).any():
        return
    if sweep.is_sampled:
        yield from _sampled_sheets(sweep)
        return
    free = curves.choices(sweep, metric)
    main = curves.main_parameter(sweep) if sweep.parameters else None
    for when in curves.moments(sweep) if main else ():
        name = metric if when == "end" else f"{metric}-{when}"
        draw: Panel = partial(sweep_curves, sweep, main, when=when)
        yield _facets(name, draw, curves.line_panels(sweep, metric, main))
        maps = {
            _named(at): partial(sweep_heat_map, sweep, x, y, where=at, when=when)
            for x, y, at in curves.heat_maps(sweep)
        }
        yield Sheet(f"{name}-heat-map", maps)
    if main and (sweep.results["metric"] == SIGNIFICANT).any():
        draw = partial(sweep_curves, sweep, main, SIGNIFICANT)
        yield _facets(SIGNIFICANT, draw, curves.line_panels(sweep, SIGNIFICANT, main))
    if sweep.results["time"][sweep.results["metric"] == metric].nunique() > 1 or not main:
        draw = partial(metric_over_time, sweep)
        yield _facets(f"{metric}-over-time", draw, curves.line_panels(sweep, metric))
    if main and main.endswith(".share") and list(free) == ["component", main]:
        with suppress(InputError):
            areas = sweep.susceptibility(main)
            if metric not in sweep.lower_is_better and areas["mean"].between(0, 1).all():
                size = (SIZE[0], 1.8 + 0.4 * len(areas))
                yield Sheet("susceptibility", {"": partial(susceptibility_plot, areas)}, size)


def _sampled_sheets(sweep: Sweep) -> Iterator[Sheet]:
    paths = sampled_paths(sweep)
    points = {curves.short_path(path): partial(sweep_curves, sweep, path) for path in paths}
    yield Sheet(sweep.headline, points, same_scale=True)
    if sweep.sample == "sobol":
        indices = {
            _named(where): partial(sensitivity_plot, sweep, where=where)
            for where in panels(sweep, sweep.headline)
        }
        yield Sheet("sensitivity", indices, (SIZE[0], 1.8 + 0.5 * len(paths)))


def _facets(name: str, draw: Panel, settings: Sequence[Where]) -> Sheet:
    facets = {_named(where): partial(draw, where=where) for where in settings}
    return Sheet(name, facets, same_scale=True)


def _named(where: Where) -> str:
    return "-".join(map(str, where.values()))
