"""The package's own checks. A language model wrote them, and no solver is trained on them."""

import json
from functools import cache
from importlib.resources import files

from .check import Check


@cache
def bank() -> tuple[Check, ...]:
    """IMCs, instructed items, bogus items and sums. One option passes each of them."""
    lines = files(__package__).joinpath("data/bank.jsonl").read_text("utf-8").splitlines()
    records = map(json.loads, lines)
    return tuple(Check(**{k: v for k, v in row.items() if k != "source"}) for row in records)
