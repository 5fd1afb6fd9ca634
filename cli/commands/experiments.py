"""`sweep` and `breakpoint`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...core.errors import InputError
from ..options import Changes, Force, ScenarioName, overrides
from ..output import print_table
from ..studies import (
    By,
    Jobs,
    Out,
    Scheduler,
    Seeds,
    Timeout,
    Traces,
    conclude,
    watched,
)

if TYPE_CHECKING:
    from ...analysis.sweep import Sweep

app = typer.Typer()

_RANGE = re.compile(r"[-+]?\.?\d[^,]*\.\.[^,]+")


@app.command()
def sweep(
    scenario: ScenarioName,
    out: Out,
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH=A,B,...",
            help="A setting's values, or its range for --sample. Replaces the file's.",
        ),
    ] = None,
    sample: Annotated[
        str | None,
        typer.Option(
            metavar="lhs|sobol",
            help="Sample the ranges: lhs is a Latin hypercube, and sobol gives Sobol' indices.",
        ),
    ] = None,
    points: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="The sample's size. With D paths, sobol runs N (D + 2) settings."
        ),
    ] = None,
    by: By = None,
    seeds: Seeds = None,
    precision: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COMPONENT.METRIC=H",
            help="Add seeds until each 95% interval is within ±H, up to --seeds (200). Repeatable.",
        ),
    ] = None,
    changes: Changes = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    timeout: Timeout = None,
    traces: Traces = False,
    force: Force = False,
) -> None:
    """Run many settings on the same seeds. A second sweep makes only the missing runs."""
    from ...scenarios import studies

    with watched(scenario) as progress:
        result = studies.sweep(
            scenario,
            out,
            _grid(vary) if vary else None,
            seeds,
            overrides(changes),
            sample=sample,
            points=points,
            by=by,
            precision=precision or (),
            jobs=jobs,
            scheduler=scheduler,
            timeout=timeout,
            traces=traces,
            force=force,
            progress=progress,
        )
    if (result.results["metric"] == result.headline).any():
        printers = {None: _print_grid, "lhs": _print_correlations, "sobol": _print_indices}
        printers[result.sample](result)
    conclude(result)


@app.command("breakpoint")
def find_breakpoint(
    scenario: ScenarioName,
    out: Out,
    vary: Annotated[str, typer.Option(metavar="PATH=LOW..HIGH", help="The range to search.")],
    until: Annotated[
        str,
        typer.Option(
            metavar="CONDITION", help='The condition to reach, as in "vote.accuracy < 0.5".'
        ),
    ],
    seeds: Annotated[
        int | None,
        typer.Option(metavar="N", help="How many seeds. By default, the file's number or 5."),
    ] = None,
    by: By = None,
    scan: Annotated[
        int, typer.Option(metavar="N", help="Evenly spaced values to try before bisecting.")
    ] = 6,
    tolerance: Annotated[
        float, typer.Option(metavar="SHARE", help="Bisect down to this share of the range.")
    ] = 0.02,
    changes: Changes = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    timeout: Timeout = None,
    traces: Traces = False,
    force: Force = False,
) -> None:
    """Find the smallest value of a setting at which a metric crosses a threshold."""
    from ...analysis.sweep import load_sweep
    from ...scenarios import studies

    path, _, span = (part.strip() for part in vary.partition("="))
    low, dots, high = span.partition("..")
    if not dots:
        raise InputError(
            f"expected PATH=LOW..HIGH, as in populations.ring.share=0..0.6, not {vary!r}"
        )
    with watched(scenario) as progress:
        found = studies.find_breakpoint(
            scenario,
            out,
            {path: (low, high)},
            until,
            seeds,
            overrides(changes),
            by=by,
            scan=scan,
            tolerance=tolerance,
            jobs=jobs,
            scheduler=scheduler,
            timeout=timeout,
            traces=traces,
            force=force,
            progress=progress,
        )
    print(found.message)
    conclude(load_sweep(out))


def _grid(flags: list[str]) -> dict[str, Any]:
    from ...core.document import parse

    grid = {}
    for flag in flags:
        path, _, values = (part.strip() for part in flag.partition("="))
        if not values:
            raise InputError(
                f"expected PATH=A,B,..., as in populations.ring.share=0,0.2,0.4, not {flag!r}"
            )
        if path in grid:
            raise InputError(f"--vary names {path} twice")
        if _RANGE.fullmatch(values):
            grid[path] = values
        else:
            grid[path] = parse(f"[{values}]", f"--vary {path}", Path(), numbered=False).values
    return grid


def _outcome(result: "Sweep") -> str:
    from ...analysis.sweep import WHEN

    return result.headline + ("" if result.by == "last" else f" {WHEN[result.by]}")


def _print_grid(result: "Sweep") -> None:
    """The headline, how often an experiment was significant, and what `--precision` names."""
    from ...analysis.arms import SIGNIFICANT
    from ...analysis.wording import label_text

    tables = {_outcome(result): result.summary(result.headline)}
    if SIGNIFICANT in (metrics := set(result.results["metric"].unique())):
        tables[f"share {SIGNIFICANT}"] = result.summary(SIGNIFICANT, by="last")
    for wanted in result.info.get("precision", ()):
        if (name := wanted["metric"]) not in (result.headline, SIGNIFICANT) and name in metrics:
            tables[name] = result.summary(name)
    for place, (heading, summary) in enumerate(tables.items()):
        print(end="\n" * bool(place))
        print_table(
            [*result.parameters, "component", heading, "95% low", "95% high", "seeds"],
            [
                [*(label_text(value) for value in row[:-6]), row[-6], *row[-4:]]
                for row in summary.itertuples(index=False, name=None)
            ],
        )


def _print_correlations(result: "Sweep") -> None:
    keys = [key for key in ("case", "component") if key in (*result.parameters, "component")]
    rows = []
    for group, means in result.summary(result.headline).groupby(keys, sort=False):
        for path in result.parameters:
            if positions := result.positions(path):
                pair = means.assign(place=means[path].map(positions))[["place", "mean"]]
                rows.append([path, *group, float(pair.corr("spearman").to_numpy()[0, 1])])
    print_table(["parameter", *keys, f"rank correlation with {_outcome(result)}"], rows)


def _print_indices(result: "Sweep") -> None:
    from ...analysis.sensitivity import roughness

    indices = result.sensitivity(result.headline).drop(columns="metric")
    if indices.empty:
        print(f"There are no indices of {_outcome(result)}: it does not vary, or is missing.")
        return
    print(f"Shares of the variance of {_outcome(result)}: alone (first), and with interactions")
    bounds = ["95% low", "95% high"]
    print_table(
        [*indices.columns[:-6], "first", *bounds, "total", *bounds],
        indices.itertuples(index=False, name=None),
    )
    if warning := roughness(indices):
        print(f"Note: {warning}")
