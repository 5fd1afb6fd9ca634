"""What the commands that make many runs have in common."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .output import progress_bar

if TYPE_CHECKING:
    from ..analysis.sweep import Sweep

_FAILURES_SHOWN = 10

Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")]
Seeds = Annotated[
    int | None, typer.Option(metavar="N", help="How many seeds, in place of the file's.")
]
Jobs = Annotated[
    int | None, typer.Option(metavar="N", help="How many runs at once. By default, one a core.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]
Timeout = Annotated[
    str | None, typer.Option(metavar="TIME", help="Fail a run that takes longer, as in 10m.")
]
By = Annotated[
    str | None,
    typer.Option(
        metavar="last|worst|mean|FILE.py:FUNCTION",
        help="Which reading of a metric stands for a run, or your own function of the run.",
    ),
]
Trust = Annotated[
    bool,
    typer.Option("--trust", help="Run the code in a folder that another person wrote."),
]
Traces = Annotated[bool, typer.Option("--traces", help="Keep each run's whole folder.")]


@contextmanager
def watched(label: str) -> Iterator[Callable[[float], None] | None]:
    """A progress bar, and an orderly end on Ctrl-C or SIGTERM."""
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with progress_bar(label) as progress:
            yield progress
    except KeyboardInterrupt:
        typer.echo("crowdproof: interrupted. The same command does what is missing.", err=True)
        raise typer.Exit(1) from None
    finally:
        signal.signal(signal.SIGTERM, earlier)


def conclude(result: "Sweep") -> None:
    for note in result.notes:
        print(f"Note: {note}")
    runs = result.info["runs"]
    earlier = runs["finished"] - runs["new"]
    print(
        f"{runs['finished']:,} of {runs['planned']:,} runs finished"
        f"{f' ({earlier:,} of them earlier)' if earlier else ''}. The results are in {result.path}"
    )
    exit_on_failures(result)


def exit_on_failures(result: "Sweep") -> None:
    from ..analysis.wording import label_text

    runs = result.info["runs"]
    if not runs["failed"]:
        return
    for row in result.failures.head(_FAILURES_SHOWN).to_dict("records"):
        setting = ", ".join(f"{key}={label_text(row[key])}" for key in [*result.parameters, "seed"])
        typer.echo(f"failed: {setting}: {row['error']}", err=True)
    typer.echo(
        f"crowdproof: {runs['failed']:,} of {runs['planned']:,} runs failed. "
        f"The causes are in {result.path / 'runs.csv'}",
        err=True,
    )
    raise typer.Exit(1)
