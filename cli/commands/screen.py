"""`screen`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from ...core.errors import InputError
from ..options import Force

app = typer.Typer()


@app.command()
def screen(
    responses: Annotated[
        Path, typer.Argument(metavar="RESPONSES", help="A survey export, a .sav or a table.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the table here, instead of printing it."),
    ] = None,
    items: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="The columns to screen, as in A1..O5 or 'Q5_*,Q7'."),
    ] = None,
    scales: Annotated[
        str | None,
        typer.Option(metavar="SIZES", help="How many items each scale has, as in 5 or 4,4,6."),
    ] = None,
    reverse: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="The reverse-worded items, as in A1,C4 or none."),
    ] = None,
    ends: Annotated[
        str | None,
        typer.Option("--range", metavar="LOW..HIGH", help="The ends of the scale, as in 1..7."),
    ] = None,
    missing: Annotated[
        list[str] | None, typer.Option(metavar="CODES", help="More codes for no answer.")
    ] = None,
    labels: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B,C",
            help="A scale's labels from low to high, or the survey's .qsf file. Repeat for more.",
        ),
    ] = None,
    seconds: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLS", help="The columns of response times, as in 't1..t60' or none."
        ),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The file's encoding, as in cp1251.")
    ] = None,
    force: Force = False,
) -> None:
    """Write careless-response indices, and one score, for each respondent of a real survey."""
    from ...core.outputs import check_files, write_files
    from ...formats.responses.orders import orders_in
    from ...formats.tables.writing import writer_for
    from ...workflows import screening

    if scales and not re.fullmatch(r"[0-9]{1,6}(, ?[0-9]{1,6})*", scales):
        raise InputError(f"--scales takes sizes, as in 5 or 4,4,6, not {scales!r}")
    bounds = re.fullmatch(r"(-?[0-9]{1,6})(?:\.\.|-)([0-9]{1,6})", ends or "")
    if ends and not bounds:
        raise InputError(f"--range takes the ends of the scale, as in 1..7, not {ends!r}")
    orders = [order for text in labels or () for order in orders_in(text)]
    surveys = [order for order in orders if isinstance(order, Path)]
    write = writer_for(out or Path())
    check_files([out], [responses, *surveys], force=force)
    result = screening.screen(
        responses,
        items=_split(items),
        scales=[int(size) for size in scales.split(",")] if scales else None,
        reverse=[] if reverse == ["none"] else _split(reverse) or None,
        ends=(int(bounds[1]), int(bounds[2])) if bounds else None,
        missing=_split(missing),
        labels=orders,
        seconds=[] if seconds == ["none"] else _split(seconds) or None,
        encoding=encoding,
    )
    if out is None:
        typer.echo(write(result.table), nl=False)
    else:
        write_files({out: write(result.table)})
    flagged = (result.table["flags"] != "").sum()
    for line in (*result.notes, f"Flagged by one index or more: {flagged:,}"):
        typer.echo(line, err=out is None)


def _split(values: list[str] | None) -> list[str]:
    return [part.strip() for value in values or () for part in value.split(",") if part.strip()]
