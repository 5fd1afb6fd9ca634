"""`run`, `resume` and `fork`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..options import Changes, Force, RunFolder, ScenarioName, overrides
from ..output import print_table, progress_bar
from ..studies import Trust

if TYPE_CHECKING:
    import pandas as pd

    from ...analysis import Run

app = typer.Typer()

Out = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The run's folder. By default, a new one in runs/."),
]
CheckpointEvery = Annotated[
    str, typer.Option(metavar="TIME", help="Real time between checkpoints.")
]


@app.command()
def run(
    scenario: ScenarioName,
    out: Out = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Use this seed instead of the scenario's.")
    ] = None,
    changes: Changes = None,
    checkpoint_every: CheckpointEvery = "60s",
    force: Force = False,
) -> None:
    """Run a scenario and print a summary."""
    from ... import scenarios

    job = partial(scenarios.run, scenario, out, overrides(changes), seed=seed, force=force)
    _carry_out(job, scenario, checkpoint_every)


@app.command()
def resume(
    run: RunFolder,
    extend: Annotated[
        str | None, typer.Option(metavar="TIME", help="Add to the duration, as in 1y.")
    ] = None,
    from_start: Annotated[
        bool, typer.Option("--from-start", help="Run it again from time 0.")
    ] = False,
    trust: Trust = False,
    checkpoint_every: CheckpointEvery = "60s",
) -> None:
    """Continue a run that was stopped, or extend a finished one.

    Another person's checkpoint and plug-ins can run any code, so they need --trust.
    """
    from ... import scenarios

    _carry_out(
        partial(scenarios.resume, run, extend=extend, from_start=from_start, trust=trust),
        str(run),
        checkpoint_every,
    )


@app.command()
def fork(
    run: RunFolder,
    at: Annotated[
        str, typer.Option(metavar="TIME", help="When the new settings begin, as in 40d or a date.")
    ],
    changes: Changes = None,
    out: Out = None,
    checkpoint_every: CheckpointEvery = "60s",
    force: Force = False,
    trust: Trust = False,
) -> None:
    """Branch a run: the same history up to a time, then new settings."""
    from ... import scenarios

    _carry_out(
        partial(scenarios.fork, run, at, overrides(changes), out, force=force, trust=trust),
        str(run),
        checkpoint_every,
    )


def _carry_out(job: Callable[..., "Run"], label: str, checkpoint_every: str) -> None:
    from ...scenarios.recording import Interrupted

    try:
        with progress_bar(label) as progress:
            result = job(checkpoint_every=checkpoint_every, progress=progress)
    except Interrupted as interruption:
        typer.echo(f"crowdproof: {interruption}", err=True)
        raise typer.Exit(1) from None
    _print_summary(result)


def _print_summary(result: "Run") -> None:
    from ...analysis.run import WORLD
    from ...core.units import format_duration, parse_duration

    for note in result.info["notes"]:
        print(f"Note: {note}")
    metrics, end = result.metrics, result.info["time"]
    is_world = metrics["component"] == WORLD
    components = metrics[~is_world]
    if not components.empty:
        # A window that is empty at the end has no metrics then, and an earlier one's will not do.
        at_end = components["value"].where(components["time"] == end)
        values = at_end.groupby([components["metric"], components["component"]], sort=False).last()
        last = values.unstack().reindex(
            components["metric"].unique(), columns=components["component"].unique()
        )
        rows = list(last.itertuples(name=None))
        headline = components[components["metric"] == result.headline].groupby("component")["value"]
        if len(headline):
            worst = headline.max() if result.headline in result.lower_is_better else headline.min()
            place = list(last.index).index(result.headline) + 1
            rows.insert(place, (f"{result.headline}, at its worst", *worst.reindex(last.columns)))
        print_table(["at the end", *last.columns], rows)
        print()
    world = metrics[is_world & (metrics["time"] == end)].set_index("metric")["value"]
    is_periodic = world.index.isin(result.info.get("per_period", []))
    print(_listed(world[~is_periodic & ((world != 0) | (world.index == result.headline))]))
    if is_periodic.any():
        period = parse_duration(result.settings["record"]["every"])
        print(
            f"In the last {format_duration(end % period or period)}:", _listed(world[is_periodic])
        )
    print(f"The run is in {result.path}")


def _listed(values: "pd.Series[float]") -> str:
    return ", ".join(f"{name} {value:,.{2 * bool(value % 1)}f}" for name, value in values.items())
