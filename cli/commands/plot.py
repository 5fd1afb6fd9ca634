"""`plot`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ...core.errors import InputError
from ..options import Force

app = typer.Typer()


@app.command()
def plot(
    folder: Annotated[Path, typer.Argument(metavar="RUN", help="A run's or a sweep's folder.")],
    agents: Annotated[
        list[str] | None,
        typer.Option("--agent", metavar="ID", help="Draw this agent's life. An id or a name."),
    ] = None,
    format: Annotated[str, typer.Option(metavar="png|svg|pdf", help="The files' type.")] = "png",
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="By default, figures/ in that folder.")
    ] = None,
    force: Force = False,
    size: Annotated[
        str | None,
        typer.Option(
            metavar="WxH",
            help="Each figure's size: 3.5x2.5 (inches), 8.5x6cm or 85x60mm. A file for each panel.",
        ),
    ] = None,
    titles: Annotated[
        bool, typer.Option(help="Without titles and notes, each panel has a file of its own.")
    ] = True,
) -> None:
    """Draw the figures of a run or a sweep."""
    from ...core.clock import fewer_collections

    with fewer_collections():
        from ...analysis import Run, figures, sources
        from ...core.run_folder import drawn

        source = sources.load(folder)
        is_usual = (out, format, force, size, titles) == (None, "png", False, None, True)
        look: dict[str, Any] = {"format": format, "force": force, "size": size, "titles": titles}
        if isinstance(source, Run):
            chosen = [source.find_agent(text) for text in agents or ()]
            written = figures.plot_run(source, out, agents=chosen, **look)
        elif agents:
            raise InputError(
                f"{folder} is a sweep. For --agent, name the folder of one of its traces."
            )
        elif is_usual and drawn(source.path):
            written = drawn(source.path)  # The sweep has drawn them.
        else:
            written = figures.plot_sweep(source, out, **look)
    if not written:
        raise InputError(f"{folder} has nothing to draw: its status is {source.info['status']}")
    print(*written, sep="\n")
