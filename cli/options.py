"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..core.errors import InputError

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
AnswerColumns = Annotated[
    list[str] | None,
    typer.Option(
        "--answer",
        metavar="COLUMN",
        help="The answers' column. Repeat it or use * to name several.",
    ),
]
TaskColumn = Annotated[
    str | None, typer.Option("--task", metavar="COLUMN", help="The column that names the task.")
]
WorkerColumn = Annotated[
    str | None, typer.Option("--worker", metavar="COLUMN", help="The column that names the worker.")
]
Wide = Annotated[
    bool, typer.Option("--wide", help="The table has a row a task and a column a worker.")
]
Missing = Annotated[
    list[str] | None,
    typer.Option("--missing", metavar="TEXT", help="Text that means no answer, such as NA."),
]
AnswerKind = Annotated[
    str | None,
    typer.Option(
        "--type",
        metavar="TYPE",
        help="classes, scale, number or pair. By default classes, or pair for a file of votes.",
    ),
]
Bounds = Annotated[
    str | None,
    typer.Option("--range", metavar="LOW..HIGH", help="Refuse a rating outside this range."),
]


def parse_range(text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    try:
        low, high = map(float, text.split(".."))
    except ValueError:
        raise InputError(f"--range is written as 1..5, not {text!r}") from None
    return low, high


def overrides(changes: list[str] | None) -> dict[str, Any]:
    from ..scenarios.loader import parse_setting

    return dict(map(parse_setting, changes or []))
