"""`view`."""

from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from ..options import Changes, Force, ScenarioName, overrides

app = typer.Typer()

_STEPS = 120


@app.command()
def view(
    scenario: ScenarioName,
    changes: Changes = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="In place of its own.")] = None,
    step: Annotated[
        str | None,
        typer.Option(metavar="DURATION", help="Time a step. By default, about 1% of the run."),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help="By default 8765, or else a free one."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Where Save writes. By default, NAME-watched.yaml."),
    ] = None,
    force: Force = False,
) -> None:
    """Watch a scenario run in the browser, change it with sliders, and save what you did."""
    from ...analysis.measures import Bins
    from ...core.errors import InputError, keys_under
    from ...core.outputs import check_files
    from ...core.units import parse_duration
    from ...scenarios import load_scenario
    from ...scenarios.live import server
    from ...scenarios.live.watched import Viewing

    server.check_installed()
    settings = load_scenario(scenario, overrides(changes), seed=seed)
    with keys_under("--step"):
        seconds = parse_duration(step) if step else Bins.over(0, settings.duration, _STEPS).step
        if seconds <= 0:
            raise InputError("must be longer than zero")
    name = Path(scenario).stem
    unused = (Path(f"{name}-watched{f'-{n}' * (n > 1)}.yaml") for n in count(1))
    out = out or next(path for path in unused if not path.exists())
    if out.resolve() in (Path(scenario).resolve(), *settings.input_files()):
        raise InputError(f"{out} is an input, and would be lost. Name another output.")
    check_files([out], force=force)

    def announce(address: str, notes: list[str]) -> None:
        for note in notes:
            print(f"Note: {note}")
        print(f"Open {address} in a browser. Save writes {out}. Ctrl-C stops.", flush=True)

    server.serve(Viewing(settings, name, seconds, out, force), port, announce)
