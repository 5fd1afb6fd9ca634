"""`stress` and `plan`."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from ..options import AnswersFile, Force, reads_answers
from ..studies import Jobs, Out, Scheduler, Timeout, exit_on_failures, watched

app = typer.Typer()

Truth = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="True labels of some tasks. Else they are inferred."),
]
Methods = Annotated[
    list[str] | None,
    typer.Option(metavar="KIND", help="Test this method, in place of the usual ones."),
]
FirstLook = Annotated[
    int,
    typer.Option(
        metavar="N",
        help="How many trials each ring size gets at first. The final check has at least 29.",
    ),
]


@app.command()
@reads_answers
def stress(
    answers: AnswersFile,
    out: Out,
    truth: Truth = None,
    contestant: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Whom a ring votes up. By default, the middle one."),
    ] = None,
    method: Methods = None,
    drop: Annotated[
        str, typer.Option(metavar="SHARE", help="The loss of accuracy that fails a run.")
    ] = "0.1",
    seeds: FirstLook = 3,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    timeout: Timeout = None,
    force: Force = False,
    **options: Any,
) -> None:
    """Find how many hostile accounts would break a real job or leaderboard, and what would hold."""
    from ...workflows import stress_test

    with watched(answers.name) as progress:
        result = stress_test.stress(
            answers,
            out,
            truth,
            contestant=contestant,
            methods=method,
            drop=drop,
            seeds=seeds,
            jobs=jobs,
            scheduler=scheduler,
            timeout=timeout,
            force=force,
            progress=progress,
            on_finding=print_finding,
            **options,
        )
    _print_steps(result.notes, result.steps)
    print(f"The report is {out / 'report.html'}, and a scenario to edit {out / 'scenario.yaml'}")
    exit_on_failures(result.runs)


@app.command()
@reads_answers
def plan(
    answers: AnswersFile,
    out: Out,
    accounts: Annotated[
        int,
        typer.Option(metavar="N", help="The hostile accounts, each as busy as the mean worker."),
    ],
    accuracy: Annotated[
        str, typer.Option(metavar="SHARE", help="The least accuracy that is good enough.")
    ],
    truth: Truth = None,
    price: Annotated[float, typer.Option(metavar="P", help="The price of an answer.")] = 0.05,
    check_price: Annotated[
        float, typer.Option(metavar="P", help="The price of a gold task or an audit.")
    ] = 1.0,
    method: Methods = None,
    seeds: FirstLook = 3,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    timeout: Timeout = None,
    force: Force = False,
    **options: Any,
) -> None:
    """Find the cheapest redundancy, gold, audits and method that hold against a threat."""
    from ...workflows.planning import plan

    with watched(answers.name) as progress:
        result = plan(
            answers,
            out,
            truth,
            accounts=accounts,
            accuracy=accuracy,
            price=price,
            check_price=check_price,
            methods=method,
            seeds=seeds,
            jobs=jobs,
            scheduler=scheduler,
            timeout=timeout,
            force=force,
            progress=progress,
            on_finding=lambda finding: typer.echo(finding, err=True),
            **options,
        )
    for finding in result.findings:
        print_finding(finding)
    _print_steps(result.notes, result.steps)
    print(f"The report is {out / 'report.html'}, and all that was tried is in {out / 'plan.csv'}")
    exit_on_failures(result.runs)


def print_finding(finding: str) -> None:
    print(textwrap.fill(finding, 88, break_on_hyphens=False), end="\n\n", flush=True)


def _print_steps(notes: Sequence[str], steps: Sequence[tuple[str, str]]) -> None:
    for note in notes:
        print(f"Note: {note}")
    if steps:
        print("Next, with the file of your next batch in place of this job's:")
    for number, (purpose, command) in enumerate(steps, 1):
        print(f"{number}. {purpose}" + (f":\n  {command}" if command else "."))
