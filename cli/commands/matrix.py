"""`matrix`."""

from typing import Annotated

import typer

from ..options import Changes, Force, overrides
from ..output import print_table
from ..studies import Jobs, Out, Scheduler, Seeds, Timeout, Traces, conclude, watched

app = typer.Typer()


@app.command()
def matrix(
    out: Out,
    scenario: Annotated[
        str,
        typer.Argument(
            metavar="[SCENARIO]",
            help="With sweep cases named attack/NAME and defence/NAME, or a population named ring.",
        ),
    ] = "matrix",
    seeds: Seeds = None,
    changes: Changes = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    timeout: Timeout = None,
    traces: Traces = False,
    force: Force = False,
) -> None:
    """Run every attack against every defence, and draw the results with their cost."""
    from ...scenarios.studies.matrix import run_matrix

    with watched(scenario) as progress:
        found = run_matrix(
            scenario,
            out,
            seeds,
            overrides(changes),
            jobs=jobs,
            scheduler=scheduler,
            timeout=timeout,
            traces=traces,
            force=force,
            progress=progress,
        )
    table = found.table.drop(columns=["low", "high"])
    print_table(list(table.columns), table.itertuples(index=False, name=None))
    print("", *found.findings, "", sep="\n")
    conclude(found.sweep)
