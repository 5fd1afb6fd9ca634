"""Arguments that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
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
History = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="The workers' earlier answers, which inform trust and get no labels."
    ),
]
AnswersFile = Annotated[
    Path,
    typer.Argument(
        metavar="ANSWERS",
        help="A table of task, worker and label, a labeling tool's export, or votes on pairs.",
    ),
]
_READ_OPTIONS = {
    "type": (
        str,
        "TYPE",
        "The type of answer: classes, scale, number or pair. By default, it is detected.",
    ),
    "range": (str, "LOW..HIGH", "Refuse a rating outside this range."),
    "answer": (list[str], "COLUMN", "The answers' column. Repeat it or use * to name several."),
    "task": (str, "COLUMN", "The column that names the task, or A+B for two."),
    "worker": (str, "COLUMN", "The column that names the worker."),
    "wide": (bool, None, "The table has a row for each task and a column for each worker."),
    "counts": (bool, None, "The table has a column for each class, which counts its votes."),
    "missing": (list[str], "TEXT", "Text that means no answer, such as NA."),
    "keep": (list[str], "TEXT", "Count this text, such as NA or 99, as a real answer."),
    "lists": (str, "KIND", "Read lists such as a|b as sets, or as rankings, which keep order."),
    "newest": (bool, None, "If a worker repeats a task, always count only the newest answer."),
    "encoding": (str, "NAME", "The encoding of files that are not UTF-8, such as cp1251."),
}


def reads_answers(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command a flag for each of `ReadOptions`, and those that are set as `**options`."""
    *own, _ = inspect.signature(command).parameters.values()
    flags = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=False if form is bool else None,
            annotation=Annotated[form, typer.Option(f"--{name}", metavar=metavar, help=text)],
        )
        for name, (form, metavar, text) in _READ_OPTIONS.items()
    ]

    @wraps(command, assigned=("__name__", "__doc__"))
    def with_options(**given: Any) -> None:
        given["range"] = parse_range(given["range"])
        command(**{key: value for key, value in given.items() if value or key not in _READ_OPTIONS})

    vars(with_options)["__signature__"] = inspect.Signature([*own, *flags])
    with_options.__annotations__ = {one.name: one.annotation for one in (*own, *flags)}
    return with_options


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
