"""`inspect`."""

import textwrap
from pathlib import Path
from typing import Annotated

import typer

from ..options import (
    AnswerColumns,
    AnswerKind,
    Bounds,
    Force,
    Missing,
    TaskColumn,
    Wide,
    WorkerColumn,
    parse_range,
)
from ..output import use_utf8
from ..studies import Out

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
    answer_type: AnswerKind = None,
    bounds: Bounds = None,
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
        range=parse_range(bounds),
        force=force,
    )
    for note in found.notes:
        print(f"Note: {note}")
    for sentence in [*inspection.sentences(found), NOT_PROOF]:
        print(textwrap.fill(sentence, 88, break_on_hyphens=False), end="\n\n")
    print(f"The report is {out / inspection.REPORT}")
