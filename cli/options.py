"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

ScenarioName = Annotated[
    str,
    typer.Argument(metavar="SCENARIO", help="A scenario file, or a name from `crowdproof list`."),
]
RunFolder = Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")]
Changes = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="PATH=VALUE", help="Change a key, as in populations.ring.share=0.3."
    ),
]
Force = Annotated[bool, typer.Option("--force", help="Replace earlier results.")]


def overrides(changes: list[str] | None) -> dict[str, Any]:
    from ..scenarios.loader import parse_setting

    return dict(map(parse_setting, changes or []))
