"""A sweep: every combination of some settings, each on the same seeds."""

import math
from collections.abc import Iterable, Mapping
from itertools import product
from pathlib import Path
from typing import Any

from ...analysis.sweep import Label, Sweep, load_sweep
from ...core.errors import InputError
from ..loader import Source
from ..recording import Progress
from ..schema import Scenario
from ..schema import SweepSettings as Grid
from .points import Point, Variations, label_of
from .study import Cell, Execution, open_study

MOST_RUNS = 1_000_000


def sweep(
    scenario: Source,
    out: str | Path,
    vary: Mapping[str, Iterable[Any]] | None = None,
    seeds: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    cases: Mapping[str, Mapping[str, Any]] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | str | None = None,
    traces: bool = False,
    figures: bool = True,
    force: bool = False,
    progress: Progress | None = None,
) -> Sweep:
    """Run a grid into the folder `out`, or what is missing of it there, and return it to read.

    `vary` (values by dotted path), `cases` and `seeds` (how many) each replace the same key of
    the scenario's `sweep:` block. `overrides` apply to every run. The runs are shared among
    `jobs` processes, by default one a core, or the workers of a Dask `scheduler`. A run that
    raises, dies or outlasts `timeout` seconds is listed in the result's `failures`.
    """
    execution = Execution(jobs, scheduler, timeout, traces)
    variations = Variations(scenario, overrides)
    grid, base = _grid(variations, vary, cases, seeds, overrides or {})
    points = _points(variations, grid, from_flags=vary is not None)
    numbers = range(base.seed, base.seed + grid.seeds)
    folder, design = Path(out), {"study": "sweep"}
    with open_study(folder, base, design, points, numbers, execution, force=force) as study:
        study.run([Cell(point, seed) for point in points for seed in numbers], progress)
    result = load_sweep(folder)
    if figures and (result.results["metric"] == result.headline).any():
        from ...analysis.figures import plot_sweep

        plot_sweep(result, force=True)
    return result


def _grid(
    variations: Variations,
    vary: Mapping[str, Iterable[Any]] | None,
    cases: Mapping[str, Mapping[str, Any]] | None,
    seeds: int | None,
    overrides: Mapping[str, Any],
) -> tuple[Grid, Scenario]:
    for path, values in (vary or {}).items():
        check_variable(path, "--vary", overrides)
        if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
            raise InputError(f"--vary {path}: expected a list of values, not {values!r}")
    given = {
        "vary": vary and {path: list(values) for path, values in vary.items()},
        "cases": cases,
        "seeds": seeds,
    }
    settings = variations.scenario(
        {f"sweep.{key}": value for key, value in given.items() if value is not None},
        {"sweep.vary": "--vary", "sweep.cases": "cases", "sweep.seeds": "--seeds"},
    )
    grid = settings.sweep or Grid()
    # Setting a path that the file varies pins it.
    grid = grid.replace(vary={p: values for p, values in grid.vary.items() if p not in overrides})
    runs = math.prod(map(len, grid.vary.values())) * max(len(grid.cases), 1) * grid.seeds
    if runs > MOST_RUNS:
        raise InputError(f"{runs:,} runs are past the limit of {MOST_RUNS:,} in one sweep")
    return grid, settings


def _points(variations: Variations, grid: Grid, *, from_flags: bool) -> list[Point]:
    written = variations.document.places
    places = {
        path: "--vary" if from_flags else written.get(("sweep", "vary", path), "sweep.vary")
        for path in grid.vary
    }
    for path, values in grid.vary.items():
        check_variable(path, places[path])
        labels = [label_of(value) for value in values]
        if len({*labels}) < len(labels) or len({*map(str, labels)}) < len(labels):
            raise InputError(f"{places[path]}: {path} has the same value twice")
    points = []
    for case, changes in grid.cases.items() or [("", {})]:
        own = {path: written.get(("sweep", "cases", case, path), "cases") for path in changes}
        for path, place in own.items():
            check_variable(path, place)
            if path in grid.vary:
                raise InputError(f"{place}: the case '{case}' sets {path}, which is also varied")
        named: dict[str, Label] = {"case": case} if grid.cases else {}
        for combination in product(*grid.vary.values()):
            varied = dict(zip(grid.vary, combination, strict=True))
            setting = named | {path: label_of(value) for path, value in varied.items()}
            points.append(variations.point(setting, changes | varied, places | own))
    return points


def check_variable(path: str, place: str, overrides: Mapping[str, Any] | None = None) -> None:
    if path in (overrides or {}):
        raise InputError(f"{path} is both set and varied")
    if path == "seed":
        raise InputError(f"{place}: every setting runs on the same seeds. Use --seeds N.")
    if path.partition(".")[0] == "sweep":
        raise InputError(f"{place}: a sweep cannot vary {path}")
