"""`attack`."""

from typing import Annotated, Any

import typer

from ..options import Changes, Force, ScenarioName, overrides
from ..studies import Jobs, Out, Scheduler, Timeout, watched
from .stress import print_finding

app = typer.Typer()


@app.command()
def attack(
    scenario: ScenarioName,
    out: Out,
    population: Annotated[
        str, typer.Option(metavar="NAME", help="The population whose behaviour is searched.")
    ],
    against: Annotated[
        list[str],
        typer.Option(metavar="COMPONENT", help="The defence to attack. Repeat it to rank several."),
    ],
    accounts: Annotated[int, typer.Option(metavar="N", help="The most accounts that it may use.")],
    answers: Annotated[
        int, typer.Option(metavar="N", help="The most answers that it may give in all.")
    ],
    metric: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="What it harms. By default, the headline metric."),
    ] = None,
    goal: Annotated[
        str | None,
        typer.Option(
            metavar="lowest|highest", help="Where it drives the metric. By default, the bad way."
        ),
    ] = None,
    trials: Annotated[
        int, typer.Option(metavar="N", help="How many behaviours to try on each defence.")
    ] = 100,
    seeds: Annotated[
        int, typer.Option(metavar="N", help="How many new seeds measure the winner.")
    ] = 20,
    changes: Changes = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    timeout: Timeout = None,
    force: Force = False,
) -> None:
    """Search for the worst that a ring can do within a budget, and rank defences by it."""
    from ...scenarios.search import attack

    direction: Any = goal  # The function checks it.
    with watched(scenario) as progress:
        result = attack(
            scenario,
            out,
            population=population,
            against=against,
            accounts=accounts,
            answers=answers,
            metric=metric,
            goal=direction,
            trials=trials,
            seeds=seeds,
            overrides=overrides(changes),
            jobs=jobs,
            scheduler=scheduler,
            timeout=timeout,
            force=force,
            progress=progress,
            on_finding=print_finding,
        )
    for note in result.notes:
        print(f"Note: {note}")
    print(f"The report is {out / 'report.html'}, and the attack {out / 'worst.yaml'}")
    if errors := [error for error in result.trials["error"] if error]:
        problem = f"{len(errors):,} of {len(result.trials):,} trials failed, such as: {errors[0]}"
        typer.echo(f"crowdproof: {problem}. The causes are in {out / 'trials.csv'}", err=True)
        raise typer.Exit(1)
