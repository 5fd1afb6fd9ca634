"""Tables for standard output, and progress for a terminal's standard error."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager


def use_utf8() -> None:
    """Users' text may hold any letter, whatever the locale can write."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Plain aligned text, never cut or wrapped, so that it can be piped. Numbers align right."""
    values = list(rows)
    cells = [list(header), *([_text(value) for value in row] for row in values)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    numeric = [any(isinstance(row[n], int | float) for row in values) for n in range(len(header))]
    for row in cells:
        padded = zip(row, widths, numeric, strict=True)
        print(
            "  ".join(
                cell.rjust(n) if right else cell.ljust(n) for cell, n, right in padded
            ).rstrip()
        )


def _text(value: object) -> str:
    if isinstance(value, float):
        return "" if value != value else f"{value:,.3f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None] | None]:
    """Gives a function that takes the share done, or `None` when nobody is watching."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(escape(label), total=1)
        yield lambda done: bar.update(task, completed=done)
