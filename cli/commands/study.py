"""`study`."""

from enum import StrEnum
from typing import Annotated

import typer

from ..options import Force
from ..output import print_table
from ..studies import Jobs, Out, Scheduler, Seeds, watched

app = typer.Typer()


class Paper(StrEnum):
    POISONING = "poisoning"


@app.command()
def study(
    name: Annotated[
        Paper, typer.Argument(metavar="STUDY", help="poisoning: Tahmasebian et al. 2020.")
    ],
    out: Out,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="EXPERIMENT", help="Run just this one, such as share. Repeatable."),
    ] = None,
    seeds: Seeds = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    force: Force = False,
) -> None:
    """Repeat a published study, and write its tables and figures."""
    from ...scenarios.studies.poisoning import poisoning_study

    with watched(name) as progress:
        result = poisoning_study(
            out,
            only or (),
            seeds=seeds,
            jobs=jobs,
            scheduler=scheduler,
            force=force,
            progress=progress,
        )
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
