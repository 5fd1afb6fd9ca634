"""`report`."""

from pathlib import Path
from typing import Annotated

import typer

from ..options import Force

app = typer.Typer()


@app.command()
def report(
    folders: Annotated[
        list[Path], typer.Argument(metavar="RUN...", help="Runs' folders, or one sweep's.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="By default, report.html in the first folder."),
    ] = None,
    force: Force = False,
) -> None:
    """Write one offline HTML page about a run, several runs or a sweep."""
    from ...analysis import write_report

    print(f"Open the report in a browser: {write_report(folders, out, force=force)}")
