"""`inspect`."""

import textwrap
from pathlib import Path
from typing import Annotated

import typer

from ..options import AnswerColumns, Force, Missing, TaskColumn, Wide, WorkerColumn
from ..output import use_utf8
from ..studies import Out
from .aggregate import _range

app = typer.Typer()


@app.command()
def inspect(
    answers: Annotated[
        Path,
        typer.Argument(
            metavar="ANSWERS",
            help="A table of task, worker and label, a labeling tool's export, or votes on pairs.",
        ),
    ],
    out: Out,
    gold: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Known labels, which show which camp is honest."),
    ] = None,
    models: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Language models' answers to the same tasks."),
    ] = None,
    answer_type: Annotated[
        str | None,
        typer.Option(
            "--type",
            metavar="TYPE",
            help="classes, scale, number or pair. By default classes, or pair for a file of votes.",
        ),
    ] = None,
    bounds: Annotated[
        str | None,
        typer.Option("--range", metavar="LOW..HIGH", help="Refuse a rating outside this range."),
    ] = None,
    answer: AnswerColumns = None,
    task: TaskColumn = None,
    worker: WorkerColumn = None,
    wide: Wide = False,
    missing: Missing = None,
    force: Force = False,
) -> None:
    """Look for rings, guessers, speeders, copies and pasters in a real file of answers."""
    from ...analysis.report.inspection import NOT_PROOF
    from ...scenarios.studies import inspection

    use_utf8()
    found = inspection.inspect(
        answers,
        out,
        gold=gold,
        models=models,
        type=answer_type,
        answer=answer or (),
        task=task,
        worker=worker,
        wide=wide,
        missing=missing or (),
        range=_range(bounds) if bounds else None,
        force=force,
    )
    for note in found.notes:
        print(f"Note: {note}")
    for sentence in [*inspection.sentences(found), NOT_PROOF]:
        print(textwrap.fill(sentence, 88, break_on_hyphens=False), end="\n\n")
    print(f"The report is {out / inspection.REPORT}")
