"""Gathers the commands, and turns a user's mistake into one message and exit status 2."""

import gc
import logging
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated

import typer

from .. import __version__
from ..core.errors import InputError
from . import commands
from .output import use_utf8

app = typer.Typer(
    help="Simulate a crowd under attack, and see where the system that learns from it breaks.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in iter_modules(commands.__path__):
    app.add_typer(import_module(f"{commands.__name__}.{module.name}").app)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"crowdproof {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    use_utf8()
    assert logging.lastResort  # Standard error, whatever handlers a library may add.
    logging.getLogger("crowdproof").addHandler(logging.lastResort)
    try:
        app(arguments, prog_name="crowdproof")
    except (InputError, OSError) as error:
        print(f"crowdproof: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except MemoryError as error:
        cause = f" ({' '.join(str(error).split())})" if str(error) else ""
        advice = getattr(error, "__notes__", [])
        print(f"crowdproof: out of memory{cause}.", *advice, file=sys.stderr)
        sys.exit(1)
    finally:
        if arguments is None:  # The process ends here, and need not look for garbage first.
            gc.freeze()
