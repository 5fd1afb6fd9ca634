"""`stress`."""

import textwrap
from pathlib import Path
from typing import Annotated

import typer

from ..options import Force
from ..studies import Jobs, Out, Scheduler, Timeout, exit_on_failures, watched

app = typer.Typer()


@app.command()
def stress(
    answers: Annotated[
        Path,
        typer.Argument(
            metavar="ANSWERS",
            help="A table of task, worker and label, or an MTurk, Toloka or CrowdFlower export.",
        ),
    ],
    out: Out,
    truth: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="True labels of some tasks. Else they are inferred."),
    ] = None,
    answer: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="The answers' column, where that is not evident."),
    ] = None,
    method: Annotated[
        list[str] | None,
        typer.Option(metavar="KIND", help="Test this method, in place of the usual ones."),
    ] = None,
    drop: Annotated[
        str, typer.Option(metavar="SHARE", help="The loss of accuracy that counts as broken.")
    ] = "0.1",
    seeds: Annotated[int, typer.Option(metavar="N", help="How many crowds to simulate.")] = 3,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    timeout: Timeout = None,
    force: Force = False,
) -> None:
    """Find how many hostile accounts would break a real labeling job, and what would hold."""
    from ...scenarios import studies

    with watched(answers.name) as progress:
        result = studies.stress(
            answers,
            out,
            truth,
            answer=answer or (),
            methods=method,
            drop=drop,
            seeds=seeds,
            jobs=jobs,
            scheduler=scheduler,
            timeout=timeout,
            force=force,
            progress=progress,
        )
    for note in result.notes:
        print(f"Note: {note}")
    for finding in result.findings:
        print(textwrap.fill(finding, 88, break_on_hyphens=False), end="\n\n")
    print(f"The report is {out / 'report.html'}, and the fitted scenario {out / 'scenario.yaml'}")
    exit_on_failures(result.runs)
