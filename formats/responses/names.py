"""What an item's name says about it."""

import re

REVERSED = r"(?:[\W_]+|(?<=\d))(?:r|rev|reversed?)\)?"


def is_marked_reversed(name: str) -> bool:
    """As in `trust_3_R`, `E2r` or `calm (rev)`."""
    return bool(re.search(f"{REVERSED}$", name, re.IGNORECASE))
