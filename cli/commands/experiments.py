"""`sweep` and `breakpoint`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ...core.errors import InputError
from ..options import Changes, Force, ScenarioName, overrides
from ..output import print_table
from ..studies import Jobs, Out, Scheduler, Seeds, Timeout, Traces, conclude, label_text, watched

app = typer.Typer()


@app.command()
def sweep(
    scenario: ScenarioName,
    out: Out,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH=A,B,...", help="Values to try, in place of the file's."),
    ] = None,
    seeds: Seeds = None,
    changes: Changes = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    timeout: Timeout = None,
    traces: Traces = False,
    force: Force = False,
) -> None:
    """Run a grid of settings on shared seeds. Run again, it does only what is missing."""
    from ...scenarios import studies

    with watched(scenario) as progress:
        result = studies.sweep(
            scenario,
            out,
            _grid(vary) if vary else None,
            seeds,
            overrides(changes),
            jobs=jobs,
            scheduler=scheduler,
            timeout=timeout,
            traces=traces,
            force=force,
            progress=progress,
        )
    summary = result.summary()
    rows = summary[summary["metric"] == result.headline]
    if not rows.empty:
        print_table(
            [*result.parameters, "component", result.headline, "95% low", "95% high", "seeds"],
            [
                [*(label_text(value) for value in row[:-6]), row[-6], *row[-4:]]
                for row in rows.itertuples(index=False, name=None)
            ],
        )
    conclude(result)


@app.command("breakpoint")
def find_breakpoint(
    scenario: ScenarioName,
    out: Out,
    vary: Annotated[str, typer.Option(metavar="PATH=LOW..HIGH", help="The range to search.")],
    until: Annotated[
        str, typer.Option(metavar="CONDITION", help='As in "vote.accuracy < 0.5", at the end.')
    ],
    seeds: Annotated[
        int | None, typer.Option(metavar="N", help="By default, the file's number, or else 5.")
    ] = None,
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


def _grid(flags: list[str]) -> dict[str, list[Any]]:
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
        grid[path] = parse(f"[{values}]", f"--vary {path}", Path(), numbered=False).values
    return grid
