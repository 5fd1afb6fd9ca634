"""`inspect`."""

import textwrap
from pathlib import Path
from typing import Annotated, Any

import typer

from ..options import AnswersFile, Force, reads_answers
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
        typer.Option(metavar="FILE", help="Known labels, which show which camp is honest."),
    ] = None,
    models: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Language models' answers to the same tasks."),
    ] = None,
    force: Force = False,
    **options: Any,
) -> None:
    """Look for rings, guessers, speeders, copies and pasters in a real file of answers."""
    from ...analysis.report.inspection import NOT_PROOF
    from ...workflows import inspection

    use_utf8()
    found = inspection.inspect(answers, out, gold=gold, models=models, force=force, **options)
    for note in found.notes:
        print(f"Note: {note}")
    for sentence in [*found.findings, NOT_PROOF]:
        print(textwrap.fill(sentence, 88, break_on_hyphens=False), end="\n\n")
    print(f"The report is {out / inspection.REPORT}")
