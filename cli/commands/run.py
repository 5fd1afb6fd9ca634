"""`run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..options import Changes, Force, ScenarioName, overrides
from ..output import print_table, progress_bar

if TYPE_CHECKING:
    from ...analysis import Run

app = typer.Typer()


@app.command()
def run(
    scenario: ScenarioName,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="By default, a new folder in runs/.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="In place of the scenario's seed.")
    ] = None,
    changes: Changes = None,
    force: Force = False,
) -> None:
    """Run a scenario and print a summary."""
    from ... import scenarios

    try:
        with progress_bar(scenario) as progress:
            result = scenarios.run(
                scenario, out, overrides(changes), seed=seed, force=force, progress=progress
            )
    except KeyboardInterrupt:
        typer.echo("crowdproof: interrupted. The tables so far can be read.", err=True)
        raise typer.Exit(1) from None
    print_summary(result)


def print_summary(result: "Run") -> None:
    for note in result.info["notes"]:
        print(f"Note: {note}")
    summary, metrics = result.summary(), result.metrics
    headline = metrics[metrics["metric"] == result.headline].groupby("component")["value"]
    if result.headline in summary:
        summary.insert(1, f"lowest {result.headline}", headline.min())
    if not summary.empty:
        print_table(["component", *summary.columns], summary.itertuples(name=None))
    world = (
        metrics[metrics["component"] == "environment"].groupby("metric", sort=False)["value"].last()
    )
    print(", ".join(f"{name} {value:,.{2 * bool(value % 1)}f}" for name, value in world.items()))
    print(f"The run is in {result.path}")
