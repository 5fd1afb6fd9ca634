"""Which figures a run or a sweep has the data for."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from ...core.errors import InputError
from .. import crowd_charts, curves, sweep_charts
from ..arms import SIGNIFICANT
from ..chart import Chart, drawable
from ..detection import Detection
from ..populations import by_population, split_metrics
from ..run import WORLD, Run
from ..sweep import Sweep
from ..targets import has_numbers
from .agents import agent_raster
from .drawing import SIZE
from .life import agent_life, life_height
from .sheets import Sheet, Size, write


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


def _each(make: Callable[[str], Chart], names: Iterable[str]) -> dict[str, Chart]:
    return {name: chart for name in names if (chart := drawable(make, name))}


def _run_sheets(run: Run) -> Iterator[Sheet]:
    metrics, load = curves.results(run)[0], drawable(crowd_charts.load, run)
    if headline := drawable(curves.over_time, run):
        headline = replace(headline, note=f"{run.info['description']} {headline.note}".strip())
        yield Sheet(run.headline, {"": headline}, below=load if headline.timeline else None)
    left_out = [run.headline, *curves.redundant(run), *split_metrics(run)["key"]]
    names = metrics["metric"][(metrics["value"] != 0) & ~metrics["metric"].isin(left_out)].unique()
    charts = {
        name: chart
        for name, chart in _each(partial(curves.over_time, run), names).items()
        if not chart.is_flat and pd.concat(one.rows["y"] for one in chart.series).nunique() > 1
    }
    judged = set(metrics["metric"][metrics["component"] != WORLD])
    yield Sheet("metrics", {name: chart for name, chart in charts.items() if name in judged})
    yield Sheet("populations", by_population(run))
    world = {name: chart for name, chart in charts.items() if name not in judged}
    yield Sheet("load", ({"": load} if load else {}) | world)
    yield Sheet("agents", {"": partial(agent_raster, run)}, (SIZE[0], 6.0))
    components, scores = run.info["components"], Detection.of(run)
    scoring = [name for name in components if name in set(scores.counts["component"])]
    yield Sheet("trust", _each(partial(crowd_charts.trust, run), scoring))
    caught = _each(partial(crowd_charts.detection, run, scores), scores.suspects)
    yield Sheet("detection", caught, (8.0, 5.2))
    items = _each(partial(crowd_charts.items, run), components)
    yield Sheet("estimates" if has_numbers(run) else "flipped", items)


def _sweep_sheets(sweep: Sweep) -> Iterator[Sheet]:
    metric, results = sweep.headline, sweep.results
    if not (results["metric"] == metric).any():
        return
    for when in curves.moments(sweep) if sweep.parameters else ():
        name = metric if when == "end" or sweep.is_sampled else f"{metric}-{when}"
        yield Sheet(name, sweep_charts.outcome_charts(sweep, metric, when))
        yield Sheet(f"{name}-heat-map", sweep_charts.heat_maps(sweep, when))
    if sweep.is_sampled:
        size = SIZE[0], 1.8 + 0.5 * len(sweep.parameters)
        yield Sheet("sensitivity", sweep_charts.sensitivity(sweep), size)
        return
    main = curves.main_parameter(sweep) if sweep.parameters else ""
    if main:
        yield Sheet(SIGNIFICANT, sweep_charts.outcome_charts(sweep, SIGNIFICANT, "end"))
    if results["time"][results["metric"] == metric].nunique() > 1 or not main:
        yield Sheet(f"{metric}-over-time", curves.time_charts(sweep, metric))
    if main.endswith(".share") and list(curves.choices(sweep, metric)) == ["component", main]:
        with suppress(InputError):
            areas = sweep.susceptibility(main)
            if metric not in sweep.lower_is_better and areas["mean"].between(0, 1).all():
                size = SIZE[0], 1.8 + 0.4 * len(areas)
                yield Sheet("susceptibility", {"": sweep_charts.susceptibility(areas)}, size)
