"""`inspect`."""

import textwrap
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ..options import AnswersFile, Force, History, reads_answers
from ..output import use_utf8
from ..studies import Out

app = typer.Typer()


@app.command()
@reads_answers
def inspect(
    answers: AnswersFile,
    out: Out,
    gold: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Known labels, which show who is right."),
    ] = None,
    models: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Language models' answers to the same tasks."),
    ] = None,
    history: History = None,
    check: Annotated[
        int, typer.Option(metavar="N", min=0, help="How many tasks check_next.csv lists.")
    ] = 12,
    fail_on: Annotated[
        Literal["ring", "suspect"] | None,
        typer.Option(help="Exit with status 1 if a ring is found, or if any account is named."),
    ] = None,
    force: Force = False,
    **options: Any,
) -> None:
    """Look for rings, guessers, speeders, copies and pasters in a real file of answers."""
    from ...analysis.report.inspection import NOT_PROOF
    from ...core.run_folder import REPORT
    from ...workflows import inspection

    use_utf8()
    found = inspection.inspect(
        answers, out, gold=gold, models=models, history=history, check=check, force=force, **options
    )
    for note in found.notes:
        print(f"Note: {note}")
    for sentence in [*found.findings, NOT_PROOF]:
        print(textwrap.fill(sentence, 88, break_on_hyphens=False), end="\n\n")
    print(f"The report is {out / REPORT}")
    is_anyone_named = (found.workers["reasons"] != "").any()
    if (fail_on == "ring" and found.ring) or (fail_on == "suspect" and is_anyone_named):
        raise typer.Exit(1)
