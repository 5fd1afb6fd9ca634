"""What the commands that make many runs have in common."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from .output import progress_bar

Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")]
Jobs = Annotated[
    int | None, typer.Option(metavar="N", help="How many runs at once. By default, one a core.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]
Timeout = Annotated[
    str | None, typer.Option(metavar="TIME", help="Fail a run that takes longer, as in 10m.")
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
