"""`plot`."""

import typer

from ..options import RunFolder

app = typer.Typer()


@app.command()
def plot(run: RunFolder) -> None:
    """Draw a run's headline metric over time."""
    from ...analysis import figures, load_run

    print(f"The figure is in {figures.plot(load_run(run))}")
