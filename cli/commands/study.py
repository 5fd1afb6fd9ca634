"""`study`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..options import Force
from ..output import print_table, progress_bar

app = typer.Typer()


class Paper(StrEnum):
    POISONING = "poisoning"


@app.command()
def study(
    name: Annotated[
        Paper, typer.Argument(metavar="STUDY", help="poisoning: Tahmasebian et al. 2020.")
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Runs that are already there are not made again.")
    ],
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="EXPERIMENT", help="Run just this one, such as share. Repeatable."),
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(metavar="N", help="In place of each scenario's number.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", help="Processes. By default, one a core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on a Dask cluster.")
    ] = None,
    force: Force = False,
) -> None:
    """Repeat a published study, and write its tables and figures."""
    from ...scenarios.studies.poisoning import poisoning_study

    try:
        with progress_bar(name) as progress:
            result = poisoning_study(
                out,
                only or (),
                seeds=seeds,
                jobs=jobs,
                scheduler=scheduler,
                force=force,
                progress=progress,
            )
    except KeyboardInterrupt:
        typer.echo("crowdproof: interrupted. The same command goes on from here.", err=True)
        raise typer.Exit(1) from None
    tables = {
        "Mean accuracy (table 4)": result.table_4(),
        "Susceptibility (table 5)": result.table_5(),
    }
    for title, table in tables.items():
        if not table.empty:
            print(title)
            print_table(list(table.columns), table.itertuples(index=False, name=None))
            print()
    print(f"The tables and figures are in {out}")
    for experiment, error in result.failures.items():
        typer.echo(f"crowdproof: runs of {experiment} failed: {error}", err=True)
    if result.failures:
        raise typer.Exit(1)
