"""The package's own checks. A language model wrote them, and no solver is trained on them."""

from functools import cache
from importlib.resources import as_file, files

from ...formats.check import Check
from ...formats.check_files import read_checks


@cache
def bank() -> tuple[Check, ...]:
    """IMCs, instructed items, bogus items and sums. One option passes each of them."""
    with as_file(files(__package__) / "data" / "bank.jsonl") as path:
        return tuple(read_checks(path))
