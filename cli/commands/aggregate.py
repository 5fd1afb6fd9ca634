"""`aggregate`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from ..options import AnswersFile, Force, History, overrides, reads_answers
from ..output import use_utf8

app = typer.Typer()


def _file(text: str) -> Any:
    return typer.Option(metavar="FILE", help=text)


@app.command()
@reads_answers
def aggregate(
    answers: AnswersFile,
    method: Annotated[
        str | None,
        typer.Option(
            metavar="KIND",
            help="A method from `crowdproof list`. By default pooled_dawid_skene for classes, "
            "rater_model for ratings and robust_bradley_terry for pairs.",
        ),
    ] = None,
    gold: Annotated[Path | None, _file("Known labels, which the method is told.")] = None,
    truth: Annotated[Path | None, _file("True labels, to measure the result against.")] = None,
    history: History = None,
    out: Annotated[
        Path | None,
        _file("Write the result here, as .csv, .tsv, .json, .jsonl or .parquet."),
    ] = None,
    workers: Annotated[Path | None, _file("Also write each worker's reliability here.")] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="A setting of the method, as in seed=2."),
    ] = None,
    force: Force = False,
    **options: Any,
) -> None:
    """Infer a label for each task in a file of answers, or a leaderboard from its votes."""
    from ...core.outputs import check_files, write_files
    from ...formats.spreadsheet import to_csv
    from ...formats.tables.writing import writer_for
    from ...workflows import aggregation

    use_utf8()
    writers = {path: writer_for(path) for path in (out, workers) if path}
    check_files([out, workers], [answers, gold, truth, history], force=force)
    result = aggregation.aggregate(
        answers, _method(method, settings), gold=gold, truth=truth, history=history, **options
    )
    tables = {workers: result.workers.round(6), out: result.labels.round(6)}
    write_files({path: write(tables[path]) for path, write in writers.items()})
    if not out:
        sys.stdout.write(to_csv(result.labels.round(6)))

    rows = "tasks" if "task" in result.labels else "contestants"
    lines = [f"Note: {note}" for note in result.notes]
    lines.append(
        f"{result.method}: {len(result.labels):,} {rows}, {len(result.workers):,} workers, "
        f"{result.workers['answers'].sum():,} answers"
    )
    if result.accuracy is not None:
        lines.append(f"accuracy {result.accuracy:.4f} on {result.scored:,} tasks")
    if result.rmse is not None:
        lines.append(f"rmse {result.rmse:.4f}, mae {result.mae:.4f} on {result.scored:,} tasks")
    lines += [f"Wrote {path}" for path in (out, workers) if path]
    print(*lines, sep="\n", file=sys.stdout if out else sys.stderr)


def _method(kind: str | None, settings: list[str] | None) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in (overrides(settings) if settings else {}).items():
        outer, dot, inner = key.partition(".")
        earlier = values.get(outer)
        values[outer] = (
            (earlier if isinstance(earlier, dict) else {}) | {inner: value} if dot else value
        )
    return values | {"kind": kind} if kind else values
