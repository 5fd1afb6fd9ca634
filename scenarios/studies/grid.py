"""A sweep: a grid of settings, or a sample from their ranges, each on the same seeds."""

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...analysis.sweep import Sweep, load_sweep
from ...core.errors import InputError
from ..loader import Source
from ..recording import Progress
from ..schema import Scenario
from ..schema import SweepSettings as Grid
from . import sampling
from .design import SweepDesign
from .execution import Execution
from .outcomes import By
from .points import Variations, check_variable
from .precision import MOST_SEEDS, Precision
from .study import open_study

MOST_RUNS = 1_000_000


def sweep(
    scenario: Source,
    out: str | Path,
    vary: Mapping[str, Iterable[Any]] | None = None,
    seeds: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    cases: Mapping[str, Mapping[str, Any]] | None = None,
    sample: str | None = None,
    points: int | None = None,
    by: By | None = None,
    precision: str | Sequence[str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | str | None = None,
    traces: bool = False,
    figures: bool = True,
    force: bool = False,
    progress: Progress | None = None,
) -> Sweep:
    """Run a grid into the folder `out`, or what is missing of it there, and return it to read.

    `vary` (values by dotted path), `cases`, `seeds` (how many), `sample`, `points` and `by` each
    replace the same key of the scenario's `sweep:` block. With a `sample`, `lhs` or `sobol`, each
    path has a tuple `(low, high)`. `by` can also be a function that takes a `Run` and gives a
    number. `overrides` apply to every run. The runs are shared among `jobs` processes, by default
    one a core, or the workers of a Dask `scheduler`. A run that raises, dies or outlasts `timeout`
    seconds is listed in the result's `failures`.

    With a `precision`, such as `"vote.accuracy=0.01"`, each setting gets more seeds until the 95%
    interval of that metric is within ±0.01. `seeds` is then the limit, by default 200.
    """
    execution = Execution(jobs, scheduler, timeout, traces)
    variations = Variations(scenario, overrides)
    given = {"cases": cases, "seeds": seeds, "sample": sample, "points": points}
    targets = [precision] if isinstance(precision, str) else list(precision)
    if targets and seeds is None and "sweep.seeds" not in (overrides or {}):
        given["seeds"] = MOST_SEEDS
    grid, base = _grid(variations, vary, given, overrides or {})
    if targets and grid.sample == "sobol":
        raise InputError("Sobol' indices need the same seeds for all settings. Drop --precision.")
    if targets and grid.seeds < 2:
        raise InputError("with --precision, --seeds is the limit, and an interval needs at least 2")
    design = SweepDesign(variations, grid, base.seed, from_flags=vary is not None)
    wanted = [Precision.parse(text, design.points) for text in targets]
    numbers, folder = range(base.seed, base.seed + grid.seeds), Path(out)
    with open_study(
        folder, base, design.description, design.points, numbers, execution, force=force,
        by=by or grid.by,
    ) as study:  # fmt: skip
        design.run(study, numbers, wanted, progress)
    result = load_sweep(folder)
    if figures and (result.results["metric"] == result.headline).any():
        from ...analysis.figures import plot_sweep

        plot_sweep(result, force=True)
    return result


def _grid(
    variations: Variations,
    vary: Mapping[str, Iterable[Any]] | None,
    given: dict[str, Any],
    overrides: Mapping[str, Any],
) -> tuple[Grid, Scenario]:
    if vary is not None:
        for path in vary:
            check_variable(path, "--vary", overrides)
        as_range = given["sample"] is not None or _has_sample(variations)
        given["vary"] = {path: _values(path, vary[path], as_range=as_range) for path in vary}
    settings = variations.scenario(
        {f"sweep.{key}": value for key, value in given.items() if value is not None},
        {f"sweep.{key}": "cases" if key == "cases" else f"--{key}" for key in given},
    )
    grid = settings.sweep or Grid()
    # Setting a path that the file varies pins it.
    grid = grid.replace(vary={p: values for p, values in grid.vary.items() if p not in overrides})
    ranges = [path for path, values in grid.vary.items() if isinstance(values, str)]
    if not ranges and given["sample"] is None and given["points"] is None:
        grid = grid.replace(sample=None, points=None)  # The file's were for the file's ranges.
    _check_sample(grid, ranges)
    count = math.prod(map(len, grid.vary.values()))
    if grid.sample and grid.points:
        count = sampling.size(grid.sample, grid.points, len(ranges))
    runs = count * max(len(grid.cases), 1) * grid.seeds
    if runs > MOST_RUNS:
        raise InputError(f"{runs:,} runs are past the limit of {MOST_RUNS:,} in one sweep")
    return grid, settings


def _has_sample(variations: Variations) -> bool:
    block = variations.document.values.get("sweep")
    return isinstance(block, Mapping) and bool(block.get("sample"))


def _values(path: str, values: Any, *, as_range: bool) -> list[Any] | str:
    if as_range and isinstance(values, tuple) and len(values) == 2:
        return f"{values[0]}..{values[1]}"
    if isinstance(values, str) and ".." in values:
        return values
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise InputError(f"--vary {path}: expected a list of values, not {values!r}")
    return list(values)


def _check_sample(grid: Grid, ranges: list[str]) -> None:
    if not (ranges or grid.sample or grid.points):
        return
    if lists := [path for path in grid.vary if path not in ranges]:
        raise InputError(
            f"a sample needs a range for each path, as in {lists[0]}=LOW..HIGH, or in Python the "
            "tuple (low, high). Values from a list can be the sweep's cases."
        )
    if not ranges:
        raise InputError("a sample needs at least one range: --vary PATH=LOW..HIGH")
    if not (grid.sample and grid.points):
        raise InputError(
            f"to pick from the range of {ranges[0]}, give both --sample lhs or sobol, "
            "and --points N"
        )
