"""What a strategy or a component `requires`, and an environment `offers`.

Each is a phrase that fits "needs ...". An environment of one's own can offer others.
"""

from collections.abc import Collection

from .errors import InputError

CLASSES = "answers from a list"
TWO_CLASSES = "answers of two classes"
ORDER = "answers in an order"
NUMBERS = "answers that are ratings or numbers"
RIGHT_ANSWERS = "items with a right answer"
REPEATED_ITEMS = "several answers an item"
FEATURES = "items with features"
CHOICE = "items that agents can pick"
TIMES = "work times"
PAID_WORK = "a marketplace"
QUESTIONNAIRE = "a questionnaire"
GUIDE = "a museum's guide"


def check(name: str, requires: Collection[str], offers: Collection[str]) -> None:
    if lacking := [need for need in dict.fromkeys(requires) if need not in offers]:
        raise InputError(f"{name} needs {' and '.join(lacking)}, which this environment lacks")
