"""`explain`."""

import textwrap
from pathlib import Path
from typing import Annotated

import typer

from ..options import Force, RunFolder
from ..output import progress_bar
from ..studies import Trust

app = typer.Typer()


@app.command()
def explain(
    run: RunFolder,
    without: Annotated[str, typer.Option(metavar="POPULATION", help="The population to remove.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
    seeds: Annotated[
        int,
        typer.Option(
            metavar="N", min=1, help="Seeds for the verdict. Each after the first takes two runs."
        ),
    ] = 5,
    force: Force = False,
    trust: Trust = False,
) -> None:
    """Run the same seed without a population, and show what that population changed."""
    from ...analysis.report.causes import findings
    from ...scenarios.studies.explanation import explain

    with progress_bar(f"without {without}") as progress:
        found = explain(run, without, out, seeds=seeds, force=force, trust=trust, progress=progress)
    for note in found.notes:
        print(f"Note: {note}")
    for finding in findings(found):
        print(textwrap.fill(finding, 88, break_on_hyphens=False), end="\n\n")
    labels = f", and the changed labels {out / 'changed.csv'}" if len(found.labels) else ""
    print(f"The report is {out / 'report.html'}{labels}")
